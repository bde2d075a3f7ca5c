import { isArithmetic, type Operation } from './expression';
import { routineOf } from './routines';
import { type Event, isStored, type Stored, type Value } from './schedule';
import type { Slot } from './steps';

// A repeated subexpression lives from its first occurrence to its last, which Sethi-Ullman labels know nothing of.

function operandsOf(event: Event): Value[] {
  if (event.kind === 'spill') return [event.value];
  return event.kind === 'compute' ? [...new Set(event.operands)].filter((each): each is Value => !isStored(each)) : [];
}

const resultOf = (event: Event): Value | undefined => ('result' in event ? event.result : undefined);

/** Registers that an event takes beyond those in use. An operand that lives on must be copied, and one in memory loaded. */
function extraRegisters(event: Event, dying: number, inMemory: number): number {
  if (event.kind === 'spill') return 1 - dying;
  if (event.kind !== 'compute') return resultOf(event) ? 1 : 0;
  const { operator, exponent } = event.result.of.node as Operation;
  if (!isArithmetic(operator)) return routineOf(operator, exponent).registers - dying;
  return inMemory || (dying > 0 ? 0 : 1);
}

/** A linear scan: where the registers run out, of the values that `may` go, the one needed longest does. */
export function evictions(events: readonly Event[], registers: number, may: (value: Value) => boolean): Set<Value> {
  const lastUse = new Map<Value, number>();
  for (const [at, event] of events.entries()) for (const value of operandsOf(event)) lastUse.set(value, at);
  const end = (value: Value): number => lastUse.get(value) ?? events.length;
  const evicted = new Set<Value>();
  let live: Value[] = [];
  for (const [at, event] of events.entries()) {
    for (;;) {
      const surviving = live.filter((value) => end(value) > at);
      const inMemory = evicted.size > 0 ? operandsOf(event).filter((value) => evicted.has(value)).length : 0;
      const fits = live.length + extraRegisters(event, live.length - surviving.length, inMemory) <= registers;
      const [victim] = fits ? [] : surviving.filter(may).sort((a, b) => end(b) - end(a));
      if (victim) evicted.add(victim);
      live = victim ? live.filter((value) => value !== victim) : surviving;
      if (!victim) break;
    }
    const result = resultOf(event);
    if (result) live.push(result);
  }
  return evicted;
}

/** Spills each of the values as soon as it is made, and loads it for each use. */
export function withParked(events: readonly Event[], parked: ReadonlySet<Value>, newSlot: () => Slot): Event[] {
  const homes = new Map<Value | Stored, Stored>();
  return events.flatMap((original): Event[] => {
    const loads: Event[] = [];
    const reloaded = new Map<Value | Stored, Value>();
    const fetch = <Held extends Value | Stored>(held: Held): Held | Value => {
      const from = homes.get(held);
      if (!from) return held;
      const result = reloaded.get(held) ?? { of: held.of, uses: 0 };
      if (result.uses++ === 0) loads.push({ kind: 'load', from, result });
      reloaded.set(held, result);
      return result;
    };
    const event = original.kind === 'compute' ? { ...original, operands: original.operands.map(fetch) } : original;
    const value = resultOf(event);
    if (!value || !parked.has(value)) return [...loads, event];
    const to = newSlot();
    homes.set(value, { of: value.of, memory: to, spilled: true });
    value.uses = 1;
    return [...loads, event, { kind: 'spill', value, to, reason: 'overflow' }];
  });
}
