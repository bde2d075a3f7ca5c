import * as lsp from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { type Diagnostic, diagnoser } from '../core/diagnostic';
import type { Host } from '../core/host';
import { type Outcome, UsageError } from '../core/language';
import { msg } from '../core/message';
import { createSource, lineSpan } from '../core/source';
import { FileWatcher } from '../host/watcher';
import { detectLanguage, languageById } from '../service/detect';
import { awaitRefinement, LiveDocument, type Revision } from '../service/document';
import { problemOf, SourceFile } from '../service/file';
import { wordingFor } from '../service/locales';
import type { Settings } from '../service/settings';
import type { Wording } from '../service/wording';
import { Configuration } from './configuration';
import { toDiagnostic } from './convert';
import { Indicator } from './progress';
import { changedNotification } from './protocol';

/** Editors show no more than this for one file. */
const shownDiagnostics = 1000;
const refreshMilliseconds = 50;

/** Clients differ in which characters of a URI they escape. */
const canonical = (uri: string): string => URI.parse(uri).toString();

export interface OpenDocument {
  readonly text: TextDocument;
  readonly live: LiveDocument;
  /** What the last compile, run or verification found, here or in the user's own version. It lasts until an edit. */
  findings: readonly Diagnostic[];
  /** By the id of their panel. */
  readonly outcomes: Map<string, { readonly version: number; readonly outcome: Outcome }>;
}

/** What a request about a document is answered from. */
export interface Subject extends Revision {
  readonly uri: string;
  readonly settings: Settings;
}

/** The open documents, and what the client is told about them without asking. */
export class Workspace {
  readonly wording: Wording;
  /** Reads an open document from the editor, saved or not. */
  readonly host: Host;
  private readonly documents = new Map<string, OpenDocument>();
  private readonly configuration: Configuration;
  private readonly watcher = new FileWatcher((uri) => this.includeChanged(uri));
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly connection: lsp.Connection,
    readonly client: lsp.InitializeParams,
    disk: Host,
    private readonly links: ReadonlyMap<string, string>,
  ) {
    this.wording = wordingFor(client.locale);
    this.configuration = new Configuration(connection, client, (problem) => {
      const message = this.wording.text(problem);
      void connection.sendNotification(lsp.ShowMessageNotification.type, { type: lsp.MessageType.Warning, message });
    });
    this.host = {
      ...disk,
      readFile: async (uri) => {
        const open = this.document(uri);
        return open ? new TextEncoder().encode(open.text.getText()) : disk.readFile(uri);
      },
    };

    connection.onDidOpenTextDocument(({ textDocument }) => this.open(textDocument));
    connection.onDidChangeTextDocument((change) => this.change(change));
    connection.onDidCloseTextDocument(({ textDocument }) => this.close(textDocument.uri));
    connection.onDidChangeConfiguration(({ settings }) => {
      this.configuration.reset(settings);
      for (const { live } of this.documents.values()) live.invalidate();
      this.refreshSoon();
    });
  }

  readonly log = (error: unknown): void => {
    this.connection.console.error(String((error as Error)?.stack ?? error));
  };

  document(uri: string): OpenDocument | undefined {
    return this.documents.get(canonical(uri));
  }

  /** The newest analysis. `patience` is how many milliseconds to wait for its first slow wave. */
  async subject(uri: string, patience = 0): Promise<Subject | undefined> {
    for (;;) {
      const revision = await this.document(uri)?.live.current();
      if (!revision) return undefined;
      const { source } = revision.file;
      const settings = await this.configuration.of(source.uri);
      if (patience > 0) await awaitRefinement(revision, patience);
      if (!revision.around.signal.aborted) return { ...revision, uri: source.uri, settings };
    }
  }

  /**
   * Answers a request about one version of a document. An edit meanwhile voids it, as its positions no longer hold.
   * A crash costs this answer only.
   */
  handler<P extends { textDocument: lsp.TextDocumentIdentifier }, R>(
    answer: (subject: Subject, params: P) => R | Promise<R>,
    patience = 0,
  ): (params: P, token: lsp.CancellationToken) => Promise<NonNullable<R> | null> {
    return async (params, token) => {
      const { uri } = params.textDocument;
      const version = this.document(uri)?.text.version;
      const assertWanted = (): void => {
        if (token.isCancellationRequested) throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestCancelled, 'Cancelled');
        if (this.document(uri)?.text.version === version) return;
        throw new lsp.ResponseError(lsp.LSPErrorCodes.ContentModified, 'The document has changed');
      };
      const subject = await this.subject(uri, patience);
      assertWanted();
      try {
        return (subject && (await answer(subject, params))) ?? null;
      } catch (error) {
        assertWanted();
        if (error instanceof UsageError) throw this.failure(error);
        this.log(error);
        return null;
      }
    };
  }

  /** An error as the client shows it. */
  failure(error: unknown): lsp.ResponseError {
    return new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, this.wording.text(problemOf(error, this.log)));
  }

  setFindings(document: OpenDocument, findings: readonly Diagnostic[]): void {
    const touched = new Set([...document.findings, ...findings].map(({ span }) => span.uri));
    document.findings = findings;
    for (const uri of touched) this.sendDiagnostics(uri);
  }

  /** All that the user sees on one document, before the cap. */
  diagnosticsOf(uri: string): Diagnostic[] {
    const here = canonical(uri);
    const found = [...this.documents.values()]
      .flatMap(({ findings }) => findings)
      .filter(({ span }) => canonical(span.uri) === here);
    const revision = this.document(uri)?.live.standing;
    return revision?.file.present([...revision.analysis.diagnostics, ...found]) ?? found;
  }

  convert(diagnostic: Diagnostic): lsp.Diagnostic {
    return toDiagnostic(diagnostic, this.wording, this.links);
  }

  private open({ uri, languageId, version, text: content }: lsp.TextDocumentItem): void {
    this.document(uri)?.live.close();
    const text = TextDocument.create(uri, languageId, version, content);
    const indicator = new Indicator(this.connection);
    const live = new LiveDocument({
      host: this.host,
      log: this.log,
      progress: (status) => (status ? indicator.show(this.wording.text(status)) : indicator.hide()),
      load: async () => {
        const settings = await this.configuration.of(uri);
        const source = createSource(uri, text.getText(), text.version);
        const language = languageById(languageId) ?? detectLanguage(source);
        return language && new SourceFile(language, source, settings);
      },
      publish: (wave) => {
        this.sendDiagnostics(uri, true);
        void this.connection.sendNotification(changedNotification, { uri, version: text.version });
        if (wave === 'first') this.watchIncludes();
        else this.refreshSoon();
      },
    });
    this.documents.set(canonical(uri), { text, live, findings: [], outcomes: new Map() });
    void live.current();
    this.includeChanged(uri);
  }

  private change({ textDocument: { uri, version }, contentChanges }: lsp.DidChangeTextDocumentParams): void {
    const document = this.document(uri);
    if (!document) return;
    TextDocument.update(document.text, contentChanges, version);
    document.live.invalidate();
    this.setFindings(document, []);
    for (const other of this.documents.values()) {
      other.findings = other.findings.filter(({ span }) => canonical(span.uri) !== canonical(uri));
    }
    this.includeChanged(uri);
  }

  private close(uri: string): void {
    const document = this.document(uri);
    if (!document) return;
    document.live.close();
    this.setFindings(document, []);
    this.documents.delete(canonical(uri));
    this.configuration.forget(uri);
    this.sendDiagnostics(uri);
    this.includeChanged(uri);
    this.watchIncludes();
  }

  private includeChanged(uri: string): void {
    const changed = canonical(uri);
    for (const [key, { live }] of this.documents) {
      if (key === changed || !live.includes.has(changed)) continue;
      live.invalidate();
      this.refreshSoon();
    }
  }

  private watchIncludes(): void {
    this.watcher.watch([...this.documents.values()].flatMap(({ live }) => [...live.includes]));
  }

  /** Between an edit and its analysis there is nothing true to send, unless `analysed` says that none will come. */
  private sendDiagnostics(uri: string, analysed = false): void {
    const document = this.document(uri);
    if (document && !document.live.standing && !analysed) return;
    const diagnostics = capped(uri, this.diagnosticsOf(uri)).map((diagnostic) => this.convert(diagnostic));
    void this.connection.sendDiagnostics({ uri, version: document?.text.version, diagnostics });
  }

  /** Editors ask again after an edit by themselves. After anything else, they must be told to. */
  private refreshSoon(): void {
    this.refreshTimer ??= setTimeout(() => {
      this.refreshTimer = undefined;
      const { codeLens, inlayHint, semanticTokens } = this.client.capabilities.workspace ?? {};
      const refresh = (wanted: { refreshSupport?: boolean } | undefined, { method }: { method: string }): void => {
        if (wanted?.refreshSupport) this.connection.sendRequest(method).catch(this.log);
      };
      refresh(codeLens, lsp.CodeLensRefreshRequest);
      refresh(inlayHint, lsp.InlayHintRefreshRequest);
      refresh(semanticTokens, lsp.SemanticTokensRefreshRequest);
    }, refreshMilliseconds);
  }
}

/** Errors first, and a last word that says how many are left out. */
function capped(uri: string, diagnostics: readonly Diagnostic[]): readonly Diagnostic[] {
  if (diagnostics.length <= shownDiagnostics) return diagnostics;
  const minor = ({ severity }: Diagnostic): number => Number(severity !== 'error');
  const shown = diagnostics.toSorted((a, b) => minor(a) - minor(b)).slice(0, shownDiagnostics - 1);
  const message = msg('{n} more diagnostics are not shown. "slotwise check" prints them all.', {
    n: diagnostics.length - shown.length,
  });
  return [...shown, diagnoser({})('limit-exceeded', lineSpan(uri, 0, 0, 0), message, { severity: 'info' })];
}
