// FUZZ_INPUTS and FUZZ_LANGUAGE narrow the run. Each kind of fault leaves its shortest input in out/fuzz/.
import { mkdirSync, writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { languages } from '../../server/src/languages';
import { fuzz, fuzzInput } from '../robustness/fuzz';

const inputs = Number(process.env.FUZZ_INPUTS ?? 100_000);
const hangSeconds = 60;

/** A hang never returns to this thread, so another one names its seed and ends the run. */
function watchdog(seed: Int32Array): Worker {
  const watch = `
    const { workerData: seed } = require('node:worker_threads');
    let last;
    setInterval(() => {
      if (seed[0] === last) {
        require('node:fs').writeSync(2, 'Hang at seed ' + last + '\\n');
        process.kill(process.pid);
      }
      last = seed[0];
    }, ${hangSeconds * 1000});`;
  return new Worker(watch, { eval: true, workerData: seed, execArgv: [] });
}

export async function bench() {
  const current = new Int32Array(new SharedArrayBuffer(4));
  const watcher = watchdog(current);
  for (const language of languages.filter(({ id }) => id === (process.env.FUZZ_LANGUAGE ?? id))) {
    const faults = new Map<string, { count: number; text: string; seed: number; stack: string }>();
    let slowest = { milliseconds: 0, seed: 0 };
    for (let seed = 0; seed < inputs; seed++) {
      current[0] = seed;
      const started = performance.now();
      await fuzz(language, seed).catch((error) => {
        const stack = String(error.stack).split('\n').slice(0, 4).join('\n');
        const kind = stack
          .replace(/\(\d+:.*/, '')
          .split('\n', 2)
          .join();
        const found = { text: fuzzInput(language, seed).text, seed, stack };
        const known = faults.get(kind) ?? { ...found, count: 0 };
        faults.set(kind, { ...(found.text.length < known.text.length ? found : known), count: known.count + 1 });
      });
      const milliseconds = Math.round(performance.now() - started);
      if (milliseconds > slowest.milliseconds) slowest = { milliseconds, seed };
    }
    console.log(
      `${language.id}: ${inputs} inputs, ${faults.size} kinds of fault, slowest ${slowest.milliseconds} ms (seed ${slowest.seed})`,
    );
    for (const { count, text, seed, stack } of faults.values()) {
      const file = `out/fuzz/${seed}${language.suffixes[0]}`;
      mkdirSync('out/fuzz', { recursive: true });
      writeFileSync(file, text);
      console.log(`\n${count} times, as in ${file}: ${stack}`);
      process.exitCode = 1;
    }
  }
  await watcher.terminate();
}
