import { Graph as Dagre, layout } from '@dagrejs/dagre';
import type { Graph, GraphEdge } from '../../../server/src/core/view';

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** `x` and `y` are its centre. */
export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Route {
  readonly path: string;
  readonly arrow: string;
  readonly label: Point;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly Box[];
  readonly edges: readonly Route[];
}

/** Layout takes seconds beyond this, and nobody could read the result. */
export const drawableNodes = 400;

const margin = 14;
const loopReach = 24;

/** Nodes are set in a monospaced font, so their size is known without a browser, as a report needs. */
function textWidth(text: string, fontSize: number): number {
  const cells = [...text].reduce((sum, character) => sum + (character >= '\u2e80' ? 1.7 : 1), 0);
  return Math.ceil(cells * fontSize * 0.61);
}

export function sizeOf(node: Graph<string>['nodes'][number]): { width: number; height: number } {
  const text = textWidth(node.text, 12) + textWidth(node.subscript ?? '', 9);
  return { width: Math.max(text, textWidth(node.detail ?? '', 10), 14) + 18, height: node.detail ? 38 : 26 };
}

const pair = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function arrowhead(from: Point, tip: Point): string {
  const angle = Math.atan2(tip.y - from.y, tip.x - from.x);
  const wing = (turn: number) => ({ x: tip.x - 8 * Math.cos(angle + turn), y: tip.y - 8 * Math.sin(angle + turn) });
  return `M${pair(tip)}L${pair(wing(0.4))}L${pair(wing(-0.4))}Z`;
}

/** A smooth line through dagre's corners. */
function through(points: readonly Point[], label: Point): Route {
  const [before, tip] = points.slice(-2);
  const bends = points.slice(1, -1).map((corner, at) => {
    const next = points[at + 2];
    const end = next === tip ? tip : { x: (corner.x + next.x) / 2, y: (corner.y + next.y) / 2 };
    return `Q${pair(corner)} ${pair(end)}`;
  });
  return { path: `M${pair(points[0])}${bends.join('')}L${pair(tip)}`, arrow: arrowhead(before, tip), label };
}

function curve(start: Point, first: Point, second: Point, tip: Point): Route {
  const middle = (axis: 'x' | 'y') => (start[axis] + 3 * first[axis] + 3 * second[axis] + tip[axis]) / 8;
  return {
    path: `M${pair(start)}C${pair(first)} ${pair(second)} ${pair(tip)}`,
    arrow: arrowhead(second, tip),
    label: { x: middle('x'), y: middle('y') },
  };
}

function selfLoop({ x, y, width }: Box): Route {
  const side = x + width / 2;
  const far = side + loopReach + 4;
  return curve({ x: side, y: y + 6 }, { x: far, y: y + 20 }, { x: far, y: y - 20 }, { x: side, y: y - 6 });
}

/** For a carried edge between nodes that nothing else orders: out of the bottom of one, into the nearer end of the other. */
function arc(from: Box, to: Box): Route {
  const start = { x: from.x + Math.sign(to.x - from.x) * 10, y: from.y + from.height / 2 };
  const end = to.y > from.y + 1 ? -1 : 1;
  const tip = { x: to.x + Math.sign(from.x - to.x) * 10, y: to.y + (end * to.height) / 2 };
  return curve(start, { x: start.x, y: start.y + 28 }, { x: tip.x, y: tip.y + end * 28 }, tip);
}

/** Whether edges within one iteration lead from one node to another. */
function reachability(graph: Graph<string>): (from: number, to: number) => boolean {
  const successors = graph.nodes.map((): number[] => []);
  for (const edge of graph.edges) if (!edge.carried) successors[edge.from].push(edge.to);
  return (from, to) => {
    const seen = new Set(successors[from]);
    for (const node of seen) for (const next of successors[node]) seen.add(next);
    return seen.has(to);
  };
}

export function layOut(graph: Graph<string>): Layout {
  const dagre = new Dagre({ multigraph: true });
  // A large graph has long edges, which need height if they are not to run flat and merge.
  const ranksep = Math.min(76, 34 + Math.floor(graph.nodes.length / 2));
  dagre.setGraph({ nodesep: graph.nodes.length > 20 ? 14 : 28, edgesep: 8, ranksep, marginx: margin, marginy: margin });
  const sizes = graph.nodes.map(sizeOf);
  const looped = new Set(graph.edges.flatMap((edge) => (edge.from === edge.to ? edge.from : [])));
  const room = (node: number) => (looped.has(node) ? loopReach + 6 : 0);
  for (const [at, size] of sizes.entries()) dagre.setNode(`${at}`, { ...size, width: size.width + room(at) });

  // A carried edge that runs along or against a path adds no constraint, so dagre may route it round the nodes.
  const reaches = reachability(graph);
  const orient = ({ from, to, carried }: GraphEdge<string>) => {
    if (from === to) return undefined;
    if (!carried || reaches(from, to)) return [from, to];
    return reaches(to, from) ? [to, from] : undefined;
  };
  const routed = graph.edges.map((edge, at) => {
    const ends = orient(edge);
    if (!ends) return undefined;
    const key = { v: `${ends[0]}`, w: `${ends[1]}`, name: `${at}` };
    const weight = edge.tone && !edge.carried ? 4 : 1;
    dagre.setEdge(key, { weight, width: textWidth(edge.label ?? '', 10), height: 8, labelpos: 'c' });
    return key;
  });
  layout(dagre);

  const nodes = sizes.map((size, at): Box => {
    const { x = 0, y = 0 } = dagre.node(`${at}`);
    return { ...size, x: x - room(at) / 2, y };
  });
  const edges = graph.edges.map((edge, at) => {
    const key = routed[at];
    if (!key) return edge.from === edge.to ? selfLoop(nodes[edge.from]) : arc(nodes[edge.from], nodes[edge.to]);
    const corners: Point[] = dagre.edge(key).points.slice(1, -1);
    const [upper, lower] = [nodes[Number(key.v)], nodes[Number(key.w)]];
    const points = [port(upper, corners[0]), ...corners, port(lower, corners[corners.length - 1])];
    const label = corners[Math.floor(corners.length / 2)];
    return through(key.v === `${edge.from}` ? points : points.reverse(), label);
  });
  const { width = 0, height = 0 } = dagre.graph();
  return { width: Math.ceil(width), height: Math.ceil(height) + margin, nodes, edges };
}

/** Where an edge meets a node: on its top or bottom, shifted towards where the edge goes, so that edges fan out. */
function port(node: Box, towards: Point): Point {
  const reach = node.width / 2 - 8;
  return {
    x: node.x + reach * Math.tanh((towards.x - node.x) / reach),
    y: node.y + (Math.sign(towards.y - node.y) * node.height) / 2,
  };
}
