import { along, type Node } from './graph';
import { after, depthOf, faultOf, ofDepth, type Tags } from './tags';

/** Instructions after a call that are searched for the use of its result. */
const reach = 300;

/** `exactly` where one more result would be held across the next call, or leak at a return. */
type Fit = 'too few' | 'enough' | 'exactly';

function fitOf(nodes: readonly Node[], call: number, results: number, isMost: boolean): Fit {
  const pending: { at: number; tags: Tags; emptied: boolean }[] = [
    { at: call + 1, tags: ofDepth(results), emptied: false },
  ];
  const seen = new Set<number>();
  let pinned = isMost;
  for (const { at, tags, emptied } of pending) {
    if (seen.has(at)) continue;
    if (seen.add(at).size > reach) break;
    const { instruction, edges, callee, calls, escapes } = nodes[at];
    const { kind, effect = {} } = instruction;
    const depth = depthOf(tags).most;
    if (faultOf(tags, effect)?.kind === 'underflow') return 'too few';
    const hands = calls !== undefined || callee !== undefined || escapes || effect.leaves !== undefined;
    if (callee?.kind === 'c' || (kind === 'return' && depth > 0 && emptied)) pinned = true;
    // Code that is not followed here may be what takes the result.
    else if (results === 0 && callee?.kind !== 'exits' && (hands || kind === 'return')) return 'enough';
    if (hands && kind !== 'branch') continue;
    for (const edge of edges.slice(0, reach)) {
      pending.push({ at: edge.to, tags: along(edge, after(tags, effect)), emptied: emptied || depth === 0 });
    }
  }
  return pinned ? 'exactly' : 'enough';
}

/** Nothing declares what a C function returns, but the code after the call usually shows it. */
export function withResults(nodes: readonly Node[]): Node[] {
  return nodes.map((node, at) => {
    const { callee, instruction, edges } = node;
    if (callee?.kind !== 'c' || callee.results !== undefined || instruction.kind !== 'call' || edges.length === 0)
      return node;
    for (let results = 0; results <= callee.atMost; results++) {
      const fit = fitOf(nodes, at, results, results === callee.atMost);
      if (fit !== 'too few') return fit === 'exactly' ? { ...node, callee: { ...callee, results } } : node;
    }
    return node;
  });
}
