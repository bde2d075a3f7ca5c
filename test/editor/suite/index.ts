// Runs inside VS Code's extension host, against the installed extension.
import './workspace';
import { cases, closeAll } from './support';

export async function run() {
  let failures = 0;
  for (const { name, body } of cases) {
    try {
      await body();
      console.log(`  ok      ${name}`);
    } catch (error) {
      failures++;
      console.log(`  FAILED  ${name}\n${error.stack}`);
    }
    await closeAll();
  }
  if (failures > 0) throw new Error(`${failures} of ${cases.length} failed`);
}
