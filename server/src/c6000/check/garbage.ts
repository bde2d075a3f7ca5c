import type { Register } from '../isa/registers';
import type { Step } from './flow';
import type { Issue } from './packets';

/*
 * A loop with a collapsed prolog computes on registers that hold nothing yet, and throws those results away.
 * A loop that lacks a NOP keeps them. This tells the two apart by following one typical run.
 */

/** More passes than any pipeline has stages. */
const passes = 50;
const runSteps = 4000;

/** Goes round each loop until its pipeline is full, and takes no branch that it can leave. */
function typicalNext(step: Step, visits: Map<Step, number>): Step | undefined {
  const loopsBack = ({ branches, buffer }: Step): number =>
    branches.filter(({ taken }) => taken).length + Number(buffer?.draining === false);
  const sure = step.next.filter(({ doubtful }) => !doubtful).sort((a, b) => loopsBack(b) - loopsBack(a));
  return sure.find((next) => (visits.get(next) ?? 0) < passes) ?? sure.at(-1);
}

/** Whether what an instruction computes in this step reaches a store, the result of the function or the end of the text. */
export function isKept(from: Step, reader: Issue): boolean {
  const tainted = new Set<Register>();
  let arriving: { register: Register; due: number; taint: boolean }[] = [];
  const visits = new Map<Step, number>();
  let step: Step | undefined = from;
  for (let count = 0; step && !step.hidden && count < runSteps; count++) {
    visits.set(step, (visits.get(step) ?? 0) + 1);
    for (const issue of step.issues) {
      const { placed, reads, writes } = issue.use;
      const zeroes =
        placed.operands.some((operand) => operand.kind === 'constant' && operand.value === 0) &&
        /^(MPY|AND)/.test(placed.form.mnemonic);
      // A predicate is how such a loop throws a result away.
      const taint =
        !placed.predicate &&
        !zeroes &&
        ((count === 0 && issue === reader) || reads.some(({ register, last }) => last === 0 && tainted.has(register)));
      if (taint && placed.form.memory?.access === 'store') return true;
      for (const { register, cycle, role } of writes) {
        arriving.push({ register, due: cycle + 1, taint: taint && (role !== 'base' || tainted.has(register)) });
      }
    }
    const cycles = step.exit ? Infinity : step.cycles;
    for (const { register, due, taint } of arriving.sort((a, b) => a.due - b.due)) {
      if (due > cycles) break;
      if (taint) tainted.add(register);
      else tainted.delete(register);
    }
    arriving = arriving.filter(({ due }) => due > cycles).map((each) => ({ ...each, due: each.due - cycles }));
    if (step.exit) return step.exit === 'return' ? tainted.has('A4') : step.exit === 'end' && tainted.size > 0;
    if (tainted.size === 0 && !arriving.some(({ taint }) => taint)) return false;
    step = typicalNext(step, visits);
  }
  return false;
}
