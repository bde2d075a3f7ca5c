import path from 'node:path';
import { type CancellationToken, LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import { URI } from 'vscode-uri';
import type { Diagnostic } from '../core/diagnostic';
import type { Folder, Terminal } from '../core/host';
import { type Outcome, UsageError } from '../core/language';
import { msg } from '../core/message';
import { createSource, decodeSource } from '../core/source';
import { folderAt } from '../host/files';
import { Keyboard } from '../host/keyboard';
import { detectLanguage } from '../service/detect';
import type { SourceFile, Surroundings } from '../service/file';
import { blocksText } from '../service/plain-text';
import { toRange } from './convert';
import * as protocol from './protocol';
import type { Workspace } from './workspace';

/* Compile, run and verify. A job works on the text as it was at the start, so an edit does not cancel it. */

export const outcomeIds = { run: 'outcome:run', verify: 'outcome:verify' };

/** A program writes a character at a time, which would be a message each. */
const outputMilliseconds = 20;

/** A document that was never saved has no folder. */
function folderOf(uri: string): Folder {
  const { scheme, fsPath } = URI.parse(uri);
  if (scheme === 'file') return folderAt(path.dirname(fsPath));
  const refuse = () => Promise.reject(new UsageError(msg('Save the file first: the program needs a folder.')));
  return { list: async () => [], read: async () => undefined, write: refuse, remove: refuse, rename: refuse };
}

export function serveJobs(workspace: Workspace): void {
  const { connection, wording, host, log } = workspace;
  const keyboards = new Map<string, Keyboard>();

  async function perform<R>(
    { uri, job }: protocol.JobParams,
    token: CancellationToken,
    work: (file: SourceFile, around: Surroundings) => Promise<R>,
  ): Promise<R | ResponseError> {
    const controller = new AbortController();
    const { signal } = controller;
    const listener = token.onCancellationRequested(() => controller.abort());
    // Keys may arrive before the program has started.
    keyboards.set(job, new Keyboard(signal));
    try {
      const subject = await workspace.subject(uri);
      if (!subject) throw new UsageError(msg('Slotwise does not know the language of this document.'));
      const progress: Surroundings['progress'] = (status) =>
        connection.sendNotification(protocol.progressNotification, { job, status: wording.text(status) });
      return await work(subject.file, { host, signal, log, progress });
    } catch (error) {
      return signal.aborted ? new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled') : workspace.failure(error);
    } finally {
      listener.dispose();
      keyboards.delete(job);
    }
  }

  /** Shows the diagnostics too, unless the text has moved on. */
  function problemsOf({ source }: SourceFile, diagnostics: readonly Diagnostic[]): protocol.Problem[] {
    const document = workspace.document(source.uri);
    if (document?.text.version === source.version) workspace.setFindings(document, diagnostics);
    return diagnostics.map(({ span, severity, message }) => ({
      uri: span.uri,
      range: toRange(span),
      severity,
      message: wording.text(message),
    }));
  }

  function conclude(panelId: string, file: SourceFile, outcome: Outcome): protocol.OutcomeResult {
    const { uri, version } = file.source;
    workspace.document(uri)?.outcomes.set(panelId, { version, outcome });
    const summary = blocksText(wording.blocks(outcome.summary));
    return { ok: outcome.ok, problems: problemsOf(file, outcome.diagnostics), summary, panelId };
  }

  function terminalOf(job: string): Terminal & { flush(): void } {
    let unsent = '';
    const flush = (): void => {
      if (unsent) void connection.sendNotification(protocol.outputNotification, { job, text: unsent });
      unsent = '';
    };
    return {
      flush,
      write(text) {
        if (!unsent) setTimeout(flush, outputMilliseconds);
        unsent += text;
      },
      ready: () => keyboards.get(job)?.ready() ?? false,
      read: async () => keyboards.get(job)?.read(),
    };
  }

  connection.onNotification(protocol.inputNotification, ({ job, text }) => keyboards.get(job)?.type(text));

  connection.onRequest(protocol.compileRequest, (params, token) =>
    perform(params, token, async (file, around): Promise<protocol.CompileResult> => {
      const { diagnostics, output } = await file.compile({ syntax: params.syntax, unroll: params.unroll }, around);
      const problems = problemsOf(file, diagnostics);
      if (!output) return { problems };
      const { content, suffix } = output;
      if (typeof content !== 'string') {
        return { problems, output: { suffix, base64: Buffer.from(content).toString('base64') } };
      }
      const language = detectLanguage(createSource(`untitled:output${suffix}`, content))?.id;
      return { problems, output: { suffix, text: content, language } };
    }),
  );

  connection.onRequest(protocol.runRequest, (params, token) =>
    perform(params, token, async (file, around) => {
      const { uri, job, call, args = [] } = params;
      const terminal = terminalOf(job);
      const outcome = await file.run({ call, args, terminal, folder: folderOf(uri) }, around).finally(terminal.flush);
      return conclude(outcomeIds.run, file, outcome);
    }),
  );

  connection.onRequest(protocol.verifyRequest, (params, token) =>
    perform(params, token, async (file, around) => {
      const { against: name, call } = params;
      const bytes = name === undefined ? undefined : await host.readFile(name);
      if (name !== undefined && !bytes) throw new UsageError(msg('Cannot read {name}.', { name }));
      const against = name !== undefined && bytes ? decodeSource(name, bytes) : undefined;
      return conclude(outcomeIds.verify, file, await file.verify({ against, call }, around));
    }),
  );
}
