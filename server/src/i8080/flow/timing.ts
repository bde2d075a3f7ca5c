import { isConditional } from '../isa/opcodes';
import { i8080Limits } from '../limits';
import { drain, isNode, type Node, type Place, successors } from './graph';
import type { Flow } from './liveness';

/** The shortest and the longest path. `most` is infinite past a loop, or code that cannot be seen. */
export interface Cycles {
  readonly least: number;
  readonly most: number;
}

/** One way on from an instruction: what it costs itself, and then the costs from each of `rest`. */
interface Way extends Cycles {
  readonly rest: readonly Node[];
}

const unbounded = Number.POSITIVE_INFINITY;

/** Nodes from which no way ends are left out. */
function solve(nodes: readonly Node[], waysOf: (node: Node) => Way[]): Map<Node, Cycles> {
  const ways = new Map(nodes.map((node) => [node, waysOf(node)]));
  const users = ({ before, callers }: Node): Node[] => [...before, ...callers].filter((node) => ways.has(node));
  const total = (own: number, rest: readonly Node[], known: Map<Node, number>): number =>
    rest.reduce((sum, node) => sum + (known.get(node) ?? unbounded), own);

  const least = new Map<Node, number>();
  // First in, first out, or a long chain of branches could be relaxed exponentially often.
  const waiting = new Set(nodes.toReversed());
  for (const node of waiting) {
    waiting.delete(node);
    const best = Math.min(...(ways.get(node) ?? []).map((way) => total(way.least, way.rest, least)));
    if (best >= (least.get(node) ?? unbounded)) continue;
    least.set(node, best);
    for (const user of users(node)) waiting.add(user);
  }

  // An instruction in a loop, or before one, waits for ever for its longest path.
  const most = new Map<Node, number>();
  drain(nodes, (node, add) => {
    const ending = (ways.get(node) ?? []).filter(({ rest }) => rest.every((other) => least.has(other)));
    if (most.has(node) || ending.length === 0 || ending.some(({ rest }) => rest.some((other) => !most.has(other))))
      return;
    most.set(node, Math.max(...ending.map((way) => total(way.most, way.rest, most))));
    for (const user of users(node)) add(user);
  });
  return new Map([...least].map(([node, cycles]) => [node, { least: cycles, most: most.get(node) ?? unbounded }]));
}

function costOf({ operation, patch }: Node, taken: boolean): Cycles {
  const cycles = taken ? operation.cyclesTaken : operation.cycles;
  const shortestInstruction = 4;
  return patch === 'certain' ? { least: shortestInstruction, most: unbounded } : { least: cycles, most: cycles };
}

/** From each instruction to its routine's return. Paths that end the program do not count. */
export function routineCycles({ nodes, discipline }: Flow): Map<Node, Cycles> {
  return solve(nodes, (node) => {
    const { next, jump, callee, operation } = node;
    const via = (taken: boolean, ...places: (Place | undefined)[]): Way[] => {
      if (places.some((place) => place === undefined || place === 'exit')) return [];
      const { least, most } = costOf(node, taken);
      const rest = places.filter(isNode);
      return [{ least, most: rest.length < places.length ? unbounded : most, rest }];
    };
    const onward = !callee || isConditional(operation) ? via(false, next) : [];
    // A callee may drop its return address, and then the rest of this routine is not run.
    if (isNode(callee) && discipline.escapes(callee)) return [...onward, ...via(true, callee, 'unknown')];
    if (callee) return [...onward, ...via(true, callee, next)];
    if (operation.form.transfer === 'halt') return via(true);
    if (operation.form.transfer !== 'return') return [...onward, ...via(true, jump)];
    return [...onward, ...(discipline.strays(node) ? via(true, 'unknown') : via(true))];
  });
}

export interface Loop {
  readonly head: Node;
  /** The last jump back to the head. */
  readonly latch: Node;
  /** From the head round to it again. */
  readonly cycles: Cycles;
}

function loopAt(head: Node, routines: ReadonlyMap<Node, Cycles>): Loop | undefined {
  const latches = head.before.filter(({ index }) => index >= head.index);
  if (latches.length === 0) return undefined;
  // A way round through code before the head is a way round an outer loop.
  const body = new Set([head]);
  drain(latches, (node, add) => {
    if (node.index < head.index || body.has(node) || body.size > i8080Limits.loopInstructions) return;
    body.add(node);
    for (const previous of node.before) add(previous);
  });
  if (body.size > i8080Limits.loopInstructions) return undefined;

  const solved = solve(
    [...body].sort((a, b) => a.index - b.index),
    (node) =>
      [...new Set(successors(node))].flatMap((to): Way[] => {
        if (!body.has(to)) return [];
        const rest = to === head ? [] : [to];
        const { callee, operation } = node;
        const plain = { ...costOf(node, false), rest };
        if (!callee) return [plain];
        const inner = isNode(callee)
          ? routines.get(callee)
          : callee === 'exit'
            ? undefined
            : { least: 0, most: unbounded };
        const { least, most } = costOf(node, true);
        const called = inner ? [{ least: least + inner.least, most: most + inner.most, rest }] : [];
        return isConditional(operation) ? [plain, ...called] : called;
      }),
  );
  const cycles = solved.get(head);
  return cycles && { head, latch: latches[latches.length - 1], cycles };
}

export function findLoops({ nodes }: Flow, routines: ReadonlyMap<Node, Cycles>): Loop[] {
  return nodes.flatMap((node) => loopAt(node, routines) ?? []);
}
