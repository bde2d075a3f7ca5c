import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { mips } from '../../server/src/mips/language';
import { addScalar, daxpy } from '../mips/loops';
import { randomLoop } from '../mips/randomLoops';
import { analyze, contextOf, sourceOf } from '../support/language';

async function milliseconds(work: () => Promise<unknown>) {
  const started = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(started);
  return Math.round((user + system) / 1000);
}

async function textbook() {
  const rows = {};
  for (const delaySlot of ['on', 'off'] as const) {
    const context = contextOf({ delaySlot });
    const cycles = async (text: string, trips: number) =>
      (await mips.run(sourceOf(text), { args: [`R1=${8 * trips}`] } as never, context)).json.cycles as number;
    const each = async (text: string) => ((await cycles(text, 200)) - (await cycles(text, 100))) / 100;
    const compiled = async (unroll?: number) =>
      each((await mips.compile(sourceOf(addScalar), { unroll }, context)).output.content as string);
    rows[`x[i] += s, delay slot ${delaySlot}`] = {
      written: await each(addScalar),
      scheduled: await compiled(1),
      unrolled: await compiled(4),
      pipelined: await compiled(),
    };
  }
  console.table(rows);
  const [loop] = (await analyze(mips, daxpy, { noAlias: true })).loops() as never[];
  const { serialCycles, method, ii } = loop;
  console.log(`daxpy: ${serialCycles} as written, by hand ${JSON.stringify(method)}, ${ii} at best`);
}

async function quality() {
  const count = 1000;
  let [optimal, cycles, bounds, written] = [0, 0, 0, 0];
  for (let seed = 0; seed < count; seed++) {
    const [loop] = (await analyze(mips, randomLoop(seed, true).text, { noAlias: true })).loops();
    optimal += Number(loop.optimal);
    cycles += loop.ii;
    written += loop.serialCycles;
    bounds += Math.max(loop.resourceBound, loop.recurrenceBound);
  }
  console.log(
    `${count} random loops: ${optimal} meet a bound; ${written} cycles as written, ${cycles} pipelined, ${bounds} in bounds`,
  );
}

async function scaling() {
  for (const lines of [10_000, 100_000]) {
    const text = Array.from({ length: lines / 10 }, (_, at) => daxpy.replaceAll('loop', `loop${at}`)).join('');
    const first = await milliseconds(() => mips.analyze(sourceOf(text), contextOf()));
    console.log(
      `${lines} lines: first diagnostics in ${first} ms, every loop scheduled in ${await milliseconds(() => analyze(mips, text))} ms`,
    );
  }
}

export async function bench({ corpus }) {
  await textbook();
  await quality();
  await scaling();
  if (!corpus) return;
  const folder = path.join(corpus, 'mips');
  const names = readdirSync(folder);
  let [errors, verified] = [0, 0];
  for (const name of names) {
    const text = readFileSync(path.join(folder, name), 'utf8');
    for (const delaySlot of ['on', 'off'] as const) {
      errors += (await analyze(mips, text, { delaySlot })).diagnostics.filter(
        ({ severity }) => severity === 'error',
      ).length;
    }
    verified += Number((await mips.verify(sourceOf(text), {}, contextOf({ delaySlot: 'off' }))).ok);
  }
  console.log(
    `corpus: ${names.length} files, ${errors} errors; generated code verified for ${verified}, with no delay slot`,
  );
}
