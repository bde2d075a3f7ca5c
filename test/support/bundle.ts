import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { bundleCommandLine } from '../../scripts/bundle';
import { scratchFolder } from './scratch';

/** The command line as it ships: one script and the manual's page of diagnostics, with no node_modules near. */
export async function installBundle() {
  const manual = readFileSync(path.join(__dirname, '../../docs/diagnostics.md'));
  const scratch = scratchFolder({ 'docs/diagnostics.md': manual });
  const script = scratch.path('dist/slotwise.js');
  await bundleCommandLine(script);

  /** Runs in the scratch folder, under the heap that the limits are stated for. */
  function slotwise(...args: string[]): Promise<{ status: number | string; stdout: string; stderr: string }> {
    const options = { cwd: scratch.folder, maxBuffer: 2 ** 28, timeout: 100_000 };
    return new Promise((resolve) => {
      const argv = ['--max-old-space-size=512', script, ...args];
      const child = execFile(process.execPath, argv, options, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
      child.stdin.end();
    });
  }
  return { ...scratch, script, slotwise };
}
