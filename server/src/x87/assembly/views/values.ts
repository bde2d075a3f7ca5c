import { origin } from '../../../core/source';
import { along, type Node } from '../flow/graph';
import { heldBits, lost, registers } from '../flow/tags';
import type { Trace } from '../flow/trace';
import type { Effect, Term } from '../isa/fpu';
import type { Instruction } from '../syntax/program';

/** What a register holds, as a formula over the operands that the source names. */
export interface Value {
  readonly text: string;
  /** How tightly its outermost operator binds. */
  readonly binding: number;
  /** The instruction that made it. Undefined where it came from outside, or differs by path. */
  readonly from?: Instruction;
}

/** ST0 to ST7. Only the tags say which of them are in use. */
export type Values = readonly Value[];

const bindings: Readonly<Record<string, number>> = { '+': 1, '-': 1, '*': 2, '/': 2 };
const [negation, atom] = [1.5, 3];

/** A longer formula is named by its place instead, so that hints stay short. */
const longestFormula = 28;

export const unnamed: Value = { text: '?', binding: atom };

/** `st0@12` is what ST0 holds at line 12. */
export const placed = (register: number, { span }: Instruction, from?: Instruction): Value => ({
  text: `st${register}@${origin(span).line + 1}`,
  binding: atom,
  from,
});

export function formulaOf(term: Term, values: Values): Value {
  if (typeof term === 'number') return values[term];
  // A sum in an address must not read as a sum of values.
  if (typeof term === 'string')
    return { text: /^[^[(][^[(]*[-+*]|\)[-+]/.test(term) ? `[${term}]` : term, binding: atom };
  const [operator, ...terms] = term;
  const operands = terms.map((operand) => formulaOf(operand, values));
  const binding = bindings[operator];
  if (!binding) return { text: `${operator}(${operands.map(({ text }) => text).join(', ')})`, binding: atom };
  const bracketed = (value: Value, least: number): string => (value.binding < least ? `(${value.text})` : value.text);
  if (operands.length === 1) return { text: `-${bracketed(operands[0], atom)}`, binding: negation };
  const sign = binding === 1 ? ` ${operator} ` : operator;
  return { text: bracketed(operands[0], binding) + sign + bracketed(operands[1], binding + 1), binding };
}

const turned = (values: Values, by: number): Value[] => values.map((_, at) => values[(at + by) & (registers - 1)]);

function apply(before: Values, effect: Effect, from: Instruction): Values {
  if (effect.leaves) return before.map(() => unnamed);
  const { writes = [], push, pops = 0, turns = 0 } = effect;
  const by = pops + turns - Number(push !== undefined);
  const values = turned(before, by);
  const results = push === undefined ? writes : [...writes, [-1, push] as const];
  for (const [register, term] of results) {
    const to = (register - by) & (registers - 1);
    const value = formulaOf(term, before);
    if (typeof term === 'number') values[to] = value;
    else values[to] = value.text.length > longestFormula ? placed(to, from, from) : { ...value, from };
  }
  return values;
}

export interface Naming {
  readonly input: Values;
  /** By place in the trace's region. */
  readonly before: readonly (Values | undefined)[];
  readonly after: readonly (Values | undefined)[];
  readonly output?: Values;
}

const has = (bits: number, register: number): boolean => ((bits >> register) & 1) === 1;

const differingBits = (a: Values, b: Values): number =>
  a === b ? 0 : a.reduce((bits, { text }, register) => bits | (Number(text !== b[register].text) << register), 0);

/** Past this many passes over a routine, no value is taken to be the same on two paths. */
const passLimit = 8;

/** Works out what the registers hold, when a surface first asks. */
export class Namer {
  private readonly namings = new Map<Trace, Naming>();

  constructor(private readonly nodes: readonly Node[]) {}

  of(trace: Trace): Naming {
    let naming = this.namings.get(trace);
    // For each place, the registers whose value depends on the way there.
    const mixed: number[] = [];
    for (let pass = 0; !naming; pass++) naming = this.pass(trace, mixed, pass >= passLimit);
    this.namings.set(trace, naming);
    return naming;
  }

  /** Undefined where a loop turned out to change a value that the pass took as fixed. */
  private pass(trace: Trace, mixed: number[], mixAll: boolean): Naming | undefined {
    const { order, edges } = trace.region;
    const entry = this.nodes[order[0]].instruction;
    const input = Array.from({ length: registers }, (_, at) => ({ text: `in${at}`, binding: atom }));
    const before: (Values | undefined)[] = [input];
    const after: (Values | undefined)[] = [];
    const held = [heldBits(trace.input)];
    let output: Values | undefined;
    let settled = true;
    order.forEach((at, place) => {
      const { instruction } = this.nodes[at];
      let values = before[place] ?? input.map(() => unnamed);
      if (mixed[place])
        values = values.map((value, register) => (has(mixed[place], register) ? placed(register, instruction) : value));
      before[place] = values;
      const result = this.step(trace, place, values);
      after[place] = result;
      if (trace.after[place] === lost) return;
      if (instruction.kind === 'return')
        output =
          output?.map((value, register) => (value === result[register] ? value : placed(register, entry))) ?? result;
      for (const edge of edges[place]) {
        const { to, outOfRange } = edge;
        const brought = outOfRange ? [placed(0, instruction), ...turned(result, 1).slice(1)] : result;
        const holds = heldBits(along(edge, trace.after[place]));
        const known = before[to] ?? brought;
        const news = differingBits(known, brought) & holds & (held[to] ?? 0) & ~(mixed[to] ?? 0);
        const fresh = to > place ? holds & ~(held[to] ?? 0) : 0;
        before[to] = known === brought ? known : known.map((value, at) => (has(fresh, at) ? brought[at] : value));
        held[to] = (held[to] ?? 0) | holds;
        if (news === 0) continue;
        mixed[to] = mixAll ? 0xff : (mixed[to] ?? 0) | news;
        if (to <= place) settled = false;
      }
    });
    return settled ? { input, before, after, output } : undefined;
  }

  private step(trace: Trace, place: number, before: Values): Values {
    const { instruction, effect, callee, calls } = this.nodes[trace.region.order[place]];
    if (effect) return apply(before, effect, instruction);
    if (instruction.kind !== 'hidden' && (instruction.kind !== 'call' || (!callee && calls === undefined)))
      return before;
    const called = trace.calls.get(place);
    const { input = [], output = [] } = called ? this.of(called) : {};
    const { destination = '' } = instruction;
    return before.map((_, register) => {
      const kept = input.indexOf(output[register]);
      if (kept >= 0) return before[kept];
      const named = register === 0 && /^[^\d.@]/.test(destination);
      return named
        ? { text: `${destination}()`, binding: atom, from: instruction }
        : placed(register, instruction, instruction);
    });
  }
}
