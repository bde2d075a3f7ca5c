import * as lsp from 'vscode-languageserver';
import type { Fix } from '../core/diagnostic';
import { msg } from '../core/message';
import type { Span } from '../core/source';
import { editsOf, silencingEdit } from '../service/comments';
import { distinct, occurrences, rename, renameSpans, symbolAt } from '../service/navigation';
import { fromPosition, fromRange, toLocation, toRange, toTextEdit, toWorkspaceEdit } from './convert';
import type { Subject, Workspace } from './workspace';

/* What helps to write the code, and to move around in it. */

export const editingCapabilities: lsp.ServerCapabilities = {
  completionProvider: { triggerCharacters: ['.'] },
  signatureHelpProvider: { triggerCharacters: [',', '('], retriggerCharacters: [' '] },
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
  documentFormattingProvider: true,
  documentRangeFormattingProvider: true,
  codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
};

const completionKinds = {
  instruction: lsp.CompletionItemKind.Function,
  keyword: lsp.CompletionItemKind.Keyword,
  register: lsp.CompletionItemKind.Variable,
  unit: lsp.CompletionItemKind.Unit,
  symbol: lsp.CompletionItemKind.Reference,
};

/** These are about the whole file, which a comment cannot mend. */
const unsilenceable = ['not-text', 'limit-exceeded', 'internal-error'];

const symbolUnder = ({ analysis, uri }: Subject, { position }: lsp.TextDocumentPositionParams) =>
  symbolAt(analysis, uri, fromPosition(position));

/** A selection of whole lines ends at the start of the next, which it does not include. */
function onLinesOf({ start, end }: lsp.Range): (thing: { readonly span: Span }) => boolean {
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return ({ span }) => span.line <= last && span.endLine >= start.line;
}

export function serveEditing(workspace: Workspace): void {
  const { connection, wording } = workspace;

  connection.onCompletion(
    workspace.handler(({ analysis }, { position }) =>
      analysis.completions?.(fromPosition(position)).map(({ label, kind, detail, span }) => ({
        label,
        kind: completionKinds[kind],
        detail: detail && wording.text(detail),
        textEdit: span && toTextEdit({ span, text: label }),
      })),
    ),
  );

  connection.onSignatureHelp(
    workspace.handler(({ analysis }, { position }) => {
      const help = analysis.signatureHelp?.(fromPosition(position));
      const signatures = help?.signatures.map(({ name, parameters, note }) => {
        // By offset, as two operands may have one name.
        let end = name.length - 1;
        return {
          label: `${name} ${parameters.join(', ')}`,
          documentation: note && wording.text(note),
          parameters: parameters.map((parameter): lsp.ParameterInformation => {
            end += 2 + parameter.length;
            return { label: [end - parameter.length, end] };
          }),
        };
      });
      return help && signatures && { ...help, signatures };
    }),
  );

  connection.onDefinition(
    workspace.handler((subject, params) =>
      distinct(symbolUnder(subject, params)?.symbol.definitions ?? []).map(toLocation),
    ),
  );

  connection.onReferences(
    workspace.handler((subject, params) => {
      const symbol = symbolUnder(subject, params)?.symbol;
      if (!symbol) return [];
      return (params.context.includeDeclaration ? occurrences(symbol) : distinct(symbol.references)).map(toLocation);
    }),
  );

  connection.onDocumentHighlight(
    workspace.handler((subject, params) => {
      const symbol = symbolUnder(subject, params)?.symbol;
      return (
        symbol && occurrences(symbol).flatMap((span) => (span.uri === subject.uri ? { range: toRange(span) } : []))
      );
    }),
  );

  connection.onPrepareRename(
    workspace.handler((subject, params) => {
      const found = symbolUnder(subject, params);
      const spans = found ? renameSpans(subject.file.source, found.symbol) : [];
      const span = spans.find(({ line, column }) => line === found?.span.line && column === found.span.column);
      return span && toRange(span);
    }),
  );

  connection.onRenameRequest(
    workspace.handler(async (subject, params) => {
      const symbol = symbolUnder(subject, params)?.symbol;
      return symbol && toWorkspaceEdit(await rename(subject.file, symbol, params.newName, subject.around));
    }),
  );

  connection.onDocumentFormatting(workspace.handler(({ analysis }) => analysis.format?.().map(toTextEdit)));

  connection.onDocumentRangeFormatting(
    workspace.handler(({ analysis }, { range }) => analysis.format?.().filter(onLinesOf(range)).map(toTextEdit)),
  );

  connection.onCodeAction(
    workspace.handler(({ analysis, file, uri }, { range }) => {
      const actions = new Map<string, lsp.CodeAction>();
      const offer = (fix: Fix, details: Partial<lsp.CodeAction> = {}): void => {
        const edits = editsOf(file.language, file.source, fix);
        const action = { title: wording.text(fix.title), edit: toWorkspaceEdit(edits) };
        const key = JSON.stringify(action);
        if (!actions.has(key)) actions.set(key, { ...action, kind: lsp.CodeActionKind.QuickFix, ...details });
      };
      const here = workspace.diagnosticsOf(uri).filter(onLinesOf(range));
      for (const diagnostic of here) {
        for (const [index, fix] of (diagnostic.fixes ?? []).entries()) {
          offer(fix, { diagnostics: [workspace.convert(diagnostic)], isPreferred: index === 0 });
        }
      }
      for (const fix of analysis.fixes?.(fromRange(uri, range)) ?? []) offer(fix);
      for (const diagnostic of here.filter(({ code }) => !unsilenceable.includes(code))) {
        const title = msg('Silence {code} on this line', { code: diagnostic.code });
        const edits = [silencingEdit(file.language, file.source, diagnostic)];
        offer({ title, edits }, { diagnostics: [workspace.convert(diagnostic)] });
      }
      return [...actions.values()];
    }),
  );
}
