import { describe, expect, test } from 'vitest';
import { limits } from '../../../server/src/core/limits';
import { complaints, listing, read, show } from './support';

describe('substitution', () => {
  test('follows each binding, for operands and mnemonics alike', async () => {
    const text = ' .asg A4, x\n .asg x, y\n .asg "*+x[1]", slot\n .asg B, JUMP\n .asg B5, x\n LDW slot, y\n JUMP.S2 x';
    expect(await listing(text)).toEqual(['LDW *+B5[1], A4', 'B .S2 B5']);
  });

  test('stops at a name that it has met', async () => {
    expect(await listing(' .global x\n .asg "x", y\n .asg "y", x\n MVKL x, A1')).toEqual(['MVKL x, A1']);
  });

  test('takes defines from the options', async () => {
    const defines = ['FAST', 'N=0x10', 'OUT=A9'];
    expect(await listing(' .if $isdefed("FAST") & FAST\n MVK N, OUT\n .endif', { defines })).toEqual(['MVK 16, A9']);
  });
});

describe('conditionals', () => {
  test.each([
    ['c62x', 'NOP 3'],
    ['c64x', 'NOP 2'],
    ['c674x', 'NOP 1'],
  ])('know the CPU %s', async (cpu, expected) => {
    const text = ` .if .TMS320C6400_PLUS
 .if $asmver < 430
 rubbish (
 .else
 NOP 1
 .endif
 .ELSEIF .TMS320C6400
 NOP 2
 .else
 NOP 3
 .endif`;
    expect(await listing(text, { cpu })).toEqual([expected]);
  });

  test('report what is missing', async () => {
    expect(await complaints(' .if BOARD = 0\n .emsg "pick a board"\n .endif\n .else\n .if 1')).toMatchInlineSnapshot(`
      " .if BOARD = 0
           ^^^^^ warning undefined-symbol: BOARD is not defined, so it counts as 0. Add it to the defines to choose.
       .emsg "pick a board"
       ^^^^^^^^^^^^^^^^^^^^ warning source-message: .emsg: pick a board
       .else
       ^^^^^ error syntax-error: .else has no .if before it.
       .if 1
       ^^^^^ error syntax-error: This conditional is never closed."
    `);
  });
});

describe('a macro', () => {
  test('has its own parameters and labels, and starts in the packet that calls it', async () => {
    const text = `wait .macro r, rest
! not copied
top? [r] B top?
 ADD rest
 .endm
 wait A1, A2, A3, A4
 NOP
|| WAIT B1, "B2, B3, B4"`;
    expect(await listing(text)).toEqual([
      ...['top$2$:', '[A1] B top$2$', 'ADD A2, A3, A4', 'NOP', 'top$3$:', '|| [B1] B top$3$', 'ADD B2, B3, B4'],
    ]);
  });

  test('walks lists, pastes names and takes substrings', async () => {
    const text = `save .macro list
 .var item, side
 .loop
 .break $ismember(item, list) = 0
 .asg :item(1):, side
 .if $symcmp(side, "A") = 0 & $isreg(item)
at:item: STW item, *B15--[$symlen(item)]
 .elseif $iscons(item) = 3
 .mexit
 .endif
 .endloop
 NOP
 .endm
 save A1, B2, A10, 0x1, A3`;
    expect(await listing(text)).toEqual(['atA1:', 'STW A1, *B15--[2]', 'atA10:', 'STW A10, *B15--[3]']);
  });

  test('may recur, and define another', async () => {
    const text = `make .macro
down .macro n
 .if n > 0
 NOP n
 .eval n - 1, n
 down n
 .endif
 .endm
 .endm
 make
 down 2`;
    expect(await listing(text)).toEqual(['NOP 2', 'NOP 1']);
  });

  test('has its faults at the definition, with the call that led there', async () => {
    const [{ span }] = (await read('m .macro x\n ADDD x, x, x\n .endm\n NOP\n m A1')).diagnostics;
    expect(span).toMatchObject({
      line: 1,
      column: 1,
      endColumn: 5,
      expandedFrom: { line: 4, column: 1, endColumn: 5 },
    });
  });

  test('left open is one error', async () => {
    expect(await complaints('m .macro\n NOP')).toMatchInlineSnapshot(`
      "m .macro
        ^^^^^^ error syntax-error: .macro has no .endm."
    `);
  });
});

test('.loop repeats, and says each thing once', async () => {
  expect(await listing(' .eval 0, i\n .loop 3\n ZERO A:i:\n .eval i+2, i\n .endloop')).toEqual([
    'ZERO A0',
    'ZERO A2',
    'ZERO A4',
  ]);
  expect((await read(' .loop\n NOOP\n .endloop')).diagnostics).toHaveLength(1);
});

describe('an include', () => {
  test('is read from the include paths', async () => {
    const files = { 'inc/regs.h62': ' .asg A4, x\n .copy more.inc', 'inc/more.inc': 'N .set 3' };
    expect(await listing(' .include "regs.h62"\n MVK N, x', { includePaths: ['inc'] }, files)).toEqual(['MVK 3, A4']);
  });

  test('that is missing is one warning, and silences what depends on it', async () => {
    const text = ' .include gone.inc\n PUSH A4\n MV SP, A5\n MVK SIZE, A6\n .if FAST\n .emsg "no"\n .endif\n ZERO A7';
    const { diagnostics, sections, procedures } = await read(text);
    expect([diagnostics.map(({ code }) => code), procedures]).toEqual([['missing-include'], []]);
    expect(sections[0].items.map(show)).toEqual(['unknown', 'unknown', 'MVK SIZE, A6', 'unknown', 'ZERO A7']);
  });

  test('of C declarations is not modelled', async () => {
    const { diagnostics } = await read(' .cdecls C\n %{\n #include "a.h"\n int x;\n %}\n LDW *+A4(S.field), A5');
    expect(diagnostics.map(({ code }) => code)).toEqual(['not-modelled']);
  });
});

test.each([
  ['brackets', ` MVK ${'('.repeat(100_000)}1, A0`],
  ['conditionals', ' .if 1\n'.repeat(limits.nesting + 1)],
  ['structures', ' .struct\n'.repeat(limits.nesting + 1)],
  ['long lines', ` .loop 10000\n .title ${'1,'.repeat(90)}\n .endloop`],
  ['filled space', ' .loop\n .space 65000, 1\n .endloop'],
  ['macros', 'm .macro\n m\n .endm\n m'],
  ['includes', ' .include main'],
  ['repetitions', ' .loop 2000000000\n\n .endloop'],
  ['a text that doubles', ' .asg 1, x\n .loop\n .asg x+x, x\n .endloop'],
  [
    'names that double',
    `${Array.from({ length: 40 }, (_, n) => ` .asg "x${n + 1} x${n + 1}", x${n}\n`).join('')} NOP x0`,
  ],
  ['a chain of constants', Array.from({ length: 5000 }, (_, n) => `k${n} .set k${n + 1}\n`).join('')],
])('past the limit on %s, the file is refused', async (_, text) => {
  const { diagnostics } = await read(text, {}, { main: text });
  expect(diagnostics.map(({ code }) => code)).toEqual(['limit-exceeded']);
});
