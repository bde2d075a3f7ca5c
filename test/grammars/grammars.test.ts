import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../scripts/root';

const samples = readdirSync(__dirname).filter((name) => !name.endsWith('.ts'));
const tester = path.join(root, 'node_modules/vscode-tmgrammar-test/dist/unit.js');

test('each sample is highlighted as its comments say', { timeout: 60_000 }, () => {
  const files = samples.map((name) => `test/grammars/${name}`);
  const grammars = readdirSync(path.join(root, 'syntaxes')).filter((name) => name.endsWith('.tmLanguage.json'));
  const options = ['--config', 'none', ...grammars.flatMap((name) => ['--grammar', `syntaxes/${name}`])];
  const { status, stdout, stderr } = spawnSync(process.execPath, [tester, ...options, ...files], {
    cwd: root,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout.match(/run successfu/g)).toHaveLength(samples.length);
});
