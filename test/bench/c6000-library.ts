import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { doubleOf, singleOf } from '../../server/src/c6000/sim/meanings/float-format';
import { load } from '../c6000/sim/support';

const notInMath = {
  div: (a, b) => a / b,
  exp10: (a) => 10 ** a,
  exp2: (a) => 2 ** a,
  recip: (a) => 1 / a,
  rsqrt: (a) => a ** -0.5,
};
const points = [0.125, 0.75, 1.5, 3.25];

const loadFile = (folder: string, name: string) => load(readFileSync(path.join(folder, name), 'latin1'));

/** TI's hand-scheduled math routines against the host's. Those that call into another file cannot run. */
async function compareMath(folder: string) {
  const worst = { sp: 0, dp: 0 };
  let [compared, stopped] = [0, 0];
  for (const file of readdirSync(folder)) {
    const [, name, width] = /^([a-z\d]+)([sd]p)-\w+\.asm$/.exec(file) ?? [];
    const reference = notInMath[name] ?? Math[name];
    if (!reference) continue;
    const call = await loadFile(folder, file);
    const type = width === 'sp' ? 'f32' : 'f64';
    const runs = await Promise.all(points.map((x) => call(`${name}${width}(${type}(${x}), ${type}(1.25))`)));
    if (runs.some(({ problem }) => problem)) {
      stopped++;
      continue;
    }
    compared++;
    runs.forEach(({ result, resultHigh }, at) => {
      const value = width === 'sp' ? singleOf(result) : doubleOf(resultHigh, result);
      worst[width] = Math.max(worst[width], Math.abs(value / reference(points[at], 1.25) - 1));
    });
  }
  const [single, double] = [worst.sp, worst.dp].map((error) => error.toExponential(1));
  console.log(
    `\n${compared} math routines are within ${single} (floats) and ${double} (doubles) of the host's; ${stopped} stop.`,
  );
}

/** The corpus's buffered loops that can be called: a copy, and a transform. */
async function compareBufferedLoops(folder: string) {
  const memcpy = await loadFile(folder, 'memcpy64.asm');
  const copies = await Promise.all(Array.from({ length: 130 }, (_, n) => memcpy(`memcpy(u8[${n}:0], u8[${n}], ${n})`)));
  const right = copies.filter(({ problem, values: [to, from] }) => !problem && `${to}` === `${from}`);
  console.log(`memcpy is right for ${right.length} of ${copies.length} lengths.`);

  const size = 64;
  const angle = (2 * Math.PI) / size;
  const twiddles: number[] = [];
  for (let step = 1; step <= size / 4; step *= 4) {
    for (let at = 0; at < size / 4; at += step) {
      twiddles.push(...[1, 2, 3].flatMap((power) => [Math.cos(power * at * angle), Math.sin(power * at * angle)]));
    }
  }
  const fft = await loadFile(folder, 'DSPF_sp_fftSPxSP.s');
  const { inputs, values, problem } = await fft(
    `DSPF_sp_fftSPxSP(${size}, f32[${2 * size}], f32{${twiddles}}, f32[${2 * size}], 0, 4, 0, ${size})`,
  );
  const errors = values[2].map((value, at) => {
    const term = (x: number, from: number) =>
      x * Math.cos(angle * (at >> 1) * (from >> 1) + (((at & 1) - (from & 1)) * Math.PI) / 2);
    return Math.abs(value - inputs[0].reduce((sum, x, from) => sum + term(x, from), 0));
  });
  console.log(problem ?? `A ${size}-point FFT is within ${Math.max(...errors).toExponential(1)} of the direct sum.`);
}

export async function compareLibrary(corpus: string) {
  const folder = path.join(corpus, 'c6000-scheduled');
  await compareMath(folder);
  await compareBufferedLoops(folder);
}
