import type { Dependence, DependenceGraph } from '../../pipelining/graph';
import type { Latency } from '../latency';
import { mipsLimits } from '../limits';
import { isFloat, isInteger, type Register, registerName } from '../registers';
import { addressOf, type Constant, type Instruction, inputsOf } from '../syntax/program';
import { flowLatency, type Model, outputLatency } from '../timing';
import { type Layout, memoryOrder } from './aliasing';
import { type Evolution, evolutionOf, type Induction } from './induction';
import type { Block } from './loops';
import { type Rename, rename } from './renaming';

/** What all the loops of one file share. */
export interface Setting {
  readonly model: Model;
  readonly layout: Layout;
  readonly spare: readonly Register[];
}

/** A loop's block, ready to schedule. Nodes are indexes into `written` and `code`. */
export interface Body extends Evolution {
  readonly written: readonly Instruction[];
  /** After renaming. */
  readonly code: readonly Instruction[];
  readonly renames: readonly Rename[];
  readonly branch: number;
  readonly graph: DependenceGraph;
  /** Instructions that may pass an induction's step, because their offset or bound can make up for it. */
  readonly correctable: ReadonlyMap<number, Induction>;
  /** The edges of `graph` that a corrected bound does away with. */
  readonly boundEdges: readonly Dependence[];
  /** The edges of `graph` that `no-alias` does away with. */
  readonly assumed: readonly Dependence[];
  /** The branch and all that it depends on, in order. */
  readonly control: readonly number[];
  /** 1 where the exit cannot be foreseen, since no iteration may start before it is known to be due. */
  readonly mostStages: number;
}

function registerEdges(code: readonly Instruction[], latency: Latency): Dependence[] {
  const edges: Dependence[] = [];
  for (const register of new Set(code.flatMap(({ writes }) => writes))) {
    const through = registerName(register);
    const writers = code.flatMap(({ writes }, node) => (writes.includes(register) ? [node] : []));
    const link = (from: number, to: number, kind: Dependence['kind'], cycles: number): void => {
      if (from !== to || kind === 'flow')
        edges.push({ from, to, kind, latency: cycles, distance: Number(to <= from), through });
    };
    code.forEach((instruction, node) => {
      const before = writers.findLast((writer) => writer < node) ?? writers[writers.length - 1];
      const after = writers.find((writer) => writer >= node) ?? writers[0];
      if (instruction.reads.includes(register)) {
        link(before, node, 'flow', flowLatency(code[before], instruction, register, latency));
        link(node, after, 'anti', 1);
      }
      if (writers.includes(node)) link(before, node, 'output', outputLatency(code[before], instruction, latency));
    });
  }
  return edges;
}

/** Whether a constant still fits its field after moving by `slack` either way. Beyond 16 bits it never had one. */
export function hasRoom({ value, labels }: Constant, slack: number): boolean {
  const invented = labels.find(({ section }) => section === 'external')?.value ?? 0;
  const size = Math.abs(Number(value) - invented);
  return size + slack < 0x8000 || size - slack > 0xffff;
}

export function onlyAddresses(instruction: Instruction, register: Register): boolean {
  const asData = inputsOf(instruction).some((input) => input.kind === 'register' && input.register === register);
  return addressOf(instruction)?.base?.register === register && !asData;
}

function correctableOf(
  code: readonly Instruction[],
  { inductions, counter }: Evolution,
  stages: number,
): Map<number, Induction> {
  const correctable = new Map<number, Induction>();
  for (const induction of inductions) {
    const { register, step } = induction;
    code.forEach((instruction, node) => {
      const offset = addressOf(instruction)?.offset;
      if (offset && onlyAddresses(instruction, register) && hasRoom(offset, Math.abs(step) * stages)) {
        correctable.set(node, induction);
      }
    });
    if (!counter || code[counter.test].form.kind === 'branch') continue;
    const [a, b] = inputsOf(code[counter.test]);
    if (a.kind !== 'register' || a.register !== register || b.kind !== 'constant' || !hasRoom(b, Math.abs(step)))
      continue;
    // An unsigned bound moves only where neither it nor the count can wrap round zero.
    const rising = step > 0 && b.value >= step;
    if (!code[counter.test].form.unsigned || rising || counter.relation === 'ne')
      correctable.set(counter.test, induction);
  }
  return correctable;
}

function controlOf(branch: number, edges: readonly Dependence[]): number[] {
  const control = new Set([branch]);
  for (const node of control) {
    for (const edge of edges) if (edge.to === node && edge.kind === 'flow') control.add(edge.from);
  }
  return [...control].sort((a, b) => a - b);
}

export function bodyOf(block: Block, { model, layout, spare }: Setting, unrolled?: { trips?: number }): Body {
  const written = block.code;
  const evolution = { ...evolutionOf(block), ...unrolled };
  const { code, renames } = rename(written, spare);
  const branch = code.findIndex(({ form }) => form.kind === 'branch');
  const stageLimit = unrolled ? 1 : mipsLimits.stages;
  const correctable = correctableOf(written, evolution, stageLimit);
  const registers = registerEdges(code, model.latency);
  const memory = memoryOrder(written, evolution.accesses, evolution.trips, layout);
  const correctedBy = (node: number): Dependence[] => {
    const step = correctable.get(node)?.node;
    const through = step === undefined ? undefined : registerName(code[step].writes[0]);
    return registers.filter((edge) => edge.through === through && (edge.from === node || edge.to === node));
  };
  const dropped = new Set(evolution.accesses.flatMap(({ node }) => correctedBy(node)));
  const control = controlOf(branch, registers);

  // A guard replays the loop's control in spare registers.
  const results = new Set(control.flatMap((node) => written[node].writes));
  const foreseeable =
    results.size <= spare.filter((register) => !isFloat(register)).length &&
    [...results].every(isInteger) &&
    control.every((node) => !written[node].form.conditional && !memory.edges.some((edge) => edge.to === node));
  return {
    ...evolution,
    written,
    code,
    renames,
    branch,
    graph: { size: code.length, edges: [...registers.filter((edge) => !dropped.has(edge)), ...memory.edges] },
    correctable,
    boundEdges: evolution.counter ? correctedBy(evolution.counter.test) : [],
    assumed: memory.assumed,
    control,
    mostStages: foreseeable ? stageLimit : 1,
  };
}

/** The graph where the bound may be corrected. With one stage the first test is in the kernel, and might wrap. */
export function relaxedGraph(body: Body, stages: number): DependenceGraph {
  const { graph, counter, boundEdges } = body;
  if (stages === 1 && counter && body.code[counter.test].form.unsigned && counter.relation !== 'ne') return graph;
  return { ...graph, edges: graph.edges.filter((edge) => !boundEdges.includes(edge)) };
}
