import type { Instruction, Program } from '../asm/program';
import { bdosVector, warmBoot } from '../cpm/layout';
import { isConditional, type Operation } from '../isa/opcodes';

/** Where control may go: an instruction, somewhere unknown, CP/M's BDOS, or back to CP/M for good. */
export type Place = Node | 'unknown' | 'system' | 'exit';

export interface Node {
  readonly index: number;
  readonly instruction: Instruction;
  readonly operation: Operation;
  /** After it, or after its call has returned. */
  next?: Place;
  jump?: Place;
  callee?: Place;
  /** A return, or a jump to the BDOS, which ends in one. */
  returns: boolean;
  /** Within a routine: the instructions whose `next` or `jump` this is. */
  readonly before: Node[];
  readonly callers: Node[];
  /** Code that cannot be seen may come here. */
  open: boolean;
  /** The program stores into its opcode, or points at it and so may. */
  patch?: 'certain' | 'possible';
}

export const isNode = (place: Place | undefined): place is Node => typeof place === 'object';

/** Within a routine. */
export const successors = ({ next, jump }: Node): Node[] => [next, jump].filter(isNode);

/** Visits each item, and each that `visit` adds, until none is left. */
export function drain<T>(start: Iterable<T>, visit: (item: T, add: (item: T) => void) => void): void {
  const waiting = [...start];
  const add = (item: T): void => void waiting.push(item);
  for (let item = waiting.pop(); item !== undefined; item = waiting.pop()) visit(item, add);
}

/** The bytes that STA and SHLD write, and those that LXI points at. */
function writtenBytes(instructions: readonly Instruction[]): Map<number, NonNullable<Node['patch']>> {
  const written = new Map<number, NonNullable<Node['patch']>>();
  for (const { operation, value, symbolic } of instructions) {
    const { mnemonic } = operation.form;
    if (value === undefined) continue;
    if (mnemonic === 'STA' || mnemonic === 'SHLD') written.set(value, 'certain');
    if (mnemonic === 'SHLD') written.set(value + 1, 'certain');
    if (mnemonic === 'LXI' && symbolic && operation.fields[0] !== 'SP' && !written.has(value))
      written.set(value, 'possible');
  }
  return written;
}

export function buildGraph({ instructions, exposed, entry, origin, partial }: Program): Node[] {
  const written = writtenBytes(instructions);
  const nodes = instructions.map(
    (instruction, index): Node => ({
      index,
      instruction,
      operation: instruction.operation,
      returns: false,
      before: [],
      callers: [],
      open: partial || index === 0 || instruction.address === entry || exposed.has(instruction.address),
      patch: written.get(instruction.address),
    }),
  );

  // Overlays share addresses, and which is in memory cannot be known.
  const byAddress = new Map<number, Node | 'unknown'>();
  for (const node of nodes) {
    const other = byAddress.get(node.instruction.address);
    if (isNode(other)) other.open = true;
    if (other) node.open = true;
    byAddress.set(node.instruction.address, other ? 'unknown' : node);
  }
  const ordered = nodes.toSorted((a, b) => a.instruction.address - b.instruction.address);

  /** Bytes that are run but are not instructions, as in `DB 21H` to skip two, lead on to the code after them. */
  const strayInto = (address: number): void => {
    let [low, high] = [0, ordered.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ordered[middle].instruction.address < address) low = middle + 1;
      else high = middle;
    }
    if (low === ordered.length || address < origin) return;
    const first = ordered[low].instruction.address;
    for (const node of ordered.slice(low, low + 3)) node.open ||= node.instruction.address <= first + 2;
  };

  const isVector = (address: number): boolean =>
    origin > bdosVector + 2 && [0, 1, 2].every((offset) => written.get(address + offset) !== 'certain');

  const placeAt = (address: number | undefined): Place => {
    if (address === undefined) return 'unknown';
    const place = byAddress.get(address);
    if (place) return place;
    if (address === warmBoot && isVector(address)) return 'exit';
    if (address === bdosVector && isVector(address)) return 'system';
    strayInto(address);
    return 'unknown';
  };

  for (const node of nodes) {
    const { operation, instruction } = node;
    const { address, value } = instruction;
    const { transfer, mnemonic } = operation.form;
    const destination = (): Place => {
      if (mnemonic === 'RST') return placeAt(operation.opcode & 0x38);
      const place = placeAt(value);
      if (!written.has(address + 1) && !written.has(address + 2)) return place;
      if (isNode(place)) place.open = true;
      return 'unknown';
    };
    if (transfer === 'call') node.callee = destination();
    else if (transfer === 'jump') node.jump = destination();
    else if (transfer === 'indirect' || transfer === 'halt') node.jump = 'unknown';
    node.returns = transfer === 'return' || node.jump === 'system';

    const goesOn =
      !transfer || isConditional(operation) || node.patch === 'certain' || (node.callee && node.callee !== 'exit');
    if (goesOn) {
      const following = nodes[node.index + 1];
      const after = address + operation.size;
      node.next = following?.instruction.address === after ? following : placeAt(after);
    }
    for (const successor of successors(node)) successor.before.push(node);
    if (isNode(node.callee)) node.callee.callers.push(node);
  }
  openUnreached(nodes);
  return nodes;
}

/** Code that nothing is seen to reach is reached somehow: through a table of jumps, an interrupt or another module. */
function openUnreached(nodes: readonly Node[]): void {
  const reached = new Uint8Array(nodes.length);
  const reach = (start: Node): void =>
    drain([start], (node, add) => {
      if (reached[node.index]) return;
      reached[node.index] = 1;
      for (const place of [node.next, node.jump, node.callee]) if (isNode(place)) add(place);
    });
  for (const node of nodes) node.open ||= node.before.length + node.callers.length === 0;
  for (const node of nodes) if (node.open) reach(node);
  for (const node of nodes) {
    node.open ||= !reached[node.index];
    reach(node);
  }
}
