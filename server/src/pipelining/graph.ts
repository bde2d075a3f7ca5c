/** `flow` is a read after a write, `anti` a write after a read, `output` two writes. */
export type DependenceKind = 'flow' | 'anti' | 'output' | 'memory' | 'control';

/** `to`, `distance` iterations later, issues at least `latency` cycles after `from`. */
export interface Dependence {
  readonly from: number;
  readonly to: number;
  readonly kind: DependenceKind;
  readonly latency: number;
  readonly distance: number;
  /** The register that carries it. */
  readonly through?: string;
}

/** Operations are numbered in source order, so an edge of distance 0 always leads to a higher number. */
export interface DependenceGraph {
  readonly size: number;
  readonly edges: readonly Dependence[];
}

export interface Path {
  readonly nodes: readonly number[];
  readonly edges: readonly Dependence[];
  readonly cycles: number;
}

/** The longest chain in one iteration, up to when its last operation is done. */
export function criticalPath(graph: DependenceGraph, duration: (node: number) => number): Path {
  const start = new Array<number>(graph.size).fill(0);
  const via = new Array<Dependence | undefined>(graph.size);
  for (const edge of graph.edges.filter((each) => each.distance === 0).sort((a, b) => a.to - b.to)) {
    if (start[edge.from] + edge.latency <= start[edge.to]) continue;
    start[edge.to] = start[edge.from] + edge.latency;
    via[edge.to] = edge;
  }
  if (graph.size === 0) return { nodes: [], edges: [], cycles: 0 };
  const ends = start.map((cycle, node) => cycle + duration(node));
  const last = ends.reduce((best, end, node) => (end > ends[best] ? node : best), 0);
  const edges: Dependence[] = [];
  for (let edge = via[last]; edge; edge = via[edge.from]) edges.push(edge);
  edges.reverse();
  return { nodes: [...edges.map((edge) => edge.from), last], edges, cycles: ends[last] };
}
