import { drain, isNode, type Node } from './graph';

/** Words pushed since the routine was called. */
type Depth = number | 'unknown';

/** Whether returns go back to their callers. 8080 programs often push an address and return to it, or drop one. */
export interface Discipline {
  /** The return may go anywhere. */
  strays(node: Node): boolean;
  /** From here the routine may leave by some way other than a plain return. */
  escapes(node: Node): boolean;
}

function depthAfter({ operation, patch }: Node, depth: Depth): Depth {
  if (depth === 'unknown' || patch === 'certain') return 'unknown';
  switch (operation.form.mnemonic) {
    case 'PUSH':
      return depth + 1;
    case 'POP':
      return depth > 0 ? depth - 1 : 'unknown';
    case 'XTHL':
      return depth > 0 ? depth : 'unknown';
    case 'SPHL':
      return 'unknown';
    default:
      // DAD SP leaves the pointer alone, but puts the return address within reach.
      return operation.fields[0] === 'SP' ? 'unknown' : depth;
  }
}

export function disciplineOf(nodes: readonly Node[]): Discipline {
  const depths: (Depth | undefined)[] = nodes.map(({ callers }) => (callers.length > 0 ? 0 : undefined));
  const escaping = new Uint8Array(nodes.length);
  const strays = (node: Node): boolean => node.returns && (depths[node.index] ?? 0) !== 0;

  drain(nodes.toReversed(), (node, add) => {
    const { index, next, jump, callee } = node;
    const calleeEscapes = isNode(callee) && escaping[callee.index] === 1;
    const leaves = next === 'unknown' || jump === 'unknown' || node.patch === 'certain' || strays(node);
    if (!escaping[index] && (leaves || calleeEscapes || [next, jump].some((to) => isNode(to) && escaping[to.index]))) {
      escaping[index] = 1;
      for (const other of [...node.before, ...node.callers]) add(other);
    }
    const depth = depths[index];
    if (depth === undefined) return;
    const after = calleeEscapes ? 'unknown' : depthAfter(node, depth);
    for (const to of [next, jump]) {
      if (!isNode(to) || depths[to.index] === after || depths[to.index] === 'unknown') continue;
      depths[to.index] = depths[to.index] === undefined ? after : 'unknown';
      add(to);
    }
  });
  return { strays, escapes: ({ index }) => escaping[index] === 1 };
}
