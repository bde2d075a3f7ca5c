import type { Analysis } from '../core/analysis';
import type { Host } from '../core/host';
import type { Message } from '../core/message';
import type { SourceFile, Surroundings } from './file';

/** The slow waves start once typing has paused this long. */
const pauseMilliseconds = 120;
/** A first wave that takes longer than this waits for a pause too, in proportion to its cost. */
const quickMilliseconds = 40;
const longestWaitMilliseconds = 500;

/** What is known about one version of a document, under one set of options. */
export interface Revision {
  readonly file: SourceFile;
  /** Aborts as soon as a newer revision is due. */
  readonly around: Surroundings;
  /** The latest wave. */
  analysis: Analysis;
  /** Resolves with the first slow wave, or when none will come. */
  readonly refined: Promise<void>;
}

export interface DocumentOwner {
  readonly host: Host;
  /** The document as it stands now. Undefined where it is in no language of ours. */
  load(): Promise<SourceFile | undefined>;
  /** A new result stands. This is never called for a revision that has been overtaken. */
  publish(wave: 'first' | 'later'): void;
  /** Undefined when the slow waves are over. */
  progress(status: Message | undefined): void;
  log(error: unknown): void;
}

/** Keeps the analysis of an open document up to date with its text, its settings and its includes. */
export class LiveDocument {
  /** The files that the analysis looked for, found or not. */
  includes: ReadonlySet<string> = new Set();
  /** Undefined between a change and its first wave. */
  standing: Revision | undefined;
  private controller = new AbortController();
  private pending: Promise<Revision | undefined> | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private lastCost: number | undefined;
  private closed = false;

  constructor(private readonly owner: DocumentOwner) {}

  /** Drops all work on the old state. A burst of changes is analysed once. */
  invalidate(): void {
    this.cancel();
    const cost = this.lastCost ?? 0;
    this.timer = setTimeout(
      () => this.current(),
      cost > quickMilliseconds ? Math.min(cost, longestWaitMilliseconds) : 0,
    );
  }

  close(): void {
    this.cancel();
    this.closed = true;
  }

  /** The newest revision, analysed now if that has not begun. */
  async current(): Promise<Revision | undefined> {
    while (!this.closed) {
      const { signal } = this.controller;
      this.pending ??= this.analyze(signal).catch((error) => {
        if (!signal.aborted) this.owner.log(error);
        return undefined;
      });
      const revision = await this.pending;
      if (!signal.aborted) return revision;
    }
    return undefined;
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.controller.abort();
    this.controller = new AbortController();
    this.pending = undefined;
    this.standing = undefined;
    this.owner.progress(undefined);
  }

  private async analyze(signal: AbortSignal): Promise<Revision | undefined> {
    const { owner } = this;
    clearTimeout(this.timer);
    const file = await owner.load();
    signal.throwIfAborted();
    if (!file) {
      owner.publish('first');
      return undefined;
    }

    const includes = new Set<string>();
    this.includes = includes;
    const readFile: Host['readFile'] = (uri) => {
      includes.add(uri);
      return owner.host.readFile(uri);
    };
    const around: Surroundings = {
      host: { ...owner.host, readFile },
      signal,
      progress: (status) => signal.aborted || owner.progress(status),
      log: owner.log,
    };
    const started = performance.now();
    const analysis = await file.analyze(around);
    signal.throwIfAborted();
    const wait = this.lastCost === undefined ? 0 : pauseMilliseconds;
    this.lastCost = performance.now() - started;

    let arrive = (): void => {};
    const refined = new Promise<void>((resolve) => {
      arrive = resolve;
    });
    signal.addEventListener('abort', arrive);
    const revision: Revision = { file, around, analysis, refined };
    this.standing = revision;
    owner.publish('first');
    if (analysis.refine) this.timer = setTimeout(() => this.refine(revision, arrive), wait);
    else arrive();
    return revision;
  }

  private async refine(revision: Revision, arrive: () => void): Promise<void> {
    const { file, around } = revision;
    const accept = (better: Analysis): void => {
      if (around.signal.aborted) return;
      revision.analysis = better;
      arrive();
      this.owner.publish('later');
    };
    try {
      accept(await file.refine(revision.analysis, around, { publish: accept }));
    } catch (error) {
      if (!around.signal.aborted) this.owner.log(error);
    }
    arrive();
    if (!around.signal.aborted) this.owner.progress(undefined);
  }
}

/** Gives the slow waves a moment, so that a figure does not blink out while it is computed again. */
export function awaitRefinement({ refined }: Revision, milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    void refined.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
