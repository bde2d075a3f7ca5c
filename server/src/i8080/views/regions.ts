import type { Lens, LoopFigures } from '../../core/analysis';
import { type Message, msg } from '../../core/message';
import { joinSpans, origin, type Span } from '../../core/source';
import type { Definition, Program } from '../asm/program';
import type { Node } from '../flow/graph';
import type { Flow } from '../flow/liveness';
import { type Cycles, findLoops, routineCycles } from '../flow/timing';
import { hex } from '../isa/opcodes';

/** A loop or a routine of the document. */
export interface Region {
  readonly kind: 'loop' | 'procedure';
  readonly head: Node;
  readonly label?: Definition;
  readonly span: Span;
  /** Undefined for a routine that never returns. */
  readonly cycles?: Cycles;
}

export function regionsOf({ definitions }: Program, flow: Flow): Region[] {
  // Of several labels for one address, the last stands nearest the instruction.
  const labels = new Map<number | undefined, Definition>();
  for (const definition of definitions.values()) {
    if (definition.kind === 'label' && !definition.span.expandedFrom) labels.set(definition.value, definition);
  }
  const lineOf = ({ instruction }: Node): number => origin(instruction.span).line;
  const labelOf = (node: Node): Definition | undefined => {
    const label = labels.get(node.instruction.address);
    const previous = flow.nodes[node.index - 1];
    return label && label.span.line <= lineOf(node) && (!previous || label.span.line >= lineOf(previous))
      ? label
      : undefined;
  };
  const region = (kind: Region['kind'], head: Node, last: Node, cycles?: Cycles): Region => {
    const label = labelOf(head);
    const start = label?.span ?? origin(head.instruction.span);
    const end = origin(last.instruction.span);
    return {
      kind,
      head,
      label,
      cycles,
      span: end.line > start.line || end.endColumn > start.endColumn ? joinSpans(start, end) : start,
    };
  };

  const routines = routineCycles(flow);
  const heads = flow.nodes.filter(
    (node) =>
      labelOf(node) &&
      (node.callers.length > 0 || (node.open && node.before.every(({ index }) => index >= node.index))),
  );
  const procedures = heads.map((head, at) =>
    region('procedure', head, flow.nodes[(heads[at + 1]?.index ?? flow.nodes.length) - 1], routines.get(head)),
  );
  const loops = findLoops(flow, routines)
    .filter(({ head }) => labelOf(head) || !head.instruction.span.expandedFrom)
    .map(({ head, latch, cycles }) => region('loop', head, latch, cycles));
  return [...procedures, ...loops];
}

export function cyclesText({ least, most }: Cycles): Message {
  if (least === most) return msg('{cycles} cycles', { cycles: least });
  return Number.isFinite(most)
    ? msg('{least} to {most} cycles', { least, most })
    : msg('at least {least} cycles', { least });
}

function regionTitle({ kind, cycles }: Region): Message | undefined {
  if (!cycles) return undefined;
  const text = cyclesText(cycles);
  return kind === 'loop'
    ? msg('Loop: {cycles} an iteration', { cycles: text })
    : msg('Routine: {cycles}', { cycles: text });
}

/** What the lens's figure means. */
export function regionNote({ kind, cycles }: Region, trips: number): Message | undefined {
  if (!cycles) return undefined;
  const { least, most } = cycles;
  if (!Number.isFinite(most)) {
    return msg('The shortest path takes {least} cycles. Others pass a loop, or code that cannot be followed.', {
      least,
    });
  }
  if (kind === 'procedure')
    return msg('It takes {cycles} up to its return, with what it calls.', { cycles: cyclesText(cycles) });
  return msg('{trips} {trips|iteration takes|iterations take} {cycles}.', {
    trips,
    cycles: cyclesText({ least: trips * least, most: trips * most }),
  });
}

export const panelId = 'flags';

export function regionLenses(regions: readonly Region[]): Lens[] {
  return regions.flatMap((region) => {
    const title = regionTitle(region);
    return title ? { kind: region.kind, span: region.span, title, action: { kind: 'panel', id: panelId } } : [];
  });
}

export function loopFigures(
  regions: readonly Region[],
): (LoopFigures & { minCycles: number; maxCycles: number | null })[] {
  return regions.flatMap(({ kind, head, label, span, cycles }) => {
    if (kind !== 'loop' || !cycles) return [];
    const { least, most } = cycles;
    return {
      label: label?.name ?? hex(head.instruction.address),
      span,
      ii: null,
      reason: msg('The 8080 runs one instruction at a time.'),
      resourceBound: null,
      recurrenceBound: null,
      stages: null,
      optimal: false,
      serialCycles: least === most ? least : null,
      minCycles: least,
      maxCycles: Number.isFinite(most) ? most : null,
    };
  });
}
