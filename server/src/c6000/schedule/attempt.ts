import type { Random } from '../../core/random';
import { earliestCycles } from '../../pipelining/bounds';
import { kernelFaults, kernelStalls } from '../check/kernel';
import { sides } from '../isa/registers';
import { allocate } from './allocation';
import { assemble, normalise } from './assemble';
import { type Body, cloneBody, isCounting, type Node } from './body';
import { breakCircuit } from './copies';
import { dependencesOf, type Edge, type Graph } from './dependences';
import { lengthOf } from './expand';
import { type Kernel, kernelPackets } from './kernel';
import { Partitioner } from './partition';
import { Placement, TUNE } from './placement';
import { type Reservations, reservationsOf } from './reservations';
import { resourceBoundOf } from './resources';
import { applyPartition, type Structure, structureOf } from './sides';

/* One try at one interval: add the moves that lifetimes need, partition, place, allocate. */

/** The step at which a try gave up. */
export type Obstacle = 'lifetimes' | 'partition' | 'placement' | 'registers';

export interface Effort {
  readonly random: Random;
  /** Search steps for each node. */
  readonly patience: number;
  /** Stay near the sides that the source's pins give. */
  readonly followsHints: boolean;
  /** Grows by the work done, in steps of about equal time. */
  spent: number;
}

function circuitOf(graph: Graph, ii: number): readonly Edge[] | undefined {
  const timing = earliestCycles(graph, ii);
  return 'circuit' in timing ? timing.circuit : undefined;
}

/** Adds moves until no value lives longer than the interval. */
function shortenLifetimes(body: Body, ii: number, effort: Effort): boolean {
  const slowShare = effort.random.pick([0, 0, 0.5, 1]);
  for (;;) {
    effort.spent += body.nodes.length;
    const circuit = circuitOf(dependencesOf(body), ii);
    if (!circuit) return resourceBoundOf(body) <= ii;
    if (body.nodes.length >= 8 * ii) return false;
    // A slower or faster form of a move may be all that is needed.
    const retimed = circuit
      .map(({ from }) => body.nodes[from])
      .filter((node) => node.shape.choices.some(({ delay }) => delay !== node.delay));
    const lengthens = circuit.some((edge) => edge.kind === 'anti');
    const node = retimed.length > 0 && effort.random.below(2) === 0 ? effort.random.pick(retimed) : undefined;
    const delays = node?.shape.choices.map(({ delay }) => delay) ?? [];
    const hidden = circuit.some((edge) => body.nodes[edge.to] === node && edge.kind === 'anti');
    const better = hidden ? Math.max(...delays) : Math.min(...delays);
    if (node && better !== node.delay && effort.random.below(8) > 0) node.delay = better;
    else if (
      !(lengthens || circuit.some((edge) => edge.reuse)) ||
      !breakCircuit(body, circuit, effort.random, slowShare)
    ) {
      if (retimed.length === 0 || effort.random.below(8) === 0) return false;
    }
  }
}

/** Raises the cost of the partition's choices that lie on a circuit. False if none does. */
function blame(
  partitioner: Partitioner,
  base: Body,
  split: ReturnType<typeof applyPartition>,
  circuit: readonly Edge[],
): boolean {
  let found = false;
  for (const edge of circuit) {
    const node = split.body.nodes[edge.to];
    const at = split.nodes.indexOf(node);
    if (at < 0) continue;
    if (node.delay !== base.nodes[at].delay) {
      partitioner.delayPenalty[at] += 0.4;
      found = true;
    }
    if (edge.kind !== 'flow' || !(edge.stalls || !split.nodes.includes(split.body.nodes[edge.from]))) continue;
    const operand = node.shape.operands.findIndex((words) => words.some((word) => node.reads[word] === edge.web));
    if (operand >= 0) partitioner.remotePenalty[at][operand] += 0.3;
    found = true;
  }
  return found;
}

/** Whether each side has units for its nodes, once moves were added after the partition. */
function stillFits(body: Body, ii: number): boolean {
  const pin = (node: Node): Node => ({
    ...node,
    shape: {
      ...node.shape,
      pin: { side: node.side },
      choices: node.shape.choices.filter(({ delay }) => delay === node.delay),
    },
  });
  return resourceBoundOf({ ...body, problem: { ...body.problem, pinsBind: true }, nodes: body.nodes.map(pin) }) <= ii;
}

function partitioned(
  base: Body,
  structure: Structure,
  partitioner: Partitioner,
  ii: number,
  effort: Effort,
  heat: number,
): Body | Obstacle {
  const { random } = effort;
  for (let round = 0; round < TUNE.rounds; round++) {
    const moves = (round === 0 ? TUNE.moves : TUNE.moves / 3) * structure.groups.length;
    effort.spent += moves / 2 + 3 * base.nodes.length;
    const partition = partitioner.anneal(moves, round === 0 ? heat : 0.12);
    if (!partition) return 'partition';
    const split = applyPartition(base, structure, partition, random);
    let circuit = circuitOf(dependencesOf(split.body), ii);
    if (!circuit) return split.body;
    if (blame(partitioner, base, split, circuit) && round < 2) continue;
    while (circuit && breakCircuit(split.body, circuit, random, 0) && stillFits(split.body, ii)) {
      effort.spent += 2 * base.nodes.length;
      circuit = circuitOf(dependencesOf(split.body), ii);
    }
    if (!circuit) return split.body;
  }
  return 'lifetimes';
}

function kernelOf(
  body: Body,
  graph: Graph,
  reservations: Reservations,
  placement: Placement,
  ii: number,
  random: Random,
): Kernel | number {
  const cycles = normalise(body, graph.edges, placement.cycles, ii);
  // Lifetimes are as the search left them: a change of stage that keeps every dependence keeps them too.
  const registers = allocate(body, reservations.lifetimes, placement.cycles, ii, random);
  if (typeof registers === 'string') return sides.indexOf(registers);
  const choices = reservations.options.map((options, node) => options[placement.chosen[node]].choice);
  return assemble(body, ii, choices, cycles, registers);
}

/** The checker has the last word. It knows rules that the search does not, such as the reads of one register. */
function isSound(kernel: Kernel, { problem }: Body): boolean {
  const packets = kernelPackets(kernel).map((packet) => packet.map((slot) => slot.placed));
  return kernelFaults(packets, problem.cpu).length === 0 && kernelStalls(packets, problem.cpu) === 0;
}

/** Squeezes an iteration into fewer cycles for as long as that comes easily, which shortens the prolog and epilog. */
function shorten(body: Body, placement: Placement, effort: Effort, accept: () => void): void {
  const work = [...body.nodes.keys()].filter((node) => !isCounting(body, body.nodes[node]));
  for (let round = 0; round < 64 && work.length > 0; round++) {
    const cycles = work.map((node) => placement.cycles[node]);
    const [first, last] = [Math.min(...cycles), Math.max(...cycles)];
    if (first === last) return;
    if (!placement.confine(work, first, last - 1, 12 * body.nodes.length)) return;
    effort.spent += body.nodes.length;
    accept();
  }
}

/** Finds cycles, units and registers for a body whose sides are set. */
export function place(body: Body, ii: number, effort: Effort, strained?: (side: number) => void): Kernel | Obstacle {
  const graph = dependencesOf(body);
  const timing = earliestCycles(graph, ii);
  const reservations = reservationsOf(body);
  if ('circuit' in timing) return 'lifetimes';
  if (reservations.options.some((options) => options.length === 0)) return 'partition';
  if (reservations.capacities.some((capacity) => capacity < 0)) return 'registers';
  const placement = new Placement(reservations, graph.edges, ii, timing.earliest, effort.random);
  const result = (): Kernel | number => kernelOf(body, graph, reservations, placement, ii, effort.random);
  let steps = effort.patience * body.nodes.length;
  let obstacle: Obstacle = 'placement';
  for (let failures = 0; failures < 12; failures++) {
    const before = placement.steps;
    const solved = placement.search(steps);
    effort.spent += placement.steps - before + 5 * body.nodes.length;
    steps -= placement.steps - before;
    if (!solved) break;
    const kernel = result();
    if (typeof kernel !== 'number' && isSound(kernel, body)) {
      let best = kernel;
      shorten(body, placement, effort, () => {
        const shorter = result();
        if (typeof shorter !== 'number' && lengthOf(shorter) < lengthOf(best) && isSound(shorter, body)) best = shorter;
      });
      return best;
    }
    if (typeof kernel === 'number') obstacle = 'registers';
    if (typeof kernel === 'number' && failures % 3 === 2) placement.tighten(kernel);
    placement.shake();
  }
  const strain = sides.map((_, side) => placement.strainOn(side));
  if (strain[0] + strain[1] > 0) strained?.(strain[0] > strain[1] ? 0 : 1);
  return obstacle;
}

export function attempt(original: Body, ii: number, effort: Effort): Kernel | Obstacle {
  const base = cloneBody(original);
  if (!shortenLifetimes(base, ii, effort)) return 'lifetimes';
  const structure = structureOf(base);
  const partitioner = new Partitioner(base, structure, ii, effort.random);
  const body = partitioned(base, structure, partitioner, ii, effort, effort.followsHints ? TUNE.cool : TUNE.hot);
  return typeof body === 'string' ? body : place(body, ii, effort);
}
