import type { Cpu } from '../../core/options';
import type { Random } from '../../core/random';
import { instruction } from '../linear/instructions';
import { type Body, freely, type Node, type Shape, shapeOf } from './body';
import { type Edge, floatingRead } from './dependences';

/* Moves that the scheduler adds: to reach the other side, or to outlive the next iteration's value. */

const moves = new Map<Cpu, Shape>();

export function moveShape(cpu: Cpu): Shape {
  const shape = moves.get(cpu) ?? shapeOf(instruction('MV', 'from', 'to'), cpu, { pinsBind: false, withZero: false });
  moves.set(cpu, shape);
  return shape;
}

/** The last node before `reader` that writes a web, or -1. */
export function lastWriter({ nodes }: Body, web: number, reader: number): number {
  return nodes.findLastIndex((node, at) => at < reader && node.writes.includes(web));
}

export function isInvariant({ nodes }: Body, web: number): boolean {
  return !nodes.some((node) => node.writes.includes(web));
}

/** New webs like the given ones, paired as those are. */
export function twinWebs({ webs }: Body, originals: readonly number[]): number[] {
  const twins = originals.map((_, at) => webs.length + at);
  for (const original of originals) {
    const { variable, partner, side } = webs[original];
    const other = twins[originals.indexOf(partner?.web ?? -1)];
    webs.push({ variable, side, partner: partner && other !== undefined ? { ...partner, web: other } : undefined });
  }
  return twins;
}

/** Copies the words of an operand, as `reader` sees them. Gives the moves, each of which writes a new web. */
export function insertCopy(body: Body, reader: Node, originals: readonly number[]): Node[] {
  const twins = twinWebs(body, originals);
  return originals.map((web, word) => {
    const writer = lastWriter(body, web, body.nodes.indexOf(reader));
    const { variable, side } = body.webs[web];
    const source = (body.nodes[writer] ?? reader).step.source;
    const copy: Node = {
      step: { instruction: instruction('MV', variable, variable), source, role: 'copy', added: true },
      shape: moveShape(body.problem.cpu),
      reads: [web],
      writes: [twins[word]],
      ahead: freely,
      delay: 0,
      side,
    };
    body.nodes.splice(writer + 1, 0, copy);
    return copy;
  });
}

/** The reads that must move together with one: both words of a pair. */
function operandOf(node: Node, index: number): readonly number[] {
  return node.shape.operands.find((words) => words.includes(index)) ?? [index];
}

/** Whether a read could as well be of a copy. */
export function canRedirect(body: Body, node: Node, index: number): boolean {
  const { operation } = node.shape.choices[0];
  const updated = operation.operands.some(
    (operand, at) =>
      (operand.kind === 'address' && operand.update && operand.base === node.shape.reads[index]) ||
      (operation.form.operands[at].reads &&
        operation.form.operands[at].writes &&
        node.writes.includes(node.reads[index])),
  );
  const circular = body.problem.aliasing.circular.includes(body.webs[node.reads[index]].variable);
  return !updated && !circular && index !== floatingRead(node);
}

/** Lets a late reader take the value from a copy, one that exists if it can. */
function splitReader(body: Body, reader: Node, index: number, slow: boolean): void {
  const words = operandOf(reader, index);
  const at = body.nodes.indexOf(reader);
  const existing = words.map((word) => {
    const web = reader.reads[word];
    const since = lastWriter(body, web, at);
    return body.nodes.find(
      (node, place) =>
        place > since &&
        place < at &&
        node.shape === moveShape(body.problem.cpu) &&
        node.reads[0] === web &&
        node.side === body.webs[web].side,
    );
  });
  const paired =
    words.length === 1 || (existing[0] && body.webs[existing[0].writes[0]].partner?.web === existing[1]?.writes[0]);
  let copies = existing.filter((copy) => copy !== undefined);
  if (copies.length < words.length || !paired) {
    copies = insertCopy(
      body,
      reader,
      words.map((word) => reader.reads[word]),
    );
    for (const copy of slow ? copies : []) copy.delay = Math.max(...copy.shape.choices.map((choice) => choice.delay));
  }
  words.forEach((word, place) => {
    reader.reads[word] = copies[place].writes[0];
  });
}

/** Moves a web's later writes, and all that follows them, to a new register. */
function splitTail(body: Body, web: number, writer: Node): void {
  const [copy] = insertCopy(body, writer, [web]);
  const [twin] = copy.writes;
  body.webs[twin].result = body.webs[web].result;
  body.webs[web].result = undefined;
  for (const node of body.nodes.slice(body.nodes.indexOf(writer))) {
    node.reads = node.reads.map((each) => (each === web ? twin : each));
    node.writes = node.writes.map((each) => (each === web ? twin : each));
  }
}

/**
 * Breaks a circuit that exists only because a value lives longer than the interval. False if no copy can.
 * `slowShare` is the chance that a new copy is MVD, which hides the value for three cycles more.
 */
export function breakCircuit(body: Body, circuit: readonly Edge[], random: Random, slowShare: number): boolean {
  const { nodes, webs } = body;
  const remedies: (() => void)[] = [];
  circuit.forEach((edge, place) => {
    const { web } = edge;
    if (web === undefined || !edge.reuse) return;
    const node = nodes[edge.from];
    const before = circuit.at(place - 1);
    const index = node.reads.indexOf(web);
    const waitsForIt = before?.kind === 'flow' && before.web === web;
    if (edge.kind === 'anti' && !waitsForIt && canRedirect(body, node, index)) {
      remedies.push(() => splitReader(body, node, index, random.fraction() < slowShare));
    } else if (edge.distance > 0 && !webs[web].entry && !webs[web].partner && !webs[web].home) {
      const later = nodes.filter((each, at) => at > edge.to && at <= edge.from && each.writes.includes(web));
      for (const writer of later) remedies.push(() => splitTail(body, web, writer));
    }
  });
  if (remedies.length > 0) random.pick(remedies)();
  return remedies.length > 0;
}
