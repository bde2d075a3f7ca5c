import type { Format } from '../format';
import type { Arithmetic, Builtin, Call, Expression, Operand } from './expression';

/** A temporary on the CPU stack. Each has room for any format. */
export interface Slot {
  readonly kind: 'slot';
  readonly index: number;
  readonly format: Format;
}

export type Memory = Operand | Slot;

/** ST0 and ST(index). The result replaces ST0, or ST(index) if `into`; `pop` then drops ST0. */
interface RegisterPair {
  readonly kind: 'register';
  readonly index: number;
  readonly into: boolean;
  readonly pop: boolean;
}

export type Action =
  | { readonly op: 'load'; readonly from: Memory }
  | { readonly op: 'spill'; readonly to: Slot; readonly reason: 'overflow' | 'call' }
  /** Memory to memory, without the FPU, before a call that may change the operand. */
  | { readonly op: 'copy'; readonly from: Operand; readonly to: Slot }
  /** Without `to`, the result stays in ST0. */
  | { readonly op: 'call'; readonly call: Call; readonly to?: Slot }
  | { readonly op: 'duplicate' | 'exchange'; readonly index: number }
  /** destination = destination ∘ other, or other ∘ destination if `reversed`. */
  | {
      readonly op: 'arithmetic';
      readonly operator: Arithmetic;
      readonly reversed: boolean;
      readonly other: Memory | RegisterPair;
    }
  | { readonly op: 'builtin'; readonly builtin: Builtin; readonly exponent?: number };

export type Step = Action & {
  /** The subexpression that it makes or moves. */
  readonly node: Expression;
  /** It takes a spilled value back. */
  readonly reloads?: boolean;
  /** At A evaluation moves from the CPU stack to the FPU's, and at B back. */
  readonly point?: 'A' | 'B';
};

/** Code that starts with an empty FPU stack, and ends with the value alone on it. */
export interface Plan {
  readonly steps: readonly Step[];
  readonly slots: number;
  /** The most registers in use at once. */
  readonly depth: number;
  readonly spills: number;
}
