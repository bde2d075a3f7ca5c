import { type Extended, roundTo } from '../extended';
import { servesArithmetic } from '../format';
import { apply } from './evaluate';
import {
  type Arithmetic,
  type Builtin,
  type Call,
  type Expression,
  fold,
  MemoryVersions,
  Numbering,
  type Operand,
} from './expression';
import { routineOf } from './routines';
import type { Memory, Slot, Step } from './steps';

/** What the registers hold during a replay: numbers, terms or names. */
interface Domain<V> {
  read(leaf: Operand | Call): V;
  apply(operator: Arithmetic | Builtin, operands: V[], exponent: number | undefined, step: Step): V;
  /** What comes back from a slot. */
  stored?(value: V, slot: Slot): V;
  /** Sees the stack after each step, ST0 first, and the most registers that the step used. */
  after?(step: Step, stack: readonly V[], peak: number): void;
}

/** Generated code broke a rule. This is a fault in Slotwise, never in the user's program. */
class ReplayError extends Error {}

function demand(condition: boolean, rule: string): void {
  if (!condition) throw new ReplayError(rule);
}

/** Does what the instructions say, knowing nothing of how they were chosen. */
export function replay<V>(steps: readonly Step[], registers: number, domain: Domain<V>): V {
  const stack: V[] = [];
  const slots = new Map<number, { value: V; format: Slot['format'] }>();
  const at = (index: number): V => {
    demand(index < stack.length, 'stack underflow');
    return stack[index];
  };
  const write = (slot: Slot, value: V): void => {
    slots.set(slot.index, { value: domain.stored?.(value, slot) ?? value, format: slot.format });
  };
  const read = (memory: Memory): V => {
    if (memory.kind === 'operand') return domain.read(memory);
    const content = slots.get(memory.index);
    if (content?.format !== memory.format) throw new ReplayError('a slot is read as it was not written');
    return content.value;
  };
  for (const step of steps) {
    let peak = stack.length;
    switch (step.op) {
      case 'load':
        stack.unshift(read(step.from));
        break;
      case 'spill':
        write(step.to, at(0));
        stack.shift();
        break;
      case 'copy':
        write(step.to, read(step.from));
        break;
      case 'call':
        demand(stack.length === 0, 'a value stays on the stack across a call');
        if (step.to) write(step.to, domain.read(step.call));
        else stack.unshift(domain.read(step.call));
        break;
      case 'duplicate':
        stack.unshift(at(step.index));
        break;
      case 'exchange':
        [stack[0], stack[step.index]] = [at(step.index), at(0)];
        break;
      case 'arithmetic': {
        const { other } = step;
        const pair = other.kind === 'register';
        demand(pair || servesArithmetic(other.format), 'no instruction takes such an operand');
        const target = pair && other.into ? other.index : 0;
        const operands = [at(target), pair ? at(other.index - target) : read(other)];
        stack[target] = domain.apply(step.operator, step.reversed ? operands.reverse() : operands, undefined, step);
        if (pair && other.pop) stack.shift();
        break;
      }
      case 'builtin': {
        const { top, registers: own } = routineOf(step.builtin, step.exponent);
        const operands = top === undefined ? [at(0)] : [at(top), at(1 - top)];
        peak += own - operands.length;
        stack.splice(0, operands.length, domain.apply(step.builtin, operands, step.exponent, step));
      }
    }
    demand(Math.max(peak, stack.length) <= registers, 'more registers are used than allowed');
    domain.after?.(step, stack, Math.max(peak, stack.length));
  }
  demand(stack.length === 1, 'the result is not alone on the stack');
  return stack[0];
}

/** Throws unless the steps compute exactly this term, with the same calls in the same order. */
export function check(root: Expression, steps: readonly Step[], registers: number): void {
  const terms = new Numbering();
  const calls = new Map<Call, number>();
  const symbolic = (): Domain<number> => {
    const versions = new MemoryVersions();
    let made = 0;
    return {
      read(leaf) {
        if (leaf.kind === 'operand') return terms.ofOperand(leaf, versions.of(leaf));
        versions.pass(leaf);
        if (!calls.has(leaf)) calls.set(leaf, made);
        demand(calls.get(leaf) === made, 'calls are reordered or repeated');
        return terms.ofCall(made++);
      },
      apply: (operator, operands, exponent) => terms.ofOperation(operator, operands, exponent),
    };
  };
  const source = symbolic();
  const expected = fold(root, (node, operands: number[]) =>
    node.kind === 'operation' ? terms.ofOperation(node.operator, operands, node.exponent) : source.read(node),
  );
  demand(replay(steps, registers, symbolic()) === expected, 'the code computes another expression');
}

/** Real arithmetic, in which a 64-bit slot rounds what it is given. */
export function numbers(read: (leaf: Operand | Call) => Extended): Domain<Extended> {
  return {
    read: (leaf) => (leaf.kind === 'operand' && leaf.constant) || read(leaf),
    apply: (operator, operands, exponent) => apply(operator, operands, exponent),
    stored: (value, slot) => (slot.format === 'double' ? roundTo(value, 'double') : value),
  };
}
