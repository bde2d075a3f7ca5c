import { msg, type Text } from '../core/message';
import type { Graph, GraphEdge, Item, Table } from '../core/view';
import type { Recurrence } from './bounds';
import type { Dependence, DependenceGraph, DependenceKind, Path } from './graph';
import { issuesAt, type ModuloSchedule, stageCount } from './schedule';

const kindNames: Record<DependenceKind, Text> = {
  flow: msg('read after write'),
  anti: msg('write after read'),
  output: msg('write after write'),
  memory: msg('memory order'),
  control: msg('control'),
};

/** Draws the flow of values. Other edges would bury it, so they appear only where they set a bound. */
export function graphView(
  graph: DependenceGraph,
  nodes: Graph['nodes'],
  critical: Path,
  recurrence: Recurrence,
): Graph {
  const recurring = new Set(recurrence.edges.map((edge) => edge.from));
  const onPath = new Set(critical.nodes);
  const toneOf = (edge: Dependence): GraphEdge['tone'] => {
    if (recurrence.edges.includes(edge)) return 'warning';
    return critical.edges.includes(edge) ? 'accent' : undefined;
  };
  const drawn = new Map<string, GraphEdge>();
  for (const edge of new Set([...recurrence.edges, ...critical.edges, ...graph.edges])) {
    const { from, to, latency, distance } = edge;
    const key = `${from} ${to} ${distance}`;
    if (drawn.has(key) || (edge.kind !== 'flow' && !toneOf(edge))) continue;
    const kind = edge.through
      ? msg('{kind} of {name}', { kind: kindNames[edge.kind], name: edge.through })
      : kindNames[edge.kind];
    const tooltip = msg('{kind}: latency {latency}, distance {distance}', { kind, latency, distance });
    drawn.set(key, { from, to, label: String(latency), tooltip, tone: toneOf(edge), carried: distance > 0 });
  }
  const legend: Item[] = [{ text: msg('Critical path: {n} {n|cycle|cycles}', { n: critical.cycles }), tone: 'accent' }];
  if (recurrence.bound > 0) {
    legend.push({
      text: msg('Recurrence: {n} {n|cycle|cycles} an iteration', { n: recurrence.bound }),
      tone: 'warning',
    });
  }
  legend.push({ text: msg('Numbers are latencies. Dashed edges lead to a later iteration.'), tone: 'muted' });
  return {
    kind: 'graph',
    nodes: nodes.map((node, at) => ({
      ...node,
      tone: recurring.has(at) ? 'warning' : onPath.has(at) ? 'accent' : node.tone,
    })),
    edges: [...drawn.values()],
    legend,
  };
}

export interface Lane {
  readonly name: Text;
  readonly nodes: readonly number[];
}

/** A row for each lane and a column for each cycle of the shortest run that shows a whole kernel. The epilog holds what `drains`. */
export function timeline(
  schedule: ModuloSchedule,
  lanes: readonly Lane[],
  nodes: readonly Item[],
  drains = (_node: number): boolean => true,
): Table {
  const { ii } = schedule;
  const stages = stageCount(schedule);
  const ramp = (stages - 1) * ii;
  const length = ramp + Math.max(ii, ...schedule.cycles.map((cycle) => cycle + 1));
  const columns = Array.from({ length }, (_, cycle) =>
    issuesAt(schedule, cycle, stages).filter(({ node }) => cycle < ramp + ii || drains(node)),
  );
  const groups: Table['groups'] = [
    { title: '', columns: 1 },
    { title: msg('Prolog'), columns: ramp },
    { title: msg('Kernel'), columns: ii, tone: 'accent' },
    { title: msg('Epilog'), columns: length - ramp - ii },
  ];
  return {
    kind: 'table',
    rowHeaders: true,
    groups: groups.filter((group) => group.columns > 0),
    columns: [msg('Cycle'), ...columns.map((_, cycle) => String(cycle))],
    rows: lanes.map((lane) => ({
      cells: [
        lane.name,
        ...columns.map((issues) =>
          issues
            .filter(({ node }) => lane.nodes.includes(node))
            .map(({ node, iteration }) => ({ ...nodes[node], series: iteration, subscript: String(iteration) })),
        ),
      ],
    })),
  };
}
