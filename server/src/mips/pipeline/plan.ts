import type { Context } from '../../core/language';
import { type Recurrence, recurrenceBound, resourceBound } from '../../pipelining/bounds';
import type { DependenceGraph } from '../../pipelining/graph';
import type { Program } from '../syntax/program';
import { type Model, modelOf, steadyPass, takenPenalty, usesDivider } from '../timing';
import { type Body, bodyOf, relaxedGraph, type Setting } from './body';
import { type Kernel, kernelCycles, kernelOf, stagesOf } from './kernel';
import type { Block } from './loops';
import { type Method, methodOf } from './method';
import { spareRegisters } from './renaming';
import { searchTask } from './search';

export interface Best {
  readonly body: Body;
  readonly kernel: Kernel;
  readonly cycles: number;
  readonly method: Method;
  readonly resourceBound: number;
  readonly recurrence: Recurrence;
  /** It meets a bound. */
  readonly optimal: boolean;
}

export interface Plan {
  readonly best: Best;
  /** The same, were the arrays known to be distinct. It is `best` itself where they are. */
  readonly distinct: Best;
}

export function settingOf(program: Program, { options }: Context): Setting {
  const addresses = program.labels.filter(({ section }) => section === 'data').map(({ value }) => value);
  const boundaries = [...addresses, program.dataSize].sort((a, b) => a - b);
  return { model: modelOf(options), layout: { boundaries, noAlias: options.noAlias }, spare: spareRegisters(program) };
}

export async function bestOf(body: Body, model: Model, { host, signal }: Context): Promise<Best> {
  const { code, graph, branch, control, mostStages } = body;
  const { repeat } = model.latency;
  const lost = takenPenalty(model);
  const divides = [...code.keys()].filter((node) => usesDivider(code[node], model.latency));
  const leastII = resourceBound([code.length + lost, divides.length * repeat].map((uses) => ({ uses, capacity: 1 })));
  // More registers could lift any other circuit, so only these bound every schedule.
  const lasting = graph.edges.filter(({ kind }) => kind === 'flow' || kind === 'memory');
  const recurrence = recurrenceBound({ ...graph, edges: lasting });
  const bound = Math.max(leastII, recurrence.bound);

  let kernel: Kernel = { order: [...code.keys()], stage: code.map(() => 0) };
  let cycles = steadyPass(code, model).cycles;
  const consider = (other: Kernel): void => {
    const its = kernelCycles(body, other, model);
    if (its < cycles) [kernel, cycles] = [other, its];
  };
  const searchIn = async (within: DependenceGraph): Promise<Kernel | undefined> => {
    if (cycles <= bound) return undefined;
    const slots = Number(model.delaySlot);
    const problem = {
      graph: within,
      branch,
      control,
      mostStages,
      slots,
      lost,
      divides,
      repeat,
      leastII,
      mostII: cycles - 1,
    };
    const schedule = await host.compute(searchTask, problem, { signal });
    return schedule && kernelOf(schedule);
  };
  const plain = await searchIn(graph);
  if (plain) consider(plain);
  const corrected = body.boundEdges.length > 0 ? await searchIn(relaxedGraph(body, mostStages)) : undefined;
  if (corrected && (mostStages === 1 || relaxedGraph(body, stagesOf(corrected)) !== graph)) consider(corrected);
  const method = methodOf(body, model);
  for (const choice of method.choices) consider(choice.kernel);
  return { body, kernel, cycles, method, resourceBound: leastII, recurrence, optimal: cycles <= bound };
}

export async function planOf(block: Block, setting: Setting, context: Context): Promise<Plan> {
  const best = await bestOf(bodyOf(block, setting), setting.model, context);
  if (best.body.assumed.length === 0) return { best, distinct: best };
  const apart = bodyOf(block, { ...setting, layout: { ...setting.layout, noAlias: true } });
  return { best, distinct: await bestOf(apart, setting.model, context) };
}
