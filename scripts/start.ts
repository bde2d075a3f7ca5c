// A first look: an example's schedule in the terminal, its report, and VS Code with the extension loaded.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './root';

const example = 'examples/c6000/dotp.sa';
const report = 'out/dotp.html';

function slotwise(...args: string[]) {
  console.log(`\n$ slotwise ${args.join(' ')}`);
  execFileSync(process.execPath, ['dist/slotwise.js', ...args], { cwd: root, stdio: 'inherit' });
}

/** Through the shell, because `code` is a batch file on Windows. */
function code(args: string): boolean {
  return spawnSync(`code ${args}`, { cwd: root, shell: true, stdio: 'ignore' }).status === 0;
}

slotwise('analyze', example);
mkdirSync(join(root, 'out'), { recursive: true });
slotwise('report', example, '-o', report);
console.log(`\nOpen the report in a browser: ${join(root, report)}`);

const development = process.platform === 'win32' ? '%CD%' : '$PWD';
if (code(`--new-window --extensionDevelopmentPath="${development}" examples ${example}`)) {
  console.log('VS Code is opening examples/ with Slotwise loaded.');
} else {
  console.log('VS Code was not opened: `code` is not on PATH, or did not start.');
  console.log('To install the extension, run `npm run package` and choose "Install from VSIX" in VS Code.');
}
