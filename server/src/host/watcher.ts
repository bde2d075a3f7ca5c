import { statSync } from 'node:fs';
import { URI } from 'vscode-uri';

const pollMilliseconds = 700;

function stampOf(uri: string): string {
  try {
    const entry = statSync(URI.parse(uri).fsPath, { throwIfNoEntry: false });
    return entry ? `${entry.ctimeMs} ${entry.size}` : 'absent';
  } catch {
    return 'unreadable';
  }
}

/** Polls, as that also sees a file whose folder does not exist yet, and needs nothing of the editor. */
export class FileWatcher {
  private stamps = new Map<string, string>();

  constructor(changed: (uri: string) => void) {
    const poll = (): void => {
      for (const [uri, before] of this.stamps) {
        const now = stampOf(uri);
        this.stamps.set(uri, now);
        if (now !== before) changed(uri);
      }
    };
    setInterval(poll, pollMilliseconds).unref();
  }

  /** Watches these files, and no others. */
  watch(uris: readonly string[]): void {
    const files = uris.filter((uri) => uri.startsWith('file:'));
    this.stamps = new Map(files.map((uri) => [uri, this.stamps.get(uri) ?? stampOf(uri)]));
  }
}
