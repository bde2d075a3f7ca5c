import type { Options } from '../../core/options';
import { type Call, isArithmetic, MemoryVersions, type Operand, postorder } from './expression';
import type { Labelled } from './need';
import type { Memory, Slot } from './steps';

export type Budget = Pick<Options, 'registers' | 'order' | 'spill'>;

/** A value in some register. Which one is settled later. */
export interface Value {
  readonly of: Labelled;
  uses: number;
}

export interface Stored {
  readonly of: Labelled;
  readonly memory: Memory;
  readonly spilled?: boolean;
  readonly point?: 'B';
}

export type Event =
  | { readonly kind: 'load'; readonly from: Stored; readonly result: Value }
  | { readonly kind: 'spill'; readonly value: Value; readonly to: Slot; reason: 'overflow' | 'call'; point?: 'A' }
  | { readonly kind: 'copy'; readonly from: Operand; readonly to: Slot }
  | { readonly kind: 'call'; readonly call: Call; readonly to?: Slot; readonly result?: Value }
  | { readonly kind: 'compute'; readonly operands: readonly (Value | Stored)[]; readonly result: Value };

export const isStored = (held: Value | Stored): held is Stored => 'memory' in held;

/** Decides what is computed when, and what waits in memory. */
export class Schedule {
  readonly events: Event[] = [];
  slots = 0;
  private readonly freeSlots: number[] = [];
  private readonly computed = new Map<number, Value>();
  private readonly hoisted = new Map<Labelled, Value | Stored>();
  private readonly finalMemory = new MemoryVersions();
  /** The last spill for want of registers, until its value returns. */
  private innermost?: Event & { kind: 'spill' };

  /** `shares` says whether a value, once computed, is kept for its later occurrences. */
  constructor(
    root: Labelled,
    private readonly budget: Budget,
    private readonly shares: (value: number) => boolean,
  ) {
    if (root.hasCall) {
      const leaves = postorder(root).filter(({ node }) => node.kind !== 'operation');
      for (const { node } of leaves) if (node.kind === 'call') this.finalMemory.pass(node);
      if (budget.order === 'best') this.hoist(leaves, root);
    }
    this.inRegister(this.walk(root)).uses++;
  }

  /** A slot that none of the events uses. */
  newSpillSlot(): Slot {
    return { kind: 'slot', index: this.slots++, format: this.spillFormat };
  }

  private get spillFormat(): Slot['format'] {
    return this.budget.spill === 80 ? 'extended' : 'double';
  }

  /** With every call made first, in the order written, no partial result has to sit one out. */
  private hoist(leaves: readonly Labelled[], root: Labelled): void {
    const lastCall = leaves.findLast((leaf) => leaf.hasCall);
    let start = root;
    while (start.operands.length > 0) start = start.operands[start.swapped ? 1 : 0];
    for (const leaf of leaves) {
      if (!leaf.hasCall && !this.changesLater(leaf)) continue;
      const held = this.leaf(leaf);
      if (isStored(held)) this.hoisted.set(leaf, this.protect(held));
      else this.hoisted.set(leaf, leaf === lastCall && leaf === start ? held : this.spill(held, 'call'));
    }
  }

  private walk(root: Labelled): Value | Stored {
    const results: (Value | Stored)[] = [];
    const pending = [{ at: root, visited: 0 }];
    while (pending.length > 0) {
      const frame = pending[pending.length - 1];
      const { at } = frame;
      const known = frame.visited === 0 ? this.computed.get(at.value) : undefined;
      if (!known && frame.visited < at.operands.length) {
        const next = at.operands[at.swapped ? 1 - frame.visited : frame.visited];
        if (frame.visited++ === 1) results.push(this.hold(results.pop() as Value | Stored, next));
        pending.push({ at: next, visited: 0 });
        continue;
      }
      pending.pop();
      if (known) results.push(known);
      else if (at.operands.length > 0) results.push(this.compute(at, results.splice(-at.operands.length)));
      else {
        const held = this.hoisted.get(at) ?? this.leaf(at);
        results.push(at.inMemory ? held : this.inRegister(held));
      }
    }
    return results[0];
  }

  private leaf(of: Labelled): Value | Stored {
    const node = of.node as Operand | Call;
    if (node.kind === 'operand') return { of, memory: node };
    if (node.format === 'extended') {
      const result = { of, uses: 0 };
      this.events.push({ kind: 'call', call: node, result });
      return result;
    }
    const to = this.slot(node.format);
    this.events.push({ kind: 'call', call: node, to });
    return { of, memory: to };
  }

  /**
   * Keeps the first operand safe while the second is computed. Spilling the outermost value frees a register for
   * everything inside it, so no other choice spills fewer.
   */
  private hold(first: Value | Stored, second: Labelled): Value | Stored {
    const calls = second.hasCall && this.budget.order === 'source';
    if (isStored(first)) return calls ? this.protect(first) : first;
    if (calls) return this.spill(first, 'call');
    const fits = second.inMemory || second.need < this.budget.registers || this.computed.has(second.value);
    return fits ? first : this.spill(first, 'overflow');
  }

  private changesLater({ node, version }: Labelled): boolean {
    return node.kind === 'operand' && this.finalMemory.of(node) !== version;
  }

  private protect(stored: Stored): Stored {
    if (stored.memory.kind !== 'operand' || !this.changesLater(stored.of)) return stored;
    const to = this.slot(stored.memory.format);
    this.events.push({ kind: 'copy', from: stored.memory, to });
    return { of: stored.of, memory: to };
  }

  private spill(value: Value, reason: 'overflow' | 'call'): Stored {
    const to = this.slot(this.spillFormat);
    const event = { kind: 'spill' as const, value, to, reason };
    this.events.push(event);
    value.uses++;
    // Later occurrences compute it afresh: a register for it is just what is lacking.
    this.computed.delete(value.of.value);
    if (reason === 'overflow') this.innermost = event;
    return { of: value.of, memory: to, spilled: true };
  }

  private compute(at: Labelled, computed: (Value | Stored)[]): Value {
    const held = (at.swapped ? computed.reverse() : computed).map((each) => this.marked(each));
    const arithmetic = at.node.kind === 'operation' && isArithmetic(at.node.operator);
    const direct = arithmetic ? held.findLastIndex((each) => isStored(each) && each.memory.format !== 'extended') : -1;
    const operands = held.map((each, index) => (index === direct ? each : this.inRegister(each)));
    for (const operand of operands) {
      if (isStored(operand)) this.release(operand.memory);
      else operand.uses++;
    }
    const result = { of: at, uses: 0 };
    this.events.push({ kind: 'compute', operands, result });
    if (this.shares(at.value)) this.computed.set(at.value, result);
    return result;
  }

  /** Points A and B enclose each stretch that runs wholly on the FPU. */
  private marked(held: Value | Stored): Value | Stored {
    if (!isStored(held) || held.memory !== this.innermost?.to) return held;
    this.innermost.point = 'A';
    this.innermost = undefined;
    return { ...held, point: 'B' };
  }

  private inRegister(held: Value | Stored): Value {
    if (!isStored(held)) return held;
    const result = { of: held.of, uses: 0 };
    this.events.push({ kind: 'load', from: held, result });
    this.release(held.memory);
    return result;
  }

  private slot(format: Slot['format']): Slot {
    return { kind: 'slot', index: this.freeSlots.pop() ?? this.slots++, format };
  }

  private release(memory: Memory): void {
    if (memory.kind === 'slot') this.freeSlots.push(memory.index);
  }
}
