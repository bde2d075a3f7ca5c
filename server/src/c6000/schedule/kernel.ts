import type { Instruction, Placed } from '../isa/operation';
import type { Register } from '../isa/registers';

export interface Slot {
  readonly placed: Placed;
  /** When it issues, counted from the start of its iteration. */
  readonly cycle: number;
  /** The index, in the loop's body, of the instruction that it stands for or serves. */
  readonly source: number;
  /** `copy` is a move that the scheduler added. `count` and `branch` only close the loop. */
  readonly role: 'work' | 'copy' | 'count' | 'branch';
}

/** A loop whose number of iterations is known on entry. Its kernel counts down a register of its own. */
export interface CountedExit {
  readonly kind: 'counted';
  /** Linear code that leaves that number, as a signed word, in the variable `trips`. It changes nothing else of the source's. */
  readonly count: readonly Instruction[];
  readonly trips: Register;
  readonly counter: Register;
}

/** A loop that finds its end as it goes. Nothing that cannot be undone issues until its iteration is certain. */
export interface TestedExit {
  readonly kind: 'tested';
}

/** A modulo schedule with real units and registers. It has no cross-path stall. */
export interface Kernel {
  readonly ii: number;
  readonly slots: readonly Slot[];
  readonly exit: CountedExit | TestedExit;
  /** What the kernel's registers must hold on entry: a variable plus a constant, or the constant alone. */
  readonly inputs: readonly { readonly register: Register; readonly variable?: Register; readonly add: number }[];
  /** Where each variable that is live afterwards is left, once a constant is added. */
  readonly outputs: readonly { readonly register: Register; readonly variable: Register; readonly add: number }[];
  /** Every machine register that it reads or writes. Those that the source names keep their meaning. */
  readonly registers: readonly Register[];
}
