import { describe, expect, test } from 'vitest';
import { words } from '../../../server/src/core/message';
import { blocksText } from '../../../server/src/service/plain-text';
import { Wording } from '../../../server/src/service/wording';
import { x87 } from '../../../server/src/x87/language';
import { cursor, sourceOf } from '../../support/language';
import { analysisOf, hints, lastHint, lines } from './support';

async function at(marked: string) {
  const { text, at } = cursor(lines(marked));
  return { analysis: await analysisOf(text), at };
}

const shown = (blocks): string => blocksText(new Wording().blocks(blocks));

describe('hints', () => {
  test('name what each register holds, ST0 first', async () => {
    expect(
      await hints('f: fld dword [x] / mov eax, 1 / fldpi / fxch / fsubrp / fchs / fsincos / ffree st0 / fincstp / ret'),
    ).toEqual([
      '[1] x',
      '[2] π | x',
      '[2] x | π',
      '[1] x - π',
      '[1] -(x - π)',
      '[2] cos(-(x - π)) | sin(-(x - π))',
      '[1] – | sin(-(x - π))',
      '[1] sin(-(x - π))',
      '[1] sin(-(x - π))',
    ]);
  });

  test.for([
    [
      'a loop keeps what it does not change',
      'f: fld x / fldz / .a: fadd st0, st1 / loop .a / fxch',
      '[2] x | st0@3 + x',
    ],
    ['a long formula goes by its line', 'fld first_long_name / fmul second_long_name', '[1] st0@2'],
    ['a call keeps what its routine does not touch', 'g: fld1 / ret / f: fld x / call g / fxch', '[2] x | g()'],
    ['paths that differ', 'f: fld x / jz .a / fld x / .a: fabs', '[1–2] abs(x) | x?'],
    ['a fault', 'fld1 / faddp', '[underflow]'],
    ['what follows one', 'fld1 / faddp / fld1', '[unknown]'],
  ])('%s', async ([, text, hint]) => {
    expect(await lastHint(text)).toBe(hint);
  });

  test('stand after the instruction, once for a macro, and not in integer code', async () => {
    const analysis = await analysisOf(
      '%macro m 0 / fld1 / fld1 / %endmacro / f: m ; two / fcompp / ret / g: call h / ret',
    );
    expect(analysis.hints().map(({ at }) => [at.line, at.column])).toEqual([
      [4, 4],
      [5, 6],
      [6, 3],
    ]);
  });
});

test('a hover gives Intel’s meaning of an AT&T instruction, and the stack around it', async () => {
  const { analysis, at: position } = await at('flds a / flds b / fsu‸brp');
  expect(shown(analysis.hover(position).blocks)).toMatchInlineSnapshot(`
    "FSUBRP Subtracts. In Intel’s manuals it is FSUBP.
    ST1 ← ST1 - ST0 Pops 1 value.
    FPU stack: 2 values, then 1 value

         Before  After
    ST0  b       a - b
    ST1  a"
  `);
});

test('a routine has a lens and a panel', async () => {
  const analysis = await analysisOf(
    'f: fld x / call g / jz .a / fabs / .a: ret / g: fld1 / faddp / ret / h: LOAD a / fchs / ret / k: ret',
  );
  expect(analysis.lenses().map(({ title }) => words(title))).toEqual([
    'FPU stack: 2 of 8 registers, returns with 1 value',
    'FPU stack: 2 of 8 registers, returns with 1 value',
    'FPU stack: depth unknown',
  ]);
  const panel = await analysis.panels()[0].view({}, new AbortController().signal);
  expect(shown(panel.sections[0].blocks)).toMatchInlineSnapshot(`
    "Line  Instruction  ST0
    1     f: fld x     x
    2     call g       g()
    3     jz .a        g()
    4     fabs         abs(g())
    5     .a: ret      st0@5"
  `);
});

test('symbols have their kinds, uses and extents', async () => {
  const analysis = await analysisOf(
    '#define K 4 / .globl f / f: flds x+K / 1: jz 1b / jmp 1f / 1: ret / .data / x: .float 1',
  );
  const summary = analysis
    .symbols()
    .map(({ name, kind, references, extent }) => [name, kind, references.map(({ line }) => line), extent?.endLine]);
  expect(summary).toEqual([
    ['f', 'procedure', [1], 5],
    ['1', 'label', [3], undefined],
    ['1', 'label', [4], undefined],
    ['x', 'variable', [2], undefined],
    ['K', 'macro', [2], undefined],
  ]);
});

describe('completion', () => {
  async function offered(marked: string): Promise<string[]> {
    const { analysis, at: position } = await at(marked);
    return analysis
      .completions(position)
      .map(({ label, kind, detail }) => (kind === 'register' && detail ? `${label} ${detail}` : label));
  }

  test('offers mnemonics in the syntax and the case at hand', async () => {
    expect(await offered('fld %st(0) / fl‸')).toEqual(expect.arrayContaining(['fld', 'fldt', 'fildll', '.globl']));
    expect(await offered('fld st0 / a: FL‸')).toContain('FLDPI');
    expect(await offered('fld st0 / ‸')).not.toContain('fldt');
  });

  test('offers what an operand can be', async () => {
    expect((await offered('fld qword [x] / fldpi / fxch st‸0')).slice(0, 3)).toEqual(['st0 π', 'st1 x', 'st2']);
    expect(await offered('f: fild ‸ / .data / n: .long 1 / .globl f')).toEqual(['n']);
    expect(await offered('f: jmp ‸ / section .data / n: dd 1')).toEqual(['f']);
  });

  test.for(['fld1 ; f‸', 'fld %st # f‸', '/* a / f‸ */ fld %st'])('offers nothing in %s', async (marked) => {
    expect(await offered(marked)).toEqual([]);
  });
});

test('signature help follows the order of the syntax', async () => {
  const { analysis, at: position } = await at('faddp %st, ‸');
  expect(analysis.signatureHelp(position)).toMatchObject({
    signatures: [{ parameters: ['%st(0)', '%st(i)'] }],
    activeParameter: 1,
  });
});

test('a comment is written as the file’s assembler reads it', () => {
  expect(['fld %st(0)', 'fld st0', 'fld st(0)'].map((text) => x87.commentIn(sourceOf(text))[0])).toEqual([
    '#',
    ';',
    ';',
  ]);
});
