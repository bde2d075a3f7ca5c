import { readFileSync } from 'node:fs';
import path from 'node:path';
import { doubleOf, singleOf } from '../../server/src/c6000/sim/meanings/float-format';
import { words } from '../../server/src/core/message';
import { fullKernel, load } from '../c6000/sim/support';
import { type Twin, twins } from './c6000-twins';

const kernelCycles = 4_000_000;

async function speed() {
  for (const cpu of ['c62x', 'c674x']) {
    const { simulator, prepare } = await load(fullKernel, cpu);
    const call = await prepare(`dot(i16[${kernelCycles}], &1, ${kernelCycles})`);
    const rates = Array.from({ length: 5 }, () => {
      const start = process.cpuUsage();
      const { cycles } = simulator.run(call);
      return cycles / process.cpuUsage(start).user;
    });
    console.log(`Full eight-unit kernel, ${cpu}: ${rates.sort((a, b) => a - b)[2].toFixed(1)} million cycles a second`);
  }
}

async function runTwin(file: string, { name, args }: Twin) {
  const text = readFileSync(file, 'latin1');
  const entry = /^\s*\.(?:global|def)\s+(\w+)/im.exec(text)?.[1];
  const run = await load(text, name.slice(0, 4));
  return run(`${entry}(${args})`, { scramble: 1, pad: 1024 });
}

function outputsOf(run, { name, returns }: Twin): number[] {
  const result =
    returns === 2
      ? doubleOf(run.resultHigh, run.result)
      : /sp_(?!maxidx)/.test(name)
        ? singleOf(run.result)
        : run.result;
  return [...(returns ? [result] : []), ...run.values.flat()];
}

async function compare(corpus: string, twin: Twin) {
  const linear = await runTwin(path.join(corpus, 'c6000-linear', `${twin.name}.sa`), twin);
  const scheduled = await runTwin(path.join(corpus, 'c6000-scheduled', `${twin.name}.asm`), twin);
  const { cycles, stalls } = scheduled;
  if (scheduled.problem) return { verdict: `scheduled twin stopped at line ${scheduled.problem}` };
  if (linear.problem) return { cycles, stalls, verdict: `linear twin stopped at line ${linear.problem}` };
  const [expected, actual] = [linear, scheduled].map((run) => outputsOf(run, twin));
  const errors = expected.flatMap((value, at) => (Object.is(value, actual[at]) ? [] : Math.abs(value - actual[at])));
  const unset = linear.unset ? `; line ${linear.unset.span.line + 1}: ${words(linear.unset.message)}` : '';
  if (errors.length === 0) return { cycles, stalls, verdict: 'same' };
  return {
    cycles,
    stalls,
    verdict: `${errors.length} of ${expected.length} values differ, by up to ${Math.max(...errors).toPrecision(2)}${unset}`,
  };
}

/** TI's formulas mostly include the caller's branch, which a run does not. */
const callCycles = 6;

async function compareTwins(corpus: string) {
  console.log(
    '\n| Routine | Linear and scheduled | Cycles | Stalls | Formula | Formula less cycles |\n|---|---|--:|--:|--:|--:|',
  );
  const gaps: number[] = [];
  let same = 0;
  for (const twin of twins) {
    const { verdict, cycles, stalls } = await compare(corpus, twin);
    console.log(
      `| ${twin.name} | ${verdict} | ${cycles ?? ''} | ${stalls ?? ''} | ${twin.formula} | ${cycles ? twin.formula - cycles : ''} |`,
    );
    if (cycles) gaps.push(twin.formula - cycles);
    if (verdict === 'same') same++;
  }
  const exact = gaps.filter((gap) => gap === 0 || gap === callCycles).length;
  const near = gaps.filter((gap) => gap >= -2 && gap <= callCycles + 2).length;
  console.log(`\n${same} of ${twins.length} twins agree bit for bit.`);
  console.log(
    `Of ${gaps.length} cycle counts, ${exact} equal the formula, with or without the ${callCycles}-cycle call, and ${near} are within 2 of that range.`,
  );
}

export async function bench({ corpus }) {
  await speed();
  if (corpus) await compareTwins(corpus);
}
