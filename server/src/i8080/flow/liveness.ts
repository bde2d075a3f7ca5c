import type { Program } from '../asm/program';
import { allFlags } from '../cpu/flags';
import { isConditional } from '../isa/opcodes';
import { buildGraph, drain, isNode, type Node, type Place, successors } from './graph';
import { type Discipline, disciplineOf } from './stack';

/**
 * Which flags may yet be read, at each instruction. A routine is summed up apart from its callers, so a flag that
 * passes through one call is not taken to reach what follows another.
 */
export class Flow {
  readonly nodes: readonly Node[];
  readonly discipline: Discipline;
  /** Of the flags standing before an instruction: those read before its routine returns, and those that last until then. */
  private readonly used: Uint8Array;
  private readonly passed: Uint8Array;
  /** The flags that are read after its routine returns. */
  private readonly awaited: Uint8Array;

  constructor(program: Program) {
    this.nodes = buildGraph(program);
    this.discipline = disciplineOf(this.nodes);
    this.used = new Uint8Array(this.nodes.length);
    this.passed = new Uint8Array(this.nodes.length);
    this.awaited = Uint8Array.from(this.nodes, ({ open }) => (open ? allFlags : 0));
    drain(this.nodes, (node, add) => this.sumUp(node, add));
    drain(this.nodes.toReversed(), (node, add) => this.spreadAwaited(node, add));
  }

  /** Of the flags that an instruction sets, those that may be read. */
  live({ next, operation }: Node): number {
    return operation.sets & this.liveAt(next);
  }

  /** The flags that may come back unchanged from a call. The BDOS promises nothing, so it may leave them all. */
  passes(place: Place | undefined): number {
    return isNode(place) ? this.passed[place.index] : place === 'system' ? allFlags : 0;
  }

  private uses(place: Place | undefined): number {
    return isNode(place) ? this.used[place.index] : place === 'unknown' ? allFlags : 0;
  }

  private liveAt(place: Place | undefined): number {
    return this.uses(place) | (isNode(place) ? this.passed[place.index] & this.awaited[place.index] : 0);
  }

  private sumUp(node: Node, add: (node: Node) => void): void {
    const { index, operation, next, jump, callee } = node;
    const reachNext = callee && !isConditional(operation) ? this.passes(callee) : allFlags;
    let used = this.uses(callee) | this.uses(jump) | (reachNext & this.uses(next));
    let passed = this.passes(jump) | (reachNext & this.passes(next));
    if (this.discipline.strays(node)) used = allFlags;
    if (node.returns) passed = allFlags;
    used = node.patch ? allFlags : operation.reads | (used & ~operation.sets);
    passed &= ~operation.sets;
    if (used === this.used[index] && passed === this.passed[index]) return;
    this.used[index] = used;
    this.passed[index] = passed;
    for (const other of [...node.before, ...node.callers]) add(other);
  }

  private spreadAwaited(node: Node, add: (node: Node) => void): void {
    const grow = (to: Node, flags: number): void => {
      if ((flags & ~this.awaited[to.index]) === 0) return;
      this.awaited[to.index] |= flags;
      add(to);
      // A call's own routine awaits what is live after the call.
      for (const call of to.before) if (call.callee) add(call);
    };
    for (const successor of successors(node)) grow(successor, this.awaited[node.index]);
    if (isNode(node.callee)) grow(node.callee, this.liveAt(node.next));
  }
}
