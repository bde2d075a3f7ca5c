import { lineSpan, origin, type Source, type Span } from '../../core/source';
import type { Item } from '../../core/view';
import type { Node } from '../flow/graph';
import type { Flow } from '../flow/liveness';

/** An instruction as the document has it. In a macro's body it stands for one in each expansion. */
export interface Written {
  readonly span: Span;
  readonly nodes: Node[];
}

/** By line. */
export function writtenInstructions({ uri }: Source, { nodes }: Flow): Map<number, Written[]> {
  const lines = new Map<number, Written[]>();
  for (const node of nodes) {
    const { span } = node.instruction;
    if (span.uri !== uri) continue;
    const onLine = lines.get(span.line) ?? [];
    const same = onLine.find((written) => written.span.column === span.column);
    if (same) same.nodes.push(node);
    else onLine.push({ span: lineSpan(uri, span.line, span.column, span.endColumn), nodes: [node] });
    lines.set(span.line, onLine);
  }
  return lines;
}

export const union = (nodes: readonly Node[], flagsOf: (node: Node) => number): number =>
  nodes.reduce((flags, node) => flags | flagsOf(node), 0);

export const lineNumberOf = ({ instruction }: Node): number => origin(instruction.span).line + 1;

export const codeItem = ({ instruction }: Node): Item => ({
  text: instruction.text,
  code: true,
  span: origin(instruction.span),
});
