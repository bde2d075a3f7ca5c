import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { programs } from '../../support/programs';
import { clickLens, eventually, execute, hint, hover, open, output, panel, test, uriOf } from './support';

for (const [index, { name, id, suffix, text }] of programs.entries()) {
  test(`${name} is known by its content or its suffix, and its comments toggle`, async () => {
    const document = await open(`examples/program${index}${id === 'pli-float' ? suffix : '.asm'}`, text(30));
    await eventually(() => assert.equal(document.languageId, id));
    await eventually(async () => {
      if (!document.isDirty) await execute('editor.action.commentLine');
      assert.match(document.lineAt(0).text, /^\s*(;|\/\*)/);
    });
  });
}

test('MIPS shows its stalls, pipelines a loop and checks an answer', async () => {
  const document = await open('examples/mips/scale.mips');
  await hint(document, /3 stalls/);
  await hover(document, /^loop:/m, /II = 6/);
  await clickLens(document, /II = 6/);
  await panel(/loop/);
  await clickLens(document, /^Pipeline/);
  assert.equal((await output(/mul\.d/)).languageId, 'mips-dlx');

  const answer = uriOf('examples/mips/student-answer.mips');
  await execute('slotwise.verifyAgainst', document.uri, answer);
  await panel(/Verif/);
  await eventually(() => assert.notDeepEqual(vscode.languages.getDiagnostics(answer), []));
});
