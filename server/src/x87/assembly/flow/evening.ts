import { assemblyLimits } from '../limits';
import { along, type Node, type Region } from './graph';
import { depthOf, lost, type Tags } from './tags';

/*
 * Some working code lets paths meet at different depths, and tests the same condition again later to even them out.
 * Quake's span loops do so. Whether the two tests agree cannot be seen here, but whether they could agree can.
 */

/** One stack at one place, apart from the others that reach it. */
interface Meeting {
  readonly place: number;
  readonly tags: Tags;
}

interface State extends Meeting {
  readonly sources: State[];
}

type Step = (place: number, before: Tags) => Tags;

/** Before `firstMeeting` there is one right stack, so a path that loops back there with another is dropped. */
function statesOf({ order, edges }: Region, input: Tags, step: Step, firstMeeting: number): State[] | undefined {
  const all: State[] = [{ place: 0, tags: input, sources: [] }];
  const byPlace = order.map((_, place) => (place === 0 ? [all[0]] : []));
  for (const source of all) {
    const after = step(source.place, source.tags);
    if (after === lost) continue;
    for (const edge of edges[source.place]) {
      const tags = along(edge, after);
      const known = byPlace[edge.to].find((state) => state.tags === tags);
      if (!known && edge.to < firstMeeting && byPlace[edge.to].length > 0) continue;
      const state = known ?? { place: edge.to, tags, sources: [] };
      state.sources.push(source);
      if (known) continue;
      if (byPlace[edge.to].push(state) > assemblyLimits.unevenStacks) return undefined;
      all.push(state);
    }
  }
  return all;
}

function leadingTo(ends: readonly State[], follows: (source: State, state: State) => boolean): Set<State> {
  const found = new Set(ends);
  for (const state of found) for (const source of state.sources) if (follows(source, state)) found.add(source);
  return found;
}

/**
 * Looks for a depth of return that every one of `meetings` can reach with no fault. Gives the tags along the paths
 * that do, by place.
 */
export function evenedOut(
  region: Region,
  nodes: readonly Node[],
  input: Tags,
  step: Step,
  meetings: readonly Meeting[],
): Map<number, Tags> | undefined {
  if (meetings.length > assemblyLimits.unevenStacks) return undefined;
  const firstMeeting = Math.min(...meetings.map(({ place }) => place));
  const states = statesOf(region, input, step, firstMeeting) ?? [];
  const nodeOf = ({ place }: State): Node => nodes[region.order[place]];
  // A reset or a macro would make any two stacks alike.
  const isExact = (state: State): boolean => !depthOf(state.tags).open && !nodeOf(state).instruction.effect?.leaves;
  const returns = states.filter((state) => nodeOf(state).instruction.kind === 'return');
  const dispatches = states.filter((state) => nodeOf(state).escapes && nodeOf(state).instruction.kind === 'jump');

  for (const depth of [...new Set(returns.map(({ tags }) => depthOf(tags).most))].sort()) {
    const ends = [...returns.filter(({ tags }) => depthOf(tags).most === depth), ...dispatches].filter(isExact);
    if (new Set(ends.map(({ place }) => place)).size < ends.length) continue;
    // Going round a loop to the same meeting again is no way to even it out.
    const getsThrough = ({ place, tags }: Meeting): boolean => {
      const ahead = leadingTo(ends, (source, state) => isExact(source) && state.place !== place);
      return [...ahead].some((state) => state.place === place && state.tags === tags);
    };
    if (!meetings.every(getsThrough)) continue;
    const settled = new Map<number, Tags>();
    for (const { place, tags } of leadingTo(ends, isExact)) settled.set(place, (settled.get(place) ?? lost) | tags);
    return settled;
  }
  return undefined;
}
