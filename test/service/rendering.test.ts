import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { paragraph } from '../../server/src/core/view';
import { blocksMarkdown } from '../../server/src/service/markdown';
import { blocksText } from '../../server/src/service/plain-text';

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });

const pieces = [...'\\`*_[]()<>&|~#!-+=.:1a \n', '<b>', '&lt;', '```', 'http://a.test', 'a@b.test', '1. ', '---'];
const markup = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));

const places = {
  paragraph: (text) => paragraph(text),
  strong: (text) => paragraph({ text, strong: true }),
  code: (text) => paragraph({ text, code: true }),
  list: (text) => ({ kind: 'list', items: [text] }),
  cell: (text) => ({ kind: 'table', columns: [''], rows: [{ cells: [text] }] }),
  'code in a cell': (text) => ({ kind: 'table', columns: [''], rows: [{ cells: [{ text, code: true }] }] }),
};

test.for(Object.keys(places))("the user's text stays text in a hover: %s", (place) => {
  const rendered = (text) => markdown.render(blocksMarkdown([places[place](text)]));
  const property = fc.property(markup, (text) => {
    const html = rendered(text);
    expect(html).not.toMatch(/<(?!\/?(p|strong|code|ul|li|table|thead|tbody|tr|th|td)[ >])/);
    const shown = html.replace(/<.*?>/g, '').trim();
    expect(shown).toBe(markdown.utils.escapeHtml(text.replace(/\s+/g, ' ').trim()));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a listing cannot close its own fence', () => {
  const html = markdown.render(blocksMarkdown([{ kind: 'listing', lines: [{ text: '```' }, { text: '<b>' }] }]));
  expect(html).toBe('<pre><code class="language-text">```\n&lt;b&gt;\n</code></pre>\n');
});

test('figures stay readable in the raw text of a hover', () => {
  expect(blocksMarkdown([paragraph('II = 2 (1.5 on .M1)')])).toBe('II = 2 (1.5 on .M1)');
});

test('a terminal gets aligned columns, and no control characters', () => {
  const rows = [
    { cells: ['循环', [{ text: 'LDW', subscript: '0' }, { text: 'B' }], 'x'] },
    { cells: ['\x1b[2J', '', 'y'] },
  ];
  expect(blocksText([{ kind: 'table', columns: ['Name', '0', '1'], rows }]).split('\n')).toEqual([
    'Name  0          1',
    '循环  LDW[0], B  x',
    '\uFFFD[2J             y',
  ]);
});
