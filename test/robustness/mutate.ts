import type { Random } from '../../server/src/core/random';

const fragments = [
  ...'()[]{}<>,.:;*+-/\\|&!~^%$#@=?\'"` \t\n\r',
  ...[
    '||',
    '/*',
    '*/',
    '**',
    '++',
    '--',
    '<<',
    '::',
    '\r\n',
    '\uFEFF',
    '\x1a',
    '\x0c',
    '\u00A0',
    '汇编',
    '😀',
    'ß',
    'İ',
  ],
  ...['0', '1', '-1', '31', '32', '255', '65536', '2147483648', '99999999999999999999', '1e999', '0x', '0FFFFH', '.5'],
  ...['__proto__', 'constructor', 'toString', '<b>', '; slotwise: '],
];

const wordsOf = (text: string) => [...text.matchAll(/[.%$]?\w+/g)];
const splice = (text: string, at: number, length: number, insert = '') =>
  text.slice(0, at) + insert + text.slice(at + length);

function replaceWord(text: string, random: Random, replacement: string) {
  const word = random.pick(wordsOf(text));
  return word ? splice(text, word.index, word[0].length, replacement) : text;
}

function editLines(text: string, random: Random, edit: (lines: string[], at: number) => unknown) {
  const lines = text.split('\n');
  edit(lines, random.below(lines.length));
  return lines.join('\n');
}

/** What half-typed, mispasted and damaged files look like. `donor` is another text in the same language. */
const mutations: ((text: string, random: Random, donor: string) => string)[] = [
  (text, random) => splice(text, random.below(text.length), 1 + random.below(6)),
  (text, random) => splice(text, random.below(text.length), random.below(2), random.pick(fragments)),
  (text, random) => text.slice(0, random.below(text.length)),
  (text, random) => text.slice(random.below(text.length)),
  (text, random) => replaceWord(text, random, random.pick(fragments)),
  (text, random) => replaceWord(text, random, random.pick(wordsOf(text))?.[0]),
  (text, random, donor) => replaceWord(text, random, random.pick(wordsOf(donor))[0]),
  (text, random) => editLines(text, random, (lines, at) => lines.splice(at, 1 + random.below(3))),
  (text, random) => editLines(text, random, (lines, at) => lines.splice(at, 0, random.pick(lines))),
  (text, random) => editLines(text, random, (lines, at) => lines.splice(at, 2, lines.slice(at, at + 2).join(' '))),
  (text, random) =>
    editLines(text, random, (lines, at) => lines.splice(at, 0, ...lines.splice(random.below(lines.length), 1))),
  (text, random) =>
    editLines(text, random, (lines, at) => lines.splice(at, 1, lines[at].slice(0, random.below(lines[at].length)))),
  (text, random, donor) => editLines(text, random, (lines, at) => lines.splice(at, 0, random.pick(donor.split('\n')))),
];

export function mutate(text: string, donor: string, random: Random): string {
  let mutant = text;
  for (let count = 1 + random.below(1 + random.below(8)); count > 0; count--) {
    mutant = random.pick(mutations)(mutant, random, donor);
  }
  return mutant;
}
