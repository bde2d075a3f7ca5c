import { type Arithmetic, type Builtin, isArithmetic, type Operation } from './expression';
import { routineOf } from './routines';
import { type Event, isStored, type Stored, type Value } from './schedule';
import type { Step } from './steps';

/** Turns a schedule into instructions, by following where each value is on the stack. */
export class Stack {
  readonly steps: Step[] = [];
  depth = 0;
  /** ST0 first. */
  private readonly values: Value[] = [];

  constructor(events: readonly Event[]) {
    for (const event of events) this.follow(event);
  }

  private follow(event: Event): void {
    switch (event.kind) {
      case 'load': {
        const { of, memory, spilled, point } = event.from;
        this.steps.push({ op: 'load', from: memory, node: of.node, reloads: spilled, point });
        this.push(event.result);
        break;
      }
      case 'spill': {
        const { value, to, reason, point } = event;
        this.toTop(value);
        this.steps.push({ op: 'spill', to, reason, point, node: value.of.node });
        this.values.shift();
        break;
      }
      case 'copy':
        this.steps.push({ op: 'copy', from: event.from, to: event.to, node: event.from });
        break;
      case 'call':
        this.steps.push({ op: 'call', call: event.call, to: event.to, node: event.call });
        if (event.result) this.push(event.result);
        break;
      case 'compute': {
        const { operands, result } = event;
        const { operator } = result.of.node as Operation;
        if (isArithmetic(operator)) this.arithmetic(operator, operands, result);
        else this.builtin(operator, operands as Value[], result);
      }
    }
  }

  private push(value: Value): void {
    this.values.unshift(value);
    this.reach(this.values.length);
  }

  private reach(depth: number): void {
    this.depth = Math.max(this.depth, depth);
  }

  private exchange(index: number): void {
    if (index === 0) return;
    const { values } = this;
    this.steps.push({ op: 'exchange', index, node: values[index].of.node });
    [values[0], values[index]] = [values[index], values[0]];
  }

  /** Spends uses of a value. Gives a register that may be overwritten: a copy, if the value is wanted again. */
  private take(value: Value, uses = 1): Value {
    value.uses -= uses;
    if (value.uses === 0) return value;
    this.steps.push({ op: 'duplicate', index: this.values.indexOf(value), node: value.of.node });
    this.push({ of: value.of, uses: 0 });
    return this.values[0];
  }

  private toTop(value: Value, uses = 1): void {
    const taken = this.take(value, uses);
    this.exchange(this.values.indexOf(taken));
  }

  private arithmetic(operator: Arithmetic, [left, right]: readonly (Value | Stored)[], result: Value): void {
    const { values } = this;
    const { node } = result.of;
    if (isStored(left) || isStored(right)) {
      const reversed = isStored(left);
      const { memory, spilled, point } = (reversed ? left : right) as Stored;
      this.toTop((reversed ? right : left) as Value);
      this.steps.push({ op: 'arithmetic', operator, reversed, other: memory, node, reloads: spilled, point });
      values[0] = result;
      return;
    }
    const emit = (reversed: boolean, index: number, into: boolean, pop: boolean): void => {
      this.steps.push({ op: 'arithmetic', operator, reversed, other: { kind: 'register', index, into, pop }, node });
      values[into ? index : 0] = result;
      if (pop) values.shift();
    };
    if (left === right) {
      this.toTop(left, 2);
      emit(false, 0, false, false);
      return;
    }
    right.uses--;
    // Where the right operand dies it can take the result, and the left needs no copy.
    let a = left;
    if (right.uses === 0) left.uses--;
    else a = this.take(left);
    if (values[0] !== a && values[0] !== right) this.exchange(values.indexOf(right.uses === 0 ? right : a));
    const top = values[0];
    const other = top === a ? right : a;
    const into = other.uses === 0;
    emit((into ? other : top) === right, values.indexOf(other), into, into && top.uses === 0);
  }

  private builtin(builtin: Builtin, operands: readonly Value[], result: Value): void {
    const { values } = this;
    const node = result.of.node as Operation;
    const routine = routineOf(builtin, node.exponent);
    if (routine.top === undefined) this.toTop(operands[0]);
    else {
      const under = this.take(operands[1 - routine.top]);
      const top = this.take(operands[routine.top]);
      if (values[1] !== under) {
        this.exchange(values.indexOf(under));
        this.exchange(1);
      }
      this.exchange(values.indexOf(top));
    }
    this.reach(values.length - operands.length + routine.registers);
    this.steps.push({ op: 'builtin', builtin, exponent: node.exponent, node });
    values.splice(0, operands.length, result);
  }
}
