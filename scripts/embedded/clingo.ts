import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../root';

/** The solver's WebAssembly, gzipped and in base 64. Uncompressed, merely scanning it would slow every start. */
export default gzipSync(readFileSync(join(root, 'node_modules/clingo-wasm/src/clingo.wasm'))).toString('base64');
