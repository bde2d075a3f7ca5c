// Writes the settings, the diagnostics and the C6000's mnemonics into the manifest, the docs and the grammar,
// from their tables in server/src.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from './generated';
import { root } from './root';

for (const [file, text] of generatedFiles()) writeFileSync(join(root, file), text);
