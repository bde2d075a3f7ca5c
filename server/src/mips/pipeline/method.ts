import { criticalPath, type Dependence, type Path } from '../../pipelining/graph';
import type { Model } from '../timing';
import { type Body, relaxedGraph } from './body';
import { type Kernel, kernelCycles, passesOf, stagesOf } from './kernel';

/*
 * Pipelining as it is taught: each instruction of the critical path is a stage, the others are bound to those,
 * and the kernel lists the oldest iteration first.
 */

export type Binding =
  | { readonly kind: 'critical' | 'control' | 'free' }
  | { readonly kind: 'feeds' | 'follows'; readonly other: number }
  | { readonly kind: 'held'; readonly edge: Dependence };

export interface SlotChoice {
  /** Undefined for a NOP, or where there is no slot. */
  readonly node?: number;
  readonly kernel: Kernel;
  readonly cycles: number;
}

export interface Method {
  readonly path: Path;
  readonly bindings: readonly Binding[];
  /** Every legal way to fill the slot, the method's own first. */
  readonly choices: readonly SlotChoice[];
}

function bind(body: Body): { path: Path; bindings: Binding[]; stage: number[] } {
  const { size, edges } = body.graph;
  const control = new Set([...body.control, ...body.inductions.map(({ node }) => node)]);
  const flows = edges.filter(
    ({ kind, distance, from, to }) => kind === 'flow' && distance === 0 && !control.has(from) && !control.has(to),
  );
  const path = criticalPath({ size, edges: flows }, (node) => (control.has(node) ? 0 : 1));
  const stage = new Array<number>(size).fill(-1);
  const bindings = new Array<Binding>(size).fill({ kind: 'free' });
  path.nodes.forEach((node, at) => {
    [stage[node], bindings[node]] = [at, { kind: 'critical' }];
  });
  for (const node of control) [stage[node], bindings[node]] = [0, { kind: 'control' }];
  for (let node = size - 1; node >= 0; node--) {
    const users = flows.filter(({ from, to }) => from === node && stage[to] >= 0).map(({ to }) => to);
    const [other] = users.sort((a, b) => stage[a] - stage[b]);
    if (stage[node] >= 0 || other === undefined) continue;
    [stage[node], bindings[node]] = [Math.max(0, stage[other] - 1), { kind: 'feeds', other }];
  }
  for (let node = 0; node < size; node++) {
    if (stage[node] >= 0) continue;
    const [other] = flows
      .filter(({ to }) => to === node)
      .map(({ from }) => from)
      .sort((a, b) => stage[b] - stage[a]);
    stage[node] = other === undefined ? 0 : Math.min(stage[other] + 1, path.nodes.length - 1);
    if (other !== undefined) bindings[node] = { kind: 'follows', other };
  }
  stage.forEach((value, node) => {
    stage[node] = Math.min(value, body.mostStages - 1);
  });

  // With the oldest stage first, an edge holds unless its source lags its target by more than its distance.
  const broken = ({ from, to, distance }: Dependence): boolean => stage[from] > stage[to] + distance;
  for (let edge = edges.find(broken); edge; edge = edges.find(broken)) {
    [stage[edge.from], bindings[edge.from]] = [stage[edge.to] + edge.distance, { kind: 'held', edge }];
  }
  const used = [...new Set(stage)].sort((a, b) => a - b);
  return { path, bindings, stage: stage.map((value) => used.indexOf(value)) };
}

function isLegal(body: Body, kernel: Kernel): boolean {
  const { order, stage } = kernel;
  const position = new Map(order.map((node, at) => [node, at]));
  return relaxedGraph(body, stagesOf(kernel)).edges.every(({ from, to, distance }) => {
    const passes = stage[to] + distance - stage[from];
    return passes > 0 || (passes === 0 && (position.get(from) ?? 0) < (position.get(to) ?? 0));
  });
}

export function methodOf(body: Body, model: Model): Method {
  const { path, bindings, stage } = bind(body);
  const others = [...stage.keys()].filter((node) => node !== body.branch).sort((a, b) => stage[b] - stage[a]);
  const choices = [...(model.delaySlot ? others.toSorted((a, b) => b - a) : []), undefined].flatMap(
    (node): SlotChoice[] => {
      const order = [...others.filter((other) => other !== node), body.branch, ...(node === undefined ? [] : [node])];
      const kernel = { order, stage };
      return isLegal(body, kernel) ? [{ node, kernel, cycles: kernelCycles(body, kernel, model) }] : [];
    },
  );
  // The method moves a step of the loop's own, and prefers one that leaves the bound alone.
  const rank = ({ node, kernel }: SlotChoice): number => {
    if (node === undefined) return 3;
    if (!body.inductions.some((induction) => induction.node === node)) return 2;
    return passesOf(body, kernel)
      .flat()
      .some((each) => each.node === body.counter?.test && each.ahead !== 0)
      ? 1
      : 0;
  };
  const ranks = new Map(choices.map((choice) => [choice, rank(choice)]));
  choices.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0) || a.cycles - b.cycles);
  return { path, bindings, choices };
}
