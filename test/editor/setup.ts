import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The .vsix, made as a user makes it. */
export function packageInto(folder: string): string {
  const vsix = join(folder, 'slotwise.vsix');
  execSync(`npm run --silent package -- --out "${vsix}"`, { stdio: 'pipe' });
  return vsix;
}

/** A workspace of two roots: a copy of the examples, and an empty one whose settings choose another CPU. */
export function createWorkspace(folder: string): string {
  cpSync('examples', join(folder, 'examples'), { recursive: true });
  mkdirSync(join(folder, 'legacy/.vscode'), { recursive: true });
  writeFileSync(join(folder, 'legacy/.vscode/settings.json'), JSON.stringify({ 'slotwise.c6000.cpu': 'c62x' }));
  const workspace = join(folder, 'test.code-workspace');
  writeFileSync(workspace, JSON.stringify({ folders: [{ path: 'examples' }, { path: 'legacy' }] }));
  return workspace;
}
