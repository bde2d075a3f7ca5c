// Writes the settings and the diagnostics into the manifest and the docs, from their tables in server/src.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from './generated';
import { root } from './root';

for (const [file, content] of Object.entries(generatedFiles())) {
  writeFileSync(join(root, file), typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`);
}
execSync('biome format --write package.json package.nls.json package.nls.zh-cn.json', { cwd: root });
