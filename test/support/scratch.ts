import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { URI } from 'vscode-uri';

/** A temporary folder with the given files in it. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'slotwise-')));
  const scratch = {
    folder,
    path: (name: string) => path.join(folder, name),
    uri: (name: string) => URI.file(path.join(folder, name)).toString(),
    write(name: string, content: string | Uint8Array) {
      mkdirSync(path.dirname(scratch.path(name)), { recursive: true });
      writeFileSync(scratch.path(name), content);
    },
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
  for (const [name, content] of Object.entries(files)) scratch.write(name, content);
  return scratch;
}
