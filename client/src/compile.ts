import * as vscode from 'vscode';
import { compileRequest, type Problem, statusRequest } from '../../server/src/lsp/protocol';
import { besideSource, editorsOf, fileName, plain, save, saveAs, showRange, toRange } from './documents';
import type { Server } from './server';

export interface CompileOptions {
  readonly syntax?: string;
  readonly unroll?: number;
}

/** The last output for each source, and its version then. It is used again while the user has not touched it. */
const outputs = new Map<string, { document: vscode.TextDocument; version: number }>();

async function showFailure(source: vscode.Uri, problems: readonly Problem[]): Promise<void> {
  const problem = problems.find(({ severity }) => severity === 'error') ?? problems[0];
  const reason = problem ? plain(problem.message) : '';
  const message = vscode.l10n.t('{0} was not compiled. {1}', plain(fileName(source)), reason);
  const buttons = problem ? [vscode.l10n.t('Go to Line {0}', problem.range.start.line + 1)] : [];
  if (await vscode.window.showErrorMessage(message, ...buttons)) {
    await showRange(problem.uri, toRange(problem.range), true);
  }
}

/** Text opens as a new unsaved document, so no file is touched until the user saves it. */
async function showText(source: vscode.Uri, content: string, language = 'plaintext'): Promise<void> {
  const last = outputs.get(source.toString());
  let document: vscode.TextDocument;
  if (last && !last.document.isClosed && last.document.version === last.version) {
    document = last.document;
    const change = new vscode.WorkspaceEdit();
    change.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), content);
    await vscode.workspace.applyEdit(change);
  } else document = await vscode.workspace.openTextDocument({ content, language });
  outputs.set(source.toString(), { document, version: document.version });
  const viewColumn = editorsOf(document.uri.toString())[0]?.viewColumn ?? vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(document, { viewColumn, preserveFocus: true, preview: false });
}

/** A program goes beside its source, unless that name is taken: then the user chooses. */
async function saveProgram(source: vscode.Uri, suffix: string, bytes: Uint8Array): Promise<void> {
  const target = source.scheme === 'untitled' ? undefined : besideSource(source, suffix);
  const isFree = (uri: vscode.Uri) =>
    vscode.workspace.fs.stat(uri).then(
      () => false,
      (error) => error.code === 'FileNotFound',
    );
  if (target && (await isFree(target))) await save(target, bytes);
  else await saveAs(source, suffix, bytes);
}

export async function compile(server: Server, source: vscode.Uri, options: CompileOptions = {}): Promise<void> {
  const result = await server.withProgress(vscode.l10n.t('Compiling {0}', fileName(source)), (job, token) =>
    server.request(compileRequest, { uri: source.toString(), job, ...options }, token),
  );
  if (!result) return;
  const { output, problems } = result;
  // Not awaited: a notification stays until it is dismissed.
  if (!output) showFailure(source, problems);
  else if ('text' in output) await showText(source, output.text, output.language);
  else await saveProgram(source, output.suffix, Buffer.from(output.base64, 'base64'));
}

/** Asks for whatever the file's language lets the user choose. Undefined if the user gives up. */
export async function askCompileOptions(server: Server, source: vscode.Uri): Promise<CompileOptions | undefined> {
  const status = await server.request(statusRequest, { uri: source.toString() });
  if (!status) return undefined;
  let syntax: string | undefined;
  if (status.syntaxes.length > 1) {
    syntax = await vscode.window.showQuickPick(status.syntaxes, { placeHolder: vscode.l10n.t('Assembler syntax') });
    if (!syntax) return undefined;
  }
  if (status.language !== 'c6000' && status.language !== 'mips-dlx') return { syntax };
  const copies = await vscode.window.showInputBox({
    prompt: vscode.l10n.t('Copies of the loop body (1 does not unroll)'),
    value: '1',
    validateInput: (text) => (/^[1-9]\d*$/.test(text.trim()) ? undefined : vscode.l10n.t('Enter a whole number.')),
  });
  if (copies === undefined) return undefined;
  return { syntax, unroll: Number(copies) > 1 ? Number(copies) : undefined };
}
