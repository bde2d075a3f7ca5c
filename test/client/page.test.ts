import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { livePage, reportPage } from '../../client/webview/page';
import { lineSpan } from '../../server/src/core/source';

/** Every kind of block, with `text` in every place that holds words. */
function panelOf(text) {
  const item = { text, tooltip: text, subscript: text, span: lineSpan('file:///home/student/a.sa', 0, 0, 1) };
  const blocks = [
    { kind: 'paragraph', parts: [text, item] },
    { kind: 'list', items: [text, item] },
    { kind: 'listing', lines: [{ ...item, comment: text }] },
    { kind: 'table', columns: [text, text], groups: [{ title: text, columns: 2 }], rows: [{ cells: [text, [item]] }] },
    { kind: 'graph', nodes: [{ ...item, detail: text }], edges: [{ from: 0, to: 0, label: text }], legend: [item] },
    { kind: 'chart', axis: text, bars: [{ ...item, value: 1, mark: text }], limit: { value: 2, label: text } },
    { kind: 'controls', controls: [{ kind: 'input', name: text, label: text, value: text }] },
  ];
  return { title: text, summary: blocks, sections: [{ title: text, blocks }] };
}

const bodyOf = (page) => /<main>(.*)<\/main><script id="data"/s.exec(page)[1];

test('markup in any text stays text', () => {
  const markup = '"></script></title><!--<marquee onstart=x>';
  const page = reportPage(markup, [panelOf(markup), panelOf(markup)], 'en');
  expect(page).not.toContain('<marquee');
  expect(page.match(/<\/script>/g)).toHaveLength(2);
  const { report } = JSON.parse(/<script id="data"[^>]*>(.*?)<\/script>/s.exec(page)[1]);
  expect(report.panels[0].title).toBe(markup);
});

test.each([
  ['report', reportPage('a.sa', [panelOf('x')], 'en')],
  ['panel', livePage('en')],
])('the policy of a %s allows its own script and style, and nothing else', (_, page) => {
  const hash = (tag) => createHash('sha256').update(new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(page)[1]);
  expect(/"Content-Security-Policy" content="([^"]*)"/.exec(page)[1]).toBe(
    `default-src 'none'; base-uri 'none'; script-src 'sha256-${hash('script').digest('base64')}'; style-src 'sha256-${hash('style').digest('base64')}'`,
  );
  expect(bodyOf(page)).not.toMatch(/ (style|src)=/);
});

test("a report reads without its script, and does not name the user's folders", () => {
  const page = reportPage('a.sa', [panelOf('LDW')], 'en');
  expect(bodyOf(page)).toMatch(/<h1>LDW<\/h1>.*<table>.*<svg/s);
  expect(page).not.toContain('student');
});

test('a long table comes in pages, and a long chart keeps its peak', () => {
  const rows = Array.from({ length: 20_000 }, (_, at) => ({ cells: [String(at)] }));
  const bars = rows.map((_, at) => ({ text: 'depth', value: at === 12_345 ? 9 : 1 }));
  const summary = [
    { kind: 'table', columns: ['n'], rows },
    { kind: 'chart', axis: 'depth', bars },
  ];
  const body = bodyOf(reportPage('a', [{ title: 'a', summary, sections: [] }], 'en'));
  expect(body).toContain('Rows 1–500 / 20000');
  expect(body.match(/class="bar"/g)).toHaveLength(400);
  expect(body).toContain('depth (9)');
});
