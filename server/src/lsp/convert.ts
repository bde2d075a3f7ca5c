import * as lsp from 'vscode-languageserver';
import type { Diagnostic, Severity } from '../core/diagnostic';
import type { Edit, Position, Span } from '../core/source';
import type { Wording } from '../service/wording';

export function toPosition({ line, column }: Position): lsp.Position {
  return { line, character: column };
}

export function fromPosition({ line, character }: lsp.Position): Position {
  return { line, column: character };
}

export function toRange(span: Span): lsp.Range {
  return { start: toPosition(span), end: { line: span.endLine, character: span.endColumn } };
}

export function fromRange(uri: string, { start, end }: lsp.Range): Span {
  return { uri, ...fromPosition(start), endLine: end.line, endColumn: end.character };
}

export function toLocation(span: Span): lsp.Location {
  return { uri: span.uri, range: toRange(span) };
}

export function toTextEdit({ span, text }: Edit): lsp.TextEdit {
  return { range: toRange(span), newText: text };
}

export function toWorkspaceEdit(edits: readonly Edit[]): lsp.WorkspaceEdit {
  const changes: Record<string, lsp.TextEdit[]> = {};
  for (const edit of edits) {
    changes[edit.span.uri] ??= [];
    changes[edit.span.uri].push(toTextEdit(edit));
  }
  return { changes };
}

const severities: Record<Severity, lsp.DiagnosticSeverity> = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  info: lsp.DiagnosticSeverity.Information,
  hint: lsp.DiagnosticSeverity.Hint,
};

/** `links` gives the address of each code's entry in the docs. */
export function toDiagnostic(
  { span, severity, code, message, related }: Diagnostic,
  wording: Wording,
  links: ReadonlyMap<string, string>,
): lsp.Diagnostic {
  const href = links.get(code);
  return {
    range: toRange(span),
    severity: severities[severity],
    code,
    codeDescription: href ? { href } : undefined,
    source: 'slotwise',
    message: wording.text(message),
    relatedInformation: related?.map((note) => ({
      location: toLocation(note.span),
      message: wording.text(note.message),
    })),
  };
}
