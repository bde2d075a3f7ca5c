import type { Options } from '../../core/options';
import { servesArithmetic } from '../format';
import { type Expression, fold, isArithmetic, MemoryVersions, Numbering, postorder } from './expression';
import { routineOf } from './routines';

export type Order = Options['order'];

/** A node with its Sethi-Ullman label. */
export interface Labelled {
  readonly node: Expression;
  /** In the order written. */
  readonly operands: readonly Labelled[];
  /** Registers that computing it takes, when there is no limit. */
  readonly need: number;
  /** Whether the right operand is computed before the left. */
  readonly swapped: boolean;
  /** It can wait in memory, and be an operand from there. */
  readonly inMemory: boolean;
  readonly hasCall: boolean;
  /** Nodes that compute the same value have the same number. */
  readonly value: number;
  /** For an operand, how many calls came before its memory last changed. */
  readonly version: number;
}

function pairNeed(first: Labelled, second: Labelled, order: Order): number {
  if (first.inMemory || second.inMemory) return Math.max(first.need, second.need);
  // The first value sits out a call in memory. Best order makes its calls beforehand.
  if (second.hasCall && order === 'source') return Math.max(first.need, second.need, 2);
  return Math.max(first.need, second.need + 1);
}

export function label(root: Expression, order: Order): Labelled {
  const numbering = new Numbering();
  const versions = new MemoryVersions();
  let calls = 0;
  return fold(root, (node, operands: Labelled[]): Labelled => {
    if (node.kind !== 'operation') {
      const hasCall = node.kind === 'call';
      if (hasCall) versions.pass(node);
      const version = hasCall ? 0 : versions.of(node);
      const value = hasCall ? numbering.ofCall(calls++) : numbering.ofOperand(node, version);
      const inMemory = servesArithmetic(node.format);
      return { node, operands, need: 1, swapped: false, inMemory, hasCall, value, version };
    }
    const [left, right] = operands;
    const swapped = order === 'best' && right !== undefined && right.need > left.need;
    const own = isArithmetic(node.operator) ? 1 : routineOf(node.operator, node.exponent).registers;
    const below = !right ? left.need : swapped ? pairNeed(right, left, order) : pairNeed(left, right, order);
    const values = operands.map((operand) => operand.value);
    return {
      node,
      operands,
      need: Math.max(own, below),
      swapped,
      inMemory: false,
      hasCall: operands.some((operand) => operand.hasCall),
      value: numbering.ofOperation(node.operator, values, node.exponent),
      version: 0,
    };
  });
}

/** Whether some operation occurs more than once. */
export function hasRepeats(root: Labelled): boolean {
  const operations = postorder(root).filter(({ operands }) => operands.length > 0);
  return new Set(operations.map(({ value }) => value)).size < operations.length;
}

/** The smallest subexpression that holds every place where `registers` run out. */
export function overflowing(root: Labelled, registers: number): Labelled {
  for (let at = root; ; ) {
    const deep = at.operands.filter((operand) => operand.need > registers);
    if (deep.length !== 1 || deep[0].need < at.need) return at;
    at = deep[0];
  }
}
