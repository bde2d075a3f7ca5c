import type { Task } from '../../core/host';
import { recurrenceBound } from '../../pipelining/bounds';
import type { DependenceGraph } from '../../pipelining/graph';
import { type ModuloSchedule, modulo } from '../../pipelining/schedule';

/** One instruction issues a cycle, and the branch closes the kernel. */
export interface Problem {
  readonly graph: DependenceGraph;
  readonly branch: number;
  /** These stay in the first stage. */
  readonly control: readonly number[];
  readonly mostStages: number;
  /** Cycles after the branch that can hold an instruction, and that cannot. */
  readonly slots: number;
  readonly lost: number;
  readonly divides: readonly number[];
  readonly repeat: number;
  readonly leastII: number;
  readonly mostII: number;
}

/** Placements tried for one interval and number of stages. Steps, not seconds, so that results repeat. */
const effort = 4000;
const none = -1e9;

/** How many cycles each node must follow each other at least, over all paths (Floyd-Warshall). */
function separations({ size, edges }: DependenceGraph, ii: number): Int32Array {
  const least = new Int32Array(size * size).fill(none);
  for (const { from, to, latency, distance } of edges) {
    least[from * size + to] = Math.max(least[from * size + to], latency - ii * distance);
  }
  for (let via = 0; via < size; via++) {
    for (let from = 0; from < size; from++) {
      const first = least[from * size + via];
      if (first === none) continue;
      for (let to = 0; to < size; to++) {
        const second = least[via * size + to];
        if (second !== none && first + second > least[from * size + to]) least[from * size + to] = first + second;
      }
    }
  }
  return least;
}

type Urgency = (earliest: number, latest: number) => number;
/** The tightest window first suits overlapped iterations, and the earliest deadline a long straight block. */
const urgencies: readonly Urgency[] = [(earliest, latest) => latest - earliest, (_, latest) => latest];

/** Depth first, narrowing the window of every other node with each placement. */
function place(
  problem: Problem,
  ii: number,
  stages: number,
  least: Int32Array,
  urgency: Urgency,
): ModuloSchedule | undefined {
  const { graph, branch, control, slots, lost, divides, repeat } = problem;
  const { size } = graph;
  const cycles = new Array<number>(size).fill(-1);
  const taken = new Uint8Array(ii).fill(1, ii - lost);
  let steps = effort;
  const dividerFree = (cycle: number): boolean =>
    divides.every((other) => {
      const gap = modulo(cycle - cycles[other], ii);
      return cycles[other] < 0 || (gap >= repeat && ii - gap >= repeat);
    });

  const extend = (earliest: Int32Array, latest: Int32Array): boolean => {
    let node = -1;
    for (let other = 0; other < size; other++) {
      if (cycles[other] >= 0) continue;
      if (earliest[other] > latest[other]) return false;
      if (node < 0 || urgency(earliest[other], latest[other]) < urgency(earliest[node], latest[node])) node = other;
    }
    if (node < 0) return true;
    if (cycles[branch] < 0) node = branch;
    for (let cycle = earliest[node]; cycle <= Math.min(latest[node], earliest[node] + 2 * ii) && steps > 0; cycle++) {
      if (taken[cycle % ii] || (divides.includes(node) && !dividerFree(cycle))) continue;
      steps--;
      [cycles[node], taken[cycle % ii]] = [cycle, 1];
      const from = earliest.map((value, other) => Math.max(value, cycle + least[node * size + other]));
      const until = latest.map((value, other) => Math.min(value, cycle - least[other * size + node]));
      if (extend(from, until)) return true;
      [cycles[node], taken[cycle % ii]] = [-1, 0];
    }
    return false;
  };

  const starts = new Int32Array(size);
  const ends = starts.map((_, node) => (control.includes(node) ? 1 : stages) * ii - 1 - lost);
  starts[branch] = ends[branch] = ii - 1 - slots - lost;
  const earliest = starts.map((own, node) =>
    starts.reduce((most, start, other) => Math.max(most, start + least[other * size + node]), own),
  );
  const latest = ends.map((own, node) =>
    ends.reduce((most, end, other) => Math.min(most, end - least[node * size + other]), own),
  );
  return starts[branch] >= 0 && extend(earliest, latest) ? { ii, cycles } : undefined;
}

/** With as few stages as are found to work. */
function scheduleAt(problem: Problem, ii: number): ModuloSchedule | undefined {
  const least = separations(problem.graph, ii);
  let best: ModuloSchedule | undefined;
  for (let stages = 1; stages <= problem.mostStages && !best; stages++) {
    for (const urgency of urgencies) best ??= place(problem, ii, stages, least, urgency);
  }
  return best;
}

function search(problem: Problem): ModuloSchedule | undefined {
  const first = Math.max(problem.leastII, recurrenceBound(problem.graph).bound);
  // Far from the bound the steps grow, and then the last one is halved.
  let failed = first - 1;
  let best: ModuloSchedule | undefined;
  while (best ? best.ii > failed + 1 : failed < problem.mostII) {
    const ii = best ? (failed + best.ii) >> 1 : Math.min(problem.mostII, failed + 1 + ((failed + 1 - first) >> 1));
    const found = scheduleAt(problem, ii);
    if (found) best = found;
    else failed = ii;
  }
  return best;
}

export const searchTask: Task<Problem, ModuloSchedule | undefined> = { name: 'mips.search', run: search };
