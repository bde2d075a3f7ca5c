import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runTests, runVSCodeCommand } from '@vscode/test-electron';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createProfile, hasCodeServer, installExtension, profileFlags } from '../../scripts/browser/code-server';
import { bundle } from '../../scripts/bundle';
import { scratchFolder } from '../support/scratch';
import { createWorkspace, packageInto } from './setup';

const { folder: home, remove } = scratchFolder();
afterAll(remove);
let vsix: string;
beforeAll(() => {
  vsix = packageInto(home);
});

test('the .vsix is under 5 MB', () => {
  expect(statSync(vsix).size).toBeLessThan(5_000_000);
});

test('installed into a clean VS Code, it passes the suite', async () => {
  createProfile(home);
  if (hasCodeServer) installExtension(home, vsix);
  else await runVSCodeCommand([...profileFlags(home), '--install-extension', vsix]);
  await bundle('test/editor/suite/index.ts', join(home, 'suite.js'));

  await runTests({
    // Without code-server, desktop VS Code is downloaded.
    vscodeExecutablePath: hasCodeServer ? resolve('test/editor/code-server.ts') : undefined,
    extensionDevelopmentPath: resolve('test/editor/neighbour'),
    extensionTestsPath: join(home, 'suite.js'),
    launchArgs: [createWorkspace(home), ...profileFlags(home)],
  });
  const results = Object.entries(JSON.parse(readFileSync(join(home, 'results.json'), 'utf8')));
  console.log(results.map(([name, result]) => `${name}: ${result}`).join('\n'));
  expect(results).not.toEqual([]);
  expect(results.filter(([, result]) => result !== 'passed')).toEqual([]);
});
