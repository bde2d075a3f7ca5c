import { isConditional } from '../isa/opcodes';
import { drain, isNode, type Node, type Place, successors } from './graph';
import type { Flow } from './liveness';

/** The other ends of a flag's value. */
export interface Trace {
  readonly found: Node[];
  /** Instructions at which the value leaves for, or comes from, code that cannot be seen. */
  readonly lost: Node[];
}

/** Inside a routine that the search entered by its call, a return leads only back to that call. */
interface Step {
  readonly node: Node;
  readonly nested: boolean;
}

/** Takes each step once. Says whether it got to the end within `most` steps. */
function search(
  start: Step,
  visit: (step: Step, add: (step: Step) => void) => void,
  most = Number.POSITIVE_INFINITY,
): boolean {
  const seen = new Set<number>();
  drain([start], (step, add) => {
    const key = 2 * step.node.index + Number(step.nested);
    if (seen.has(key) || seen.size > most) return;
    seen.add(key);
    visit(step, add);
  });
  return seen.size <= most;
}

/** Visits the instructions that `neighbours` leads to, short of those that `seen` already holds. */
function walk(
  start: Node,
  seen: Set<Node>,
  neighbours: (node: Node) => readonly Node[],
  visit: (node: Node) => void,
): void {
  drain([start], (node, add) => {
    if (seen.has(node)) return;
    seen.add(node);
    visit(node);
    for (const neighbour of neighbours(node)) add(neighbour);
  });
}

const inOrder = (nodes: Set<Node>): Node[] => [...nodes].sort((a, b) => a.index - b.index);

/** Who may read the value that an instruction gives a flag. */
export function readersOf(flow: Flow, setter: Node, flag: number): Trace {
  const [found, lost, walked] = [new Set<Node>(), new Set<Node>(), new Set<Node>()];
  if (setter.next === 'unknown') lost.add(setter);
  if (isNode(setter.next)) {
    search({ node: setter.next, nested: false }, ({ node, nested }, add) => {
      const { operation, callee } = node;
      const go = (place: Place | undefined, inside: boolean, from = node): void => {
        if (place === 'unknown') lost.add(from);
        if (isNode(place)) add({ node: place, nested: inside });
      };
      if (node.patch) lost.add(node);
      if (operation.reads & flag) found.add(node);
      if (operation.sets & flag) return;
      go(callee, true);
      go(node.jump, nested);
      if (!callee || isConditional(operation) || flow.passes(callee) & flag) go(node.next, nested);
      if (flow.discipline.strays(node)) lost.add(node);
      if (!node.returns || nested) return;
      walk(
        node,
        walked,
        ({ before }) => before,
        ({ open, callers }) => {
          if (open) lost.add(node);
          for (const caller of callers) go(caller.next, false, caller);
        },
      );
    });
  }
  return { found: inOrder(found), lost: inOrder(lost) };
}

export interface Origins extends Trace {
  /** The value may be one that the same instruction has already seen. */
  readonly circles: boolean;
  /** False if the search was cut short. */
  readonly complete: boolean;
}

/** Who may have set the flag that stands before an instruction. */
export function settersOf(flow: Flow, reader: Node, flag: number, mostSteps?: number): Origins {
  const [found, lost, walked] = [new Set<Node>(), new Set<Node>(), new Set<Node>()];
  let circles = false;
  const fits = (): boolean => walked.size <= (mostSteps ?? walked.size);
  const visit = ({ node, nested }: Step, add: (step: Step) => void): void => {
    if (!nested) {
      if (node.open) lost.add(node);
      for (const caller of node.callers) add({ node: caller, nested });
    }
    for (const previous of node.before) {
      const { operation, callee } = previous;
      if (operation.sets & flag) {
        found.add(previous);
        continue;
      }
      if (callee === 'unknown' || callee === 'system') lost.add(previous);
      if (isNode(callee)) {
        if (flow.discipline.escapes(callee)) lost.add(previous);
        walk(
          callee,
          walked,
          (inner) => (fits() ? successors(inner) : []),
          (inner) => {
            if (inner.jump === 'system') lost.add(inner);
            if (inner.operation.form.transfer === 'return') add({ node: inner, nested: true });
          },
        );
      }
      if (!callee || isConditional(operation) || (isNode(callee) && flow.passes(callee) & flag)) {
        circles ||= previous === reader && !nested;
        add({ node: previous, nested });
      }
    }
  };
  const complete = search({ node: reader, nested: false }, visit, mostSteps) && fits();
  return { found: inOrder(found), lost: inOrder(lost), circles, complete };
}
