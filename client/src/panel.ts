import * as vscode from 'vscode';
import { origin, type Span } from '../../server/src/core/source';
import type { Panel } from '../../server/src/core/view';
import { panelRequest } from '../../server/src/lsp/protocol';
import type { Address, FromWebview, ToWebview } from '../webview/messages';
import { livePage, reportPage } from '../webview/page';
import { editorsOf, fileName, messageOf, plain, saveAs, showRange } from './documents';
import type { Server } from './server';

/** A pause in typing this long brings the panel up to date. */
const settleMilliseconds = 150;

export const webviewOptions: vscode.WebviewOptions = { enableScripts: true, localResourceRoots: [] };

function rangeOf(span: Span): vscode.Range {
  return new vscode.Range(span.line, span.column, span.endLine, span.endColumn);
}

/** One open panel, kept in step with its document. */
export class LivePanel {
  private view?: Panel<string>;
  private asking?: vscode.CancellationTokenSource;
  private settling?: NodeJS.Timeout;
  private readonly marker = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.stackFrameHighlightBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
  });

  constructor(
    readonly tab: vscode.WebviewPanel,
    private address: Address,
    private readonly server: Server,
  ) {
    tab.webview.options = webviewOptions;
    tab.webview.html = livePage(vscode.env.language);
    const subscriptions = vscode.Disposable.from(
      this.marker,
      tab.webview.onDidReceiveMessage((message) =>
        this.receive(message).catch((error) => vscode.window.showErrorMessage(plain(messageOf(error)))),
      ),
      server.onDidChange((uri) => uri === this.uri && this.refreshSoon()),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.toString() === this.uri && this.refreshSoon()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.mark()),
    );
    tab.onDidDispose(() => {
      this.stopAsking();
      subscriptions.dispose();
    });
  }

  get uri(): string {
    return this.address.uri;
  }

  /** Turns to another panel of the same document. */
  show(id: string): void {
    if (id !== this.address.id) this.address = { uri: this.uri, id, state: {} };
    this.tab.reveal(undefined, true);
    this.refresh();
  }

  exportSvg(): void {
    this.post({ kind: 'snapshot' });
  }

  async exportHtml(): Promise<void> {
    if (!this.view) return;
    const source = vscode.Uri.parse(this.uri);
    await saveAs(source, '.html', Buffer.from(reportPage(fileName(source), [this.view], vscode.env.language)));
  }

  private post(message: ToWebview): void {
    this.tab.webview.postMessage(message);
  }

  private async receive(message: FromWebview): Promise<void> {
    switch (message.kind) {
      case 'ready':
        for (const editor of editorsOf(this.uri)) this.follow(editor);
        return this.refresh();
      case 'select': {
        const span = message.span.uri === this.uri ? message.span : origin(message.span);
        return showRange(span.uri, rangeOf(span), message.focus);
      }
      case 'control':
        this.address = { ...this.address, state: { ...this.address.state, [message.name]: message.value } };
        // A request under way is left to finish, so that dragging a slider shows the steps on the way.
        return this.asking ? undefined : this.refresh();
      case 'saveHtml':
        return this.exportHtml();
      case 'saveSvg':
        return saveAs(vscode.Uri.parse(this.uri), '.svg', Buffer.from(message.svg));
    }
  }

  private follow({ document, selection: { start, end } }: vscode.TextEditor): void {
    const place = { line: start.line, column: start.character, endLine: end.line, endColumn: end.character };
    this.post({ kind: 'cursor', selection: { uri: document.uri.toString(), ...place } });
  }

  private stopAsking(): void {
    clearTimeout(this.settling);
    this.asking?.cancel();
    this.asking = undefined;
  }

  private refreshSoon(): void {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.refresh(), settleMilliseconds);
  }

  /** Only the latest request is heard, so a stale answer never replaces a newer one. */
  private async refresh(): Promise<void> {
    this.stopAsking();
    const asking = new vscode.CancellationTokenSource();
    this.asking = asking;
    const { address } = this;
    const version = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.uri)?.version ?? 0;
    const answer = await this.server.request(panelRequest, address, asking.token).catch(messageOf);
    if (asking !== this.asking) return;
    this.asking = undefined;

    if (typeof answer === 'string') this.post({ kind: 'stale', reason: answer });
    else {
      if (answer) this.present(address, answer.panel);
      // The outcome of a run or a verification stays with the text that it was for.
      if (!answer || answer.version < version) {
        const reason = vscode.l10n.t('This is an earlier result: its code has changed, or its file was closed.');
        this.post({ kind: 'stale', reason });
      }
    }
    if (address !== this.address) this.refresh();
  }

  private present(address: Address, panel: Panel<string>): void {
    const hasMoved = panel.reveal?.line !== this.view?.reveal?.line;
    this.view = panel;
    this.tab.title = panel.title;
    this.post({ kind: 'show', address, panel });
    this.mark(hasMoved);
  }

  private mark(scroll = false): void {
    const span = this.view?.reveal && origin(this.view.reveal);
    for (const editor of editorsOf(this.uri)) {
      editor.setDecorations(this.marker, span ? [rangeOf(span)] : []);
      if (span && scroll) editor.revealRange(rangeOf(span), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
