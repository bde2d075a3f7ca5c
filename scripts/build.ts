import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, bundleCommandLine } from './bundle';
import { thirdPartyLicences } from './licences';
import { root } from './root';

async function main() {
  const commandLine = join(root, 'dist/slotwise.js');
  const bundles = await Promise.all([
    bundleCommandLine(commandLine),
    bundle('client/src/extension.ts', join(root, 'dist/extension.js')),
  ]);
  chmodSync(commandLine, 0o755);
  writeFileSync(join(root, 'dist/THIRD-PARTY-LICENSES.txt'), thirdPartyLicences(bundles));
}

main();
