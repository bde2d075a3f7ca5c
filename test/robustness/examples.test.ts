import { describe, expect, test } from 'vitest';
import { hasErrors } from '../../server/src/core/diagnostic';
import { decodeSource } from '../../server/src/core/source';
import { languages } from '../../server/src/languages';
import { detectLanguage } from '../../server/src/service/detect';
import { Wording } from '../../server/src/service/wording';
import { examples, fileOf, surroundings } from '../support/examples';
import { programs } from '../support/programs';

/** Every figure and message, by its line. */
async function findings(language, uri, bytes) {
  const blank = fileOf(language, uri, '');
  const file = blank.withSource(decodeSource(uri, bytes));
  const analysis = await file.refine(await file.analyze(surroundings), surroundings);
  const all = [
    file.present(analysis.diagnostics),
    analysis.loops?.(),
    analysis.statements?.(),
    analysis.lenses?.(),
    analysis.hints?.(),
  ];
  const positional = ['column', 'endColumn', 'endLine', 'fixes'];
  return JSON.stringify(new Wording().data(all), (key, value) => (positional.includes(key) ? undefined : value), 1);
}

const savings = {
  'CRLF and a byte-order mark': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'UTF-16, little-endian': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16, big-endian': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'CR, and none at the end': (text) => Buffer.from(text.trimEnd().replaceAll('\n', '\r')),
  'tabs, and spaces at line ends': (text) => Buffer.from(text.replace(/ {2,}/g, '\t').replaceAll('\n', '  \n')),
  'Ctrl-Z and what a disk left after it': (text) => Buffer.from(`${text}\x1a\x1a\0\0 ADD`),
  'a comment in GBK': (text, [open, close = '']) =>
    Buffer.concat([
      Buffer.from(`${text}\n${open} `),
      Buffer.from([0xd1, 0xad, 0xbb, 0xb7]),
      Buffer.from(` ${close}\n`),
    ]),
};

describe.for(examples)('$name', ({ language, uri, text }) => {
  test('gives the same result however it is saved', async () => {
    const expected = await findings(language, uri, Buffer.from(text));
    const comment = language.commentIn?.(fileOf(language, uri, text).source) ?? language.comments[0];
    for (const [saving, save] of Object.entries(savings)) {
      const found = await findings(language, uri, save(text, comment));
      expect(found.replace(/(\\t| )+/g, ' '), saving).toBe(expected.replace(/ +/g, ' '));
    }
  });

  test('is claimed by no other language', () => {
    const { source } = fileOf(language, 'file:///example.asm', text);
    expect(languages.filter((other) => other !== language && other.recognises(source))).toEqual([]);
  });
});

test.for(programs)('$name is told by its content, and has no error', async ({ id, text }) => {
  const uri = 'file:///program.asm';
  const language = detectLanguage(fileOf(languages[0], uri, text(30)).source);
  expect(language?.id).toBe(id);
  expect(hasErrors((await fileOf(language, uri, text(30)).analyze(surroundings)).diagnostics)).toBe(false);
});
