import type { Effect } from '../isa/fpu';
import type { Instruction, Label, Program } from '../syntax/program';
import { type Callee, calleeOf } from './library';
import { after, type Tags } from './tags';

export interface Edge {
  readonly to: number;
  /** What comes before may never return, and then the label that follows belongs to other code. */
  readonly doubtful?: boolean;
  /** Taken when FPTAN or FSINCOS found its operand out of range, and so pushed nothing. */
  readonly outOfRange?: boolean;
}

export const along = ({ outOfRange }: Edge, tags: Tags): Tags => (outOfRange ? after(tags, { pops: 1 }) : tags);

export interface Node {
  readonly instruction: Instruction;
  readonly edges: readonly Edge[];
  /** The entry of the routine of this file that it calls. */
  readonly calls?: number;
  /** What it calls or jumps to elsewhere. */
  readonly callee?: Callee;
  /** Its own, or that of the library routine that it calls. */
  readonly effect?: Effect;
  /** Control may go on in code that is not followed. */
  readonly escapes: boolean;
}

export const isDeclared = (label: Label): boolean => !label.data && (label.exported || label.procedure) === true;

/** How far after FPTAN the branch on its C2 may stand. */
const statusReach = 8;

/** Whether a branch tests the status that FPTAN or FSINCOS left. */
function testsRange(instructions: readonly Instruction[], branch: number): boolean {
  let stored = false;
  for (let at = branch - 1; at >= Math.max(0, branch - statusReach); at--) {
    const { kind, mnemonic = '' } = instructions[at];
    if (mnemonic === 'fptan' || mnemonic === 'fsincos') return stored;
    if (/^fn?stsw$/.test(mnemonic)) stored = true;
    else if (kind !== 'plain' && !/^f?wait$/.test(mnemonic)) return false;
  }
  return false;
}

/** How far before a return the push of its address may stand. */
const pushReach = 40;

/** A return that follows a push, with nothing popped since, is an indirect jump. */
function returnsToPushed(instructions: readonly Instruction[], at: number): boolean {
  const last = instructions
    .slice(Math.max(0, at - pushReach), at)
    .findLast(
      ({ kind, text }) => !['plain', 'fpu', 'branch'].includes(kind) || /^(?:push|pop|leave)|\b[er]?sp\b/i.test(text),
    );
  return /^push[wlq]? (?!%?[er]?bp$|\$?-?\d+$)/i.test(last?.text ?? '');
}

/** C2 is tested by a mask, by BT, or as PF after SAHF. These branches are taken when it is set. */
const onSetBit = /^j(?:n[ez]|pe?|[bc])$/;

export function graphOf({ instructions, dialect }: Program): Node[] {
  // `call 1f` before `1:` only fetches the address.
  const calledBy = ({ kind, targets }: Instruction, at: number): number | undefined =>
    kind === 'call' && targets[0] !== at + 1 ? targets[0] : undefined;
  const called = new Set(instructions.map(calledBy));

  return instructions.map((written, at): Node => {
    const instruction: Instruction =
      written.kind === 'return' && returnsToPushed(instructions, at) ? { ...written, kind: 'jump' } : written;
    const { kind, targets, mnemonic = '' } = instruction;
    const next: Instruction | undefined = instructions[at + 1];
    const moves = kind === 'jump' || kind === 'branch';
    const leaves = (moves || kind === 'call') && targets.length === 0;
    const callee = leaves || kind === 'hidden' ? calleeOf(instruction, dialect) : undefined;
    const ranged = kind === 'branch' && testsRange(instructions, at);
    const edges: Edge[] = moves ? targets.map((to) => ({ to, outOfRange: ranged && onSetBit.test(mnemonic) })) : [];
    const exits = callee?.kind === 'exits';
    let escapes = kind === 'end' || (moves && leaves && !exits);

    if (!['jump', 'return', 'stop', 'end'].includes(kind) && (kind === 'branch' || !exits)) {
      const returns = callee?.kind === 'effect' || (callee?.kind === 'c' && callee.results !== undefined);
      const mayEnd = kind === 'trap' || (callee !== undefined && kind !== 'branch' && !returns);
      if (!next || (mayEnd && (called.has(at + 1) || next.labels.some(isDeclared)))) escapes = true;
      else
        edges.push({
          to: at + 1,
          doubtful: mayEnd && next.labels.length > 0,
          outOfRange: ranged && !onSetBit.test(mnemonic),
        });
    }
    const effect = callee?.kind === 'effect' && !moves ? callee.effect : instruction.effect;
    return { instruction, edges, effect, calls: calledBy(instruction, at), callee, escapes };
  });
}

/** The code that an entry leads to, without what it calls. */
export interface Region {
  /** In reverse postorder, so that only a loop's edge leads to an earlier place. */
  readonly order: readonly number[];
  /** By place in the order, and leading to such places. */
  readonly edges: readonly (readonly Edge[])[];
}

/** A doubtful edge is followed only where nothing else leads to its label. */
function trustedEdges(nodes: readonly Node[], entry: number): Map<number, Edge[]> {
  const trusted = new Map<number, Edge[]>();
  const doubtful: [from: number, edge: Edge][] = [];
  const explore = (start: number): void => {
    for (const pending = [start]; pending.length > 0; ) {
      const at = pending.pop() as number;
      if (trusted.has(at)) continue;
      const sure = nodes[at].edges.filter((edge) => !edge.doubtful);
      trusted.set(at, sure);
      for (const edge of nodes[at].edges) {
        if (edge.doubtful) doubtful.push([at, edge]);
        else pending.push(edge.to);
      }
    }
  };
  explore(entry);
  for (const [from, edge] of doubtful) {
    if (trusted.has(edge.to)) continue;
    trusted.get(from)?.push(edge);
    explore(edge.to);
  }
  return trusted;
}

export function regionOf(nodes: readonly Node[], entry: number): Region {
  const trusted = trustedEdges(nodes, entry);
  const edgesOf = (at: number): Edge[] => trusted.get(at) ?? [];
  const order: number[] = [];
  const seen = new Set([entry]);
  for (const path = [{ at: entry, tried: 0 }]; path.length > 0; ) {
    const top = path[path.length - 1];
    const to = edgesOf(top.at)[top.tried++]?.to;
    if (to === undefined) {
      order.push(top.at);
      path.pop();
    } else if (!seen.has(to)) {
      seen.add(to);
      path.push({ at: to, tried: 0 });
    }
  }
  order.reverse();
  const places = new Map(order.map((at, place) => [at, place]));
  return { order, edges: order.map((at) => edgesOf(at).map((edge) => ({ ...edge, to: places.get(edge.to) ?? 0 }))) };
}
