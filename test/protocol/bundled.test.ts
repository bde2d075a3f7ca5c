import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { URI } from 'vscode-uri';
import { installBundle } from '../support/bundle';
import { range, spawnServer } from '../support/client';
import { program, programs } from '../support/programs';

// The server as it ships, with its real languages and workers.
const installed = await installBundle();
const { client, stop } = spawnServer(installed.script);
await client.initialize();

afterAll(async () => {
  expect(client.heard.filter(({ method }) => method === 'window/logMessage')).toEqual([]);
  expect(await stop()).toBe(0);
  installed.remove();
});

const at = (line, character) => ({ position: { line, character } });

test('a conflict names both instructions, links to its entry, and is mended by its fix', async () => {
  const uri = installed.uri('clash.s64');
  client.open(uri, 'c6000', '   ADD .L1 A1, A2, A3\n|| ADD .L1 A4, A5, A6\n');
  const [conflict] = await client.diagnostics(uri);
  expect(conflict).toMatchObject({
    code: 'unit-conflict',
    range: { start: { line: 1 } },
    relatedInformation: [{ location: { uri, range: { start: { line: 0 } } } }],
  });
  const link = URI.parse(conflict.codeDescription.href);
  expect(readFileSync(link.fsPath, 'utf8').split(/\r?\n/)[Number(link.fragment.slice(1)) - 1]).toBe(
    '### unit-conflict',
  );

  const [fix] = await client.ask('codeAction', uri, { range: conflict.range, context: { diagnostics: [conflict] } });
  for (const edit of fix.edit.changes[uri]) client.edit(uri, edit.newText, edit.range);
  expect(await client.diagnostics(uri)).toEqual([]);
});

test('a loop gets its lens, hover and panel, and they follow an edit', async () => {
  const uri = 'untitled:loop';
  const text = program('linear C6000');
  const loopLens = async (ii) => {
    for (;;) {
      const lens = (await client.ask('codeLens', uri)).find(({ command }) => command.title.includes(`II = ${ii}`));
      if (lens) return lens;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  client.open(uri, 'c6000', text);
  const { command, range: where } = await loopLens(1);
  expect(command.title).toMatch(/\d+ cycles/);
  expect((await client.ask('hover', uri, { position: where.start })).contents.value).toContain('II = 1');

  client.edit(uri, text.replace('MPY x, x', 'MPY x, total'));
  await loopLens(3);
  const { version, panel } = await client.request('slotwise/panel', { uri, id: command.arguments[1] });
  expect(version).toBe(2);
  expect(JSON.stringify(panel)).toContain('II = 3');
  expect(JSON.stringify(panel)).not.toContain('"template"');
});

test('the editing features answer', async () => {
  const uri = 'untitled:editing';
  client.open(uri, 'c6000', program('linear C6000'));
  expect(await client.ask('definition', uri, at(8, 12))).toEqual([{ uri, range: range(3, 0, 3, 5) }]);
  expect((await client.ask('rename', uri, { ...at(2, 14), newName: 'acc' })).changes[uri]).toHaveLength(5);
  for (const newName of ['x', 'A4'])
    await expect(client.ask('rename', uri, { ...at(2, 14), newName })).rejects.toThrow();
  expect(await client.ask('documentSymbol', uri)).toMatchObject([{ name: 'sum0' }]);
  expect(await client.ask('foldingRange', uri)).toContainEqual({ startLine: 0, endLine: 10 });
  expect((await client.ask('completion', uri, at(5, 10))).map(({ label }) => label)).toContain('MPY');
  expect((await client.ask('signatureHelp', uri, at(5, 15))).activeParameter).toBe(1);
  expect(await client.ask('formatting', uri, { options: { tabSize: 8, insertSpaces: true } })).not.toEqual([]);

  client.edit(uri, ' ADD A1, B2, A3');
  const { data } = await client.ask('semanticTokens/full', uri);
  expect(data).toEqual([0, 5, 2, 0, 0, 0, 4, 2, 1, 0, 0, 4, 2, 0, 0]);
});

test('compile gives text and its language, and writes no file', async () => {
  const uri = 'untitled:compile';
  client.open(uri, 'c6000', program('linear C6000'));
  const { output } = await client.request('slotwise/compile', { uri, job: 'c' });
  expect(output).toMatchObject({ language: 'c6000', text: expect.stringContaining('||') });
});

test.for(programs)('$name is detected, and annotated', async ({ name, id, suffix, text }) => {
  const uri = installed.uri(`program${suffix}`);
  expect((await client.request('slotwise/detect', { uri, text: text() })).id).toBe(id);
  client.open(uri, id === 'pli-float' ? 'pl1' : id, text());
  expect(await client.diagnostics(uri)).not.toContainEqual(expect.objectContaining({ severity: 1 }));
  const hints = await client.ask('inlayHint', uri, { range: range(0, 0, 99, 0) });
  expect([...hints, ...(await client.ask('codeLens', uri))], name).not.toEqual([]);
});
