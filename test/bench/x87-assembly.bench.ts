import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Analysis } from '../../server/src/core/analysis';
import { words } from '../../server/src/core/message';
import { x87 } from '../../server/src/x87/language';
import { analyze, sourceOf } from '../support/language';

const faults = ({ diagnostics }: Analysis) =>
  diagnostics.filter(({ severity }) => severity === 'error' || severity === 'warning');

/** By spelling alone, so that the table under test does not choose its own cases. */
const popping = /^(\s*(?:\w+:)?\s*)(f(?:i?stt?p|u?comi?pp?|(?:add|mul|subr?|divr?)p|patan|yl2x(?:p1)?)\w*\b.*)/i;
const pushing = /^(\s*(?:\w+:)?\s*)(fi?ld(?!cw|env)\w*\b.*)/i;

/** Deletes each matching instruction in turn, and keeps its label. */
async function deletions(files: { name: string; text: string }[], pattern: RegExp, missed: string[]): Promise<string> {
  let [caught, all] = [0, 0];
  for (const { name, text } of files) {
    const lines = text.split(/\r?\n/);
    const before = faults(await analyze(x87, text)).length;
    for (const [at, line] of lines.entries()) {
      const match = pattern.exec(line);
      if (!match) continue;
      all++;
      if (faults(await analyze(x87, lines.with(at, match[1]).join('\n'))).length > before) caught++;
      else missed.push(`${name}:${at + 1} ${match[2].replace(/\s+/g, ' ').slice(0, 40)}`);
    }
  }
  return `${caught} of ${all}`;
}

export async function bench({ corpus }) {
  if (!corpus) return console.log('Needs --corpus.');
  const folder = path.join(corpus, 'x87');
  const all = readdirSync(folder).map((name) => ({ name, text: readFileSync(path.join(folder, name), 'utf8') }));
  const rows = {};
  const missed: string[] = [];
  for (const project of new Set(all.map(({ name }) => name.split('-')[0]))) {
    const files = all.filter(({ name }) => name.split('-')[0] === project);
    const analyses = await Promise.all(files.map(({ text }) => analyze(x87, text)));
    const severities = analyses.flatMap(({ diagnostics }) => diagnostics.map(({ severity }) => severity));
    const count = (severity: string): number => severities.filter((each) => each === severity).length;
    const known = (texts: string[]): string =>
      `${texts.filter((text) => !text.includes('unknown')).length} of ${texts.length}`;
    rows[project] = {
      recognised: `${files.filter(({ text }) => x87.recognises(sourceOf(text))).length} of ${files.length}`,
      errors: count('error'),
      warnings: count('warning'),
      notes: count('info'),
      'routines known': known(analyses.flatMap(({ lenses }) => lenses().map(({ title }) => words(title)))),
      'hints known': known(analyses.flatMap(({ hints }) => hints().map(({ text }) => words(text)))),
      'lost pops caught': await deletions(files, popping, missed),
      'lost loads caught': await deletions(files, pushing, missed),
    };
  }
  console.table(rows);
  if (missed.length > 0) console.log(`Not caught:\n${missed.join('\n')}`);
}
