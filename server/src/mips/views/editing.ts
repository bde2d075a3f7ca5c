import type { Completion, SignatureHelp, SourceSymbol } from '../../core/analysis';
import { type Message, msg } from '../../core/message';
import type { Position, Span } from '../../core/source';
import { formsOf, mnemonics } from '../isa';
import type { Loop } from '../pipeline/loops';
import { F0, registerName } from '../registers';
import { splitLine } from '../syntax/lines';
import { parameterNames } from '../syntax/operands';
import { directives } from '../syntax/parse';
import type { Program } from '../syntax/program';
import { type Model, straightCycles } from '../timing';

export function symbolsOf({ labels }: Program, loops: readonly Loop[]): SourceSymbol[] {
  const extents = new Map(loops.map(({ label, span }) => [label, span]));
  return labels.map(({ name, section, span, references }) => {
    if (section === 'code') return { name, kind: 'label', definitions: [span], references, extent: extents.get(name) };
    return {
      name,
      kind: section === 'constant' ? 'constant' : 'variable',
      definitions: section === 'external' ? [] : [span],
      references,
    };
  });
}

/** The statement up to the cursor, and which operand the cursor is in: -1 for the mnemonic. Undefined in a comment. */
function typedAt(
  { source }: Program,
  { line, column }: Position,
): { word: string; operand: number; text: string } | undefined {
  const before = (source.lines[line] ?? '').slice(0, column);
  const { head, operands, end } = splitLine(before, source.uri, line);
  if (end < before.length && !before.endsWith('#')) return undefined;
  const operand = !head || head.span.endColumn === column ? -1 : Math.max(0, operands.length - 1);
  return { word: head?.text ?? '', operand, text: operands.at(-1)?.text ?? '' };
}

export function completionsAt(program: Program, at: Position): Completion[] {
  const typed = typedAt(program, at);
  if (!typed) return [];
  const { word, operand, text } = typed;
  const sample = /[a-z]/i.test(word) ? word : (program.instructions[0]?.mnemonic ?? 'NOP');
  const cased = (name: string): string => (sample === sample.toLowerCase() ? name.toLowerCase() : name);
  if (operand < 0) {
    // A mnemonic may hold dots, at which an editor's own idea of a word stops.
    const span: Span = {
      uri: program.source.uri,
      ...at,
      column: at.column - word.length,
      endLine: at.line,
      endColumn: at.column,
    };
    return [
      ...mnemonics.map(
        (name): Completion => ({ label: cased(name), kind: 'instruction', detail: formsOf(name)[0].summary, span }),
      ),
      ...directives.map((label): Completion => ({ label, kind: 'keyword', span })),
    ];
  }
  const roles = text.includes('(')
    ? 's'
    : formsOf(word)
        .map((form) => form.roles[operand] ?? '')
        .join('');
  const bank = (first: number): Completion[] =>
    Array.from({ length: 32 }, (_, number) => ({ label: cased(registerName(first + number)), kind: 'register' }));
  const labels = program.labels.filter(({ section }) => (section === 'code' ? /l/ : /[mi]|^$/).test(roles));
  return [
    ...(/[dsx]/.test(roles) ? bank(0) : []),
    ...(/[DS]/.test(roles) ? bank(F0) : []),
    ...labels.map(({ name }): Completion => ({ label: name, kind: 'symbol' })),
  ];
}

export function signatureAt(program: Program, at: Position): SignatureHelp | undefined {
  const typed = typedAt(program, at);
  const forms = formsOf(typed?.word ?? '').filter(({ roles }) => roles.length > 0);
  if (!typed || typed.operand < 0 || forms.length === 0) return undefined;
  const written = program.instructions.find(({ span }) => span.line === at.line && !span.expandedFrom)?.form;
  const fitting =
    written && forms.includes(written)
      ? forms.indexOf(written)
      : forms.findIndex(({ roles }) => roles.length > typed.operand);
  return {
    signatures: forms.map((form) => ({ name: typed.word, parameters: parameterNames(form), note: form.summary })),
    activeSignature: Math.max(0, fitting),
    activeParameter: typed.operand,
  };
}

export function selectionCycles({ instructions }: Program, selection: Span, { latency }: Model): Message | undefined {
  const lastLine =
    selection.endColumn === 0 && selection.endLine > selection.line ? selection.endLine - 1 : selection.endLine;
  const chosen = instructions.filter(
    ({ span }) => !span.expandedFrom && span.line >= selection.line && span.line <= lastLine,
  );
  if (chosen.length === 0 || chosen.some(({ unknown }) => unknown)) return undefined;
  const cycles = straightCycles(chosen, latency);
  return msg('{cycles} {cycles|cycle|cycles}, {stalls} {stalls|stall|stalls}', {
    cycles,
    stalls: cycles - chosen.length,
  });
}
