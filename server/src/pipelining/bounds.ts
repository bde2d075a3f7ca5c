import type { Dependence, DependenceGraph } from './graph';

/** How often one iteration needs a resource, and how many of it there are. */
export interface Demand {
  readonly uses: number;
  readonly capacity: number;
}

export function demandBound({ uses, capacity }: Demand): number {
  return Math.ceil(uses / capacity);
}

/** ResMII. */
export function resourceBound(demands: readonly Demand[]): number {
  return Math.max(1, ...demands.map(demandBound));
}

/** RecMII, with the cycle of dependences that sets it. A graph with no cycle has the bound 0. */
export interface Recurrence {
  readonly bound: number;
  readonly edges: readonly Dependence[];
}

export type Timing = { readonly earliest: number[] } | { readonly circuit: Dependence[] };

/** The earliest issue cycles at an interval, resources aside, or else a circuit too long for it (Bellman-Ford). */
export function earliestCycles(graph: DependenceGraph, ii: number): Timing {
  const earliest = new Array<number>(graph.size).fill(0);
  const via = new Array<Dependence | undefined>(graph.size);
  for (;;) {
    let changed = false;
    for (const edge of graph.edges) {
      const cycle = earliest[edge.from] + edge.latency - ii * edge.distance;
      if (cycle <= earliest[edge.to]) continue;
      earliest[edge.to] = cycle;
      via[edge.to] = edge;
      changed = true;
    }
    if (!changed) return { earliest };
    const circuit = circuitIn(via);
    if (circuit) return { circuit };
  }
}

function circuitIn(via: readonly (Dependence | undefined)[]): Dependence[] | undefined {
  const walkOf = new Int32Array(via.length).fill(-1);
  for (let start = 0; start < via.length; start++) {
    let edge = via[start];
    for (; edge && walkOf[edge.to] < 0; edge = via[edge.from]) walkOf[edge.to] = start;
    if (!edge || walkOf[edge.to] !== start) continue;
    const circuit = [edge];
    for (let next = via[edge.from]; next && next !== edge; next = via[next.from]) circuit.push(next);
    circuit.reverse();
    const first = circuit.reduce((best, each, at) => (each.from < circuit[best].from ? at : best), 0);
    return [...circuit.slice(first), ...circuit.slice(0, first)];
  }
  return undefined;
}

export function totals(edges: readonly Dependence[]): { latency: number; distance: number } {
  return {
    latency: edges.reduce((sum, edge) => sum + edge.latency, 0),
    distance: edges.reduce((sum, edge) => sum + edge.distance, 0),
  };
}

export function recurrenceBound(graph: DependenceGraph): Recurrence {
  let recurrence: Recurrence = { bound: 0, edges: [] };
  for (;;) {
    const timing = earliestCycles(graph, recurrence.bound);
    if ('earliest' in timing) return recurrence;
    const { latency, distance } = totals(timing.circuit);
    if (distance === 0) throw new Error('a circuit of dependences within one iteration');
    recurrence = { bound: Math.ceil(latency / distance), edges: timing.circuit };
  }
}
