import { renameRegisters } from '../isa/effects';
import type { Instruction } from '../isa/operation';
import type { Register } from '../isa/registers';
import { instructionUsage, registersIn } from '../linear/flow';
import { instruction } from '../linear/instructions';
import type { LoopProblem } from './problem';

/** `[n] SUB n, 1, n` before `[n] B`: a count that stops itself at zero. It need not, if the loop is sure to go on. */
export function isGuardedCount({ mnemonic, operands, predicate }: Instruction, branch: Instruction): boolean {
  const tested = branch.predicate?.negated === false ? branch.predicate.register : undefined;
  const counts =
    mnemonic === 'SUB' &&
    operands[1]?.kind === 'constant' &&
    [0, 2].every((at) => registersIn(operands[at])[0] === tested);
  return counts && predicate?.register === tested && predicate?.negated === false;
}

/** The register that stands for an accumulator in an earlier copy of the body. */
export function partialSum(accumulator: Register, copy: number): Register {
  return `${accumulator}_part${copy + 1}`;
}

/** What a loop's branch does besides branching, in an iteration that is not the last. */
export function inPlaceOfBranch({ mnemonic, operands: [, counter] }: Instruction): Instruction[] {
  return mnemonic === 'BDEC' ? [instruction('SUB', counter, 1, counter)] : [];
}

/** The copies of a body that go before the original, which keeps the branch. Each sums into registers of its own. */
export function earlierCopies(
  body: readonly Instruction[],
  times: number,
  accumulators: readonly Register[] = [],
): Instruction[][] {
  return Array.from({ length: times - 1 }, (_, copy) => [
    ...unguarded(body).map((code) =>
      renameRegisters(code, ({ register }) =>
        accumulators.includes(register) ? partialSum(register, copy) : register,
      ),
    ),
    ...inPlaceOfBranch(body[body.length - 1]),
  ]);
}

function unguarded(body: readonly Instruction[]): Instruction[] {
  return body
    .slice(0, -1)
    .map((code) => (isGuardedCount(code, body[body.length - 1]) ? { ...code, predicate: undefined } : code));
}

/**
 * The body `times` over with one exit, right only where the trip count is a multiple of that.
 * `sources` gives, for each instruction, its index in the original body.
 */
export function unrolled(
  problem: LoopProblem,
  times: number,
  accumulators: readonly Register[] = [],
): { problem: LoopProblem; sources: number[] } {
  const { body } = problem;
  const copies = [...earlierCopies(body, times, accumulators), [...unguarded(body), body[body.length - 1]]];
  const partials = copies.slice(1).flatMap((_, copy) => accumulators.map((register) => partialSum(register, copy)));
  return {
    problem: { ...problem, body: copies.flat(), liveOut: [...problem.liveOut, ...partials] },
    sources: copies.flatMap((copy) => [...copy.keys()]),
  };
}

/** Float additions into a variable that nothing else in the loop touches. */
export function floatAccumulations({ body, cpu, homes }: LoopProblem): number[] {
  const usages = body.map((code) => instructionUsage(code, cpu));
  const written = usages.flatMap(({ writes }) => writes);
  // A sum that is split already has taken the names.
  if (written.some((register) => written.includes(partialSum(register, 0)))) return [];
  return [...body.keys()].filter((at) => {
    const { reads, writes } = usages[at];
    const once = (register: Register): boolean => reads.filter((read) => read === register).length === 1;
    const alone = (register: Register): boolean =>
      usages.every((usage, other) => other === at || ![...usage.reads, ...usage.writes].includes(register));
    const free = (register: Register): boolean => !homes.some(([variable]) => variable === register);
    return (
      ['ADDSP', 'ADDDP'].includes(body[at].mnemonic) && writes.every((each) => once(each) && alone(each) && free(each))
    );
  });
}
