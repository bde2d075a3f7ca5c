import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Metafile } from 'esbuild';
import { root } from './root';

/** Projects that are compiled into clingo-wasm's binary, and whose notices its package does not carry. */
const compiledIn = [
  'clingo and clasp, inside clingo-wasm: Copyright (c) Roland Kaminski, Benjamin Kaufmann and the Potassco project',
  'Lua, inside clingo-wasm: Copyright (c) Lua.org, PUC-Rio',
  'The Emscripten runtime, inside clingo-wasm: Copyright (c) Emscripten authors',
];

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), 'utf8').trim()}`;
}

/** The licence of every package that has code in the bundles. */
export function thirdPartyLicences(bundles: readonly Metafile[]): string {
  const inputs = bundles.flatMap((bundle) => Object.keys(bundle.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = new Set([...folders].map((folder) => notice(resolve(root, folder))));
  const mit = readFileSync(join(root, 'LICENSE'), 'utf8').replace(/^.*?(?=Permission)/s, '');
  const parts = [
    'Slotwise includes the following software.',
    ...[...notices].sort(),
    `${compiledIn.join('\n')}\n\n${mit}`,
  ];
  return parts.join(`\n\n${'-'.repeat(80)}\n\n`);
}
