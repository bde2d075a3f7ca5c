import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { URI } from 'vscode-uri';

/** Polls, as that also sees a file whose folder does not exist yet, and needs nothing of the editor. */
export class FileWatcher {
  private readonly stops = new Map<string, () => void>();

  constructor(private readonly changed: (uri: string) => void) {}

  /** Watches these files, and no others. */
  watch(uris: ReadonlySet<string>): void {
    for (const [uri, stop] of this.stops) {
      if (uris.has(uri)) continue;
      stop();
      this.stops.delete(uri);
    }
    for (const uri of uris) {
      const { scheme, fsPath } = URI.parse(uri);
      if (this.stops.has(uri) || scheme !== 'file') continue;
      const listener = (now: Stats, before: Stats): void => {
        if (now.ctimeMs !== before.ctimeMs || now.size !== before.size) this.changed(uri);
      };
      watchFile(fsPath, { interval: 700, persistent: false }, listener);
      this.stops.set(uri, () => unwatchFile(fsPath, listener));
    }
  }
}
