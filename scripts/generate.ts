// Writes the settings and the diagnostics into the manifest and the docs, from their tables in server/src.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from './generated';
import { root } from './root';

for (const [file, text] of generatedFiles()) writeFileSync(join(root, file), text);
