import type { Instruction } from '../isa/operation';
import { instruction } from '../linear/instructions';
import type { LoopProblem } from './problem';

/** What stands in for the branch between two copies of the body: nothing, or BDEC's decrement. */
export function inPlaceOfBranch({ mnemonic, operands }: Instruction): Instruction[] {
  return mnemonic === 'BDEC' ? [instruction('SUB', operands[1], 1, operands[1])] : [];
}

/** A counter that stops itself at zero need not, if the loop is sure to go on. */
export function isGuardedCount(code: Instruction, branch: Instruction): boolean {
  const tested = branch.predicate?.register;
  const result = code.operands.at(-1);
  const own = code.predicate?.register === tested && code.predicate?.negated === false && !branch.predicate?.negated;
  return (
    own &&
    result?.kind === 'register' &&
    result.register === tested &&
    code.operands[1]?.kind === 'constant' &&
    code.mnemonic === 'SUB'
  );
}

/**
 * The body `times` over with one exit, right only where the trip count is a multiple of that.
 * `sources` gives, for each instruction, its index in the original body.
 */
export function unrolled(problem: LoopProblem, times: number): { problem: LoopProblem; sources: number[] } {
  const last = problem.body.length - 1;
  const branch = problem.body[last];
  const work = problem.body
    .slice(0, -1)
    .map((code) => (isGuardedCount(code, branch) ? { ...code, predicate: undefined } : code));
  const copies = Array.from({ length: times }, (_, copy) => [
    ...work,
    ...(copy === times - 1 ? [branch] : inPlaceOfBranch(branch)),
  ]);
  return { problem: { ...problem, body: copies.flat() }, sources: copies.flatMap((copy) => [...copy.keys()]) };
}
