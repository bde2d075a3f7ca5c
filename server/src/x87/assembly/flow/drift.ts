import type { Node, Region } from './graph';
import { depthOf, lost, type Tags } from './tags';

/** An edge that brings `change` more values than the first one to its place. */
export interface Drift {
  readonly place: number;
  readonly from: number;
  readonly firstFrom: number | undefined;
  readonly change: number;
}

/** Where the depth is unknown, two paths from one place can still be compared by what each has pushed and popped. */
export function driftsOf({ order, edges }: Region, nodes: readonly Node[], before: readonly Tags[]): Drift[] {
  const heights: { since: number; height: number; from?: number }[] = [{ since: -1, height: 0 }];
  const drifts = new Map<number, Drift>();
  order.forEach((at, from) => {
    const { kind, effect = {}, stated } = nodes[at].instruction;
    const { push, pops = 0, frees, turns, leaves } = effect;
    const counted =
      kind !== 'call' && kind !== 'hidden' && [stated, frees, turns, leaves].every((other) => other === undefined);
    const start = counted ? heights[from] : { since: from, height: 0 };
    for (const { to: place, outOfRange } of edges[from]) {
      const height = start.height + Number(push !== undefined) - pops - Number(outOfRange === true);
      heights[place] ??= { since: start.since, height, from };
      const first = heights[place];
      const hidden = before[place] !== lost && depthOf(before[place]).open;
      if (hidden && first.since === start.since && first.height !== height && !drifts.has(place)) {
        drifts.set(place, { place, from, firstFrom: first.from, change: height - first.height });
      }
    }
  });
  return [...drifts.values()];
}
