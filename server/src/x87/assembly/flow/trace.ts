import { limits } from '../../../core/limits';
import { msg } from '../../../core/message';
import { Refused } from '../../../core/refusal';
import { diagnose } from '../../rules';
import { assemblyLimits } from '../limits';
import { driftsOf } from './drift';
import { evenedOut } from './evening';
import { along, type Node, type Region, regionOf } from './graph';
import type { Callee } from './library';
import { after, depthOf, disagree, lost, ofDepth, type Tags, unknown, within, withTag } from './tags';

/** A way into an instruction. `from` is a place in the region; undefined for the entry itself. */
export interface Arrival {
  readonly from: number | undefined;
  readonly tags: Tags;
}

export interface Conflict {
  readonly place: number;
  readonly first: Arrival;
  readonly second: Arrival & { readonly from: number };
  /** How many more values the second brings. 0 where they differ in some other way. */
  readonly change: number;
}

export const closesLoop = ({ place, second }: Conflict): boolean => second.from >= place;

/** The stack through the code that an entry leads to, for one stack on entry. Lists go by place in the region. */
export interface Trace {
  readonly region: Region;
  readonly input: Tags;
  readonly before: readonly Tags[];
  readonly after: readonly Tags[];
  readonly conflicts: readonly Conflict[];
  /** Conflicts that later branches can undo. The tags are then those of the paths that do. */
  readonly evened?: readonly Conflict[];
  /** The trace of the routine that each place calls. */
  readonly calls: ReadonlyMap<number, Trace>;
  /** What a caller gets back. */
  readonly output: Tags;
}

function afterCallee(before: Tags, callee: Callee): Tags {
  if (callee.kind !== 'c' || depthOf(before).most > 0) return unknown;
  if (callee.results !== undefined) return ofDepth(callee.results);
  let tags = ofDepth(0);
  for (let register = 0; register < callee.atMost; register++) tags = withTag(tags, register, 'unknown');
  return tags;
}

/** Follows the stack to a fixed point. A routine of this file is followed anew for each stack that it is called with. */
export class Tracer {
  private readonly regions = new Map<number, Region>();
  private readonly traces = new Map<string, Trace>();
  private readonly active = new Set<number>();
  private visits = 0;

  constructor(readonly nodes: readonly Node[]) {}

  trace(entry: number, input: Tags): Trace {
    const key = `${entry} ${input}`;
    let trace = this.traces.get(key);
    if (!trace) {
      const region = this.regions.get(entry) ?? regionOf(this.nodes, entry);
      this.regions.set(entry, region);
      // What a trace keeps costs as much as a few passes.
      this.charge(2 * region.order.length, this.nodes[entry]);
      this.active.add(entry);
      trace = this.withPathsEvened(this.follow(region, input));
      this.active.delete(entry);
      this.traces.set(key, trace);
    }
    return trace;
  }

  private charge(visits: number, { instruction }: Node): void {
    this.visits += visits;
    if (this.visits <= assemblyLimits.visits) return;
    const message = msg('Following the FPU stack takes more than the limit of {limit} steps.', {
      limit: assemblyLimits.visits,
    });
    throw new Refused(diagnose('limit-exceeded', instruction.span, message));
  }

  private withPathsEvened(trace: Trace): Trace {
    const { region, input, conflicts } = trace;
    if (conflicts.length === 0 || conflicts.some(closesLoop)) return trace;
    const step = (place: number, before: Tags): Tags => {
      const node = this.nodes[region.order[place]];
      this.charge(region.edges[place].length, node);
      return this.step(node, before, this.called(node, before));
    };
    const meetings = conflicts.flatMap(({ place, first, second }) =>
      [first, second].map(({ tags }) => ({ place, tags })),
    );
    const settled = evenedOut(region, this.nodes, input, step, meetings);
    return settled ? { ...this.follow(region, input, settled), evened: conflicts } : trace;
  }

  /** The tags in `settled` stand, whatever reaches their places. */
  private follow(region: Region, input: Tags, settled?: ReadonlyMap<number, Tags>): Trace {
    const { order, edges } = region;
    const before = order.map((_, place) => settled?.get(place) ?? lost);
    const afterwards = order.map(() => lost);
    const firstFrom: (number | undefined)[] = [];
    const conflicts = new Map<number, Conflict>();
    const calls = new Map<number, Trace>();
    const stale = order.map(() => true);
    before[0] |= input;

    for (let again = true; again; ) {
      again = false;
      this.charge(order.length, this.nodes[order[0]]);
      order.forEach((at, place) => {
        if (!stale[place]) return;
        stale[place] = false;
        const node = this.nodes[at];
        this.charge(Math.max(0, edges[place].length - 2), node);
        const called = this.called(node, before[place]);
        if (called) calls.set(place, called);
        afterwards[place] = this.step(node, before[place], called);
        for (const edge of edges[place]) {
          const { to } = edge;
          if (settled?.has(to)) continue;
          const brought = along(edge, afterwards[place]);
          // A loop that changes the depth would fill what is unknown at its start with values that are not there.
          const tags = to <= place ? within(brought, before[to]) : brought;
          if (before[to] === lost) firstFrom[to] = place;
          if (disagree(before[to], tags) && !conflicts.has(to)) {
            const first = { from: firstFrom[to], tags: before[to] };
            const [was, is] = [depthOf(first.tags), depthOf(tags)];
            const change = was.open || is.open ? 0 : is.most - was.most;
            conflicts.set(to, { place: to, first, second: { from: place, tags }, change });
          }
          if ((before[to] | tags) === before[to]) continue;
          before[to] |= tags;
          stale[to] = true;
          again ||= to <= place;
        }
      });
    }
    for (const { place, from, firstFrom: other, change } of driftsOf(region, this.nodes, before)) {
      const first = { from: other, tags: other === undefined ? input : afterwards[other] };
      conflicts.set(place, { place, first, second: { from, tags: afterwards[from] }, change });
    }
    const output = this.outputOf(region, before, afterwards);
    return { region, input, before, after: afterwards, conflicts: [...conflicts.values()], calls, output };
  }

  /** How deep recursion goes depends on the data, so it is not followed. */
  private called({ calls }: Node, before: Tags): Trace | undefined {
    const follows =
      calls !== undefined && before !== lost && !this.active.has(calls) && this.active.size < limits.nesting;
    return follows ? this.trace(calls, before) : undefined;
  }

  private step({ instruction, effect, calls, callee }: Node, before: Tags, called: Trace | undefined): Tags {
    const { kind, stated } = instruction;
    if (stated !== undefined && kind !== 'return') return ofDepth(stated);
    if (effect) return after(before, effect);
    if (before === lost) return lost;
    if (calls !== undefined) return called?.output ?? unknown;
    return callee && (kind === 'call' || kind === 'hidden') ? afterCallee(before, callee) : before;
  }

  private outputOf({ order }: Region, before: readonly Tags[], afterwards: readonly Tags[]): Tags {
    return order.reduce((output, at, place) => {
      const { instruction, escapes } = this.nodes[at];
      if (instruction.kind === 'return') return output | before[place];
      return escapes && afterwards[place] !== lost ? output | unknown : output;
    }, lost);
  }
}
