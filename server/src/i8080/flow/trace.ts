import { isConditional } from '../isa/opcodes';
import { drain, isNode, type Node, type Place, successors } from './graph';
import type { Flow } from './liveness';

/** The other ends of a flag's value. */
export interface Trace {
  readonly found: Node[];
  /** Instructions at which the value leaves for, or comes from, code that cannot be seen. */
  readonly lost: Node[];
}

/** Inside a routine that the search entered from a call, the way out leads only back to that call. */
interface Step {
  readonly node: Node;
  readonly nested: boolean;
}

/** Takes each step that `seen` does not hold yet. */
function search(start: Step, seen: Set<number>, visit: (step: Step, add: (step: Step) => void) => void): void {
  drain([start], (step, add) => {
    const key = 2 * step.node.index + Number(step.nested);
    if (seen.has(key)) return;
    seen.add(key);
    visit(step, add);
  });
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
  const [found, lost, walked, seen] = [new Set<Node>(), new Set<Node>(), new Set<Node>(), new Set<number>()];
  let lastReturn = setter;
  const visit = ({ node, nested }: Step, add: (step: Step) => void): void => {
    const { operation, callee } = node;
    const go = (place: Place | undefined, inside: boolean): void => {
      if (place === 'unknown') lost.add(node);
      if (isNode(place)) add({ node: place, nested: inside });
    };
    if (node.patch) lost.add(node);
    if (operation.reads & flag) found.add(node);
    if (operation.sets & flag) return;
    go(callee, true);
    go(node.jump, nested);
    if (!callee || isConditional(operation) || flow.passes(callee) & flag) go(node.next, nested);
    if (flow.discipline.strays(node)) lost.add(node);
    if (node.returns && !nested) lastReturn = node;
  };
  // From the setter on, and then from each call that the value comes back to.
  drain([setter], (start, add) => {
    const { next } = start;
    if (next === 'unknown') lost.add(start);
    if (!isNode(next)) return;
    search({ node: next, nested: false }, seen, visit);
    if (!(flow.passes(next) & flag)) return;
    walk(
      next,
      walked,
      ({ before }) => before,
      ({ open, callers }) => {
        if (open) lost.add(lastReturn);
        for (const caller of callers) add(caller);
      },
    );
  });
  return { found: inOrder(found), lost: inOrder(lost) };
}

export interface Origins extends Trace {
  /** The value may be one that the same instruction has already seen. */
  readonly circles: boolean;
  /** False if the search was cut short. */
  readonly complete: boolean;
}

/** Who may have set the flag that stands before an instruction. */
export function settersOf(flow: Flow, reader: Node, flag: number, mostSteps = Number.POSITIVE_INFINITY): Origins {
  const [found, lost, walked, seen] = [new Set<Node>(), new Set<Node>(), new Set<Node>(), new Set<number>()];
  let circles = false;
  const fits = (): boolean => walked.size + seen.size <= mostSteps;
  const visit = ({ node, nested }: Step, add: (step: Step) => void): void => {
    if (!fits()) return;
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
  search({ node: reader, nested: false }, seen, visit);
  return { found: inOrder(found), lost: inOrder(lost), circles, complete: fits() };
}
