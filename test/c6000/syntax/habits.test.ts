import { describe, expect, test } from 'vitest';
import { complaints, listing, read } from './support';

describe("what TI's guides allow", () => {
  test.each([
    [
      "a macro sees its caller's parameters",
      'inner .macro y\n ADD x, y, z\n .endm\nouter .macro x, y, z\n inner A9\n .endm\n outer A1, A2, A3',
      ['ADD A1, A9, A3'],
    ],
    [
      'a symbol is passed by variable',
      'twice .macro n, list\n .eval 2 * n, n\n ADD list\n .endm\n .asg 2, k\n .asg "A1, A2, A3", l\n twice k, l\n NOP k',
      ['ADD A1, A2, A3', 'NOP 4'],
    ],
    [
      'a macro names the macro that it defines',
      'make .macro m\nm .macro\n NOP\n .endm\n .endm\n make rest\n rest',
      ['NOP'],
    ],
    ['a macro wraps its instruction', 'abs .macro r\n ABS r, r\n .endm\n abs A1', ['ABS A1, A1']],
    ['two macros differ in case', 'm .macro\n NOP 1\n .endm\nM .macro\n NOP 2\n .endm\n m\n M', ['NOP 1', 'NOP 2']],
    ['a comment is not substituted', 'm .macro x\n NOP ; :x(1/0):\n .endm\n m 1', ['NOP']],
    ['a register is named like a mnemonic', ' .map B/B3\n B .S2 B', ['B .S2 B3']],
    ['.map takes an alias', ' .asg A15, FP\n .map x/FP\n .map x/FP, y/A1\n MV x, y', ['MV A15, A1']],
    ['.map ends at a procedure', ' .map x/A1\nf .cproc x\n ZERO x\n .endproc', ['ZERO x']],
    [
      'a section is a symbol',
      ' .bss n, 4\n MVKL .bss, B14\n MVKH .bss + 4, B14',
      ['MVKL .bss, B14', 'MVKH .bss+4, B14', 'n:', 'space 4'],
    ],
    [
      'a predefined symbol is an operand',
      ' MVK .BIG_ENDIAN, A0\n MVK .S1 .LITTLE_ENDIAN, A0',
      ['MVK 0, A0', 'MVK .S1 1, A0'],
    ],
    ['SPMASK names units with dots', ' SPMASK .D1\n SPMASK .L1, .S2', ['SPMASK D1', 'SPMASK L1, S2']],
    ['.mdep lacks its operands', 'f .cproc\n .mdep\n NOP\n .endproc', ['NOP']],
    ['space has a bank offset', ' .bss a, 4, 8, 2', ['space 2', 'a:', 'space 4']],
    ['an enumeration', 'e .enum\nx .emember 3\ny .emember\n .endenum\n NOP e.y', ['NOP 4']],
  ])('%s', async (_, text, expected) => expect(await listing(text)).toEqual(expected));

  test('local labels end at an include', async () => {
    const { diagnostics } = await read('x? B x?\n .copy a.inc\nx? B x?', {}, { 'a.inc': 'x? B x?' });
    expect(diagnostics).toEqual([]);
  });

  test('a constant of several characters is read, though its value is not known', async () => {
    const { sections, diagnostics } = await read(` .word '"D'`);
    expect([diagnostics, sections[0].items[0].relocations.length]).toEqual([[], 1]);
  });

  test('C declarations do not make a file GNU', async () => {
    const { sections } = await read(' .cdecls C\n %{\n#include "a.h"\n %}\n NOP 1 + 1 << 2');
    expect(sections[0].items[0].operands[0].value).toBe(8);
  });
});

describe('what compilers write', () => {
  test('a C name that is also a register', async () => {
    const text = ' .asg B15, SP\n .global ||SP||\n MVKL ||b0||, A3\n LDW *+B14(||SP||), B0\n||b0||:';
    expect(await listing(text)).toEqual(['MVKL ||b0||, A3', 'LDW *+B14(||SP||), B0', '||b0||:']);
    expect(await listing(' .globl a1\n callp .s2 (a1), B3')).toEqual(['CALLP .S2 a1, B3']);
  });

  test('exception tables and wide padding', async () => {
    const text = ' .symdepend "pr3", ".c6xabi.exidx:.text"\n .ulong $EXIDX_FUNC("f")\n .bits 0, 224';
    expect((await listing(text)).map((item) => item.slice(0, 8))).toEqual(['00000000', 'space 28']);
  });
});

describe("GNU's habits", () => {
  test('several labels before a directive', async () => {
    expect(await listing(' .globl f\nf: g: 1: .byte 1\n b 1b')).toEqual(['f:', 'g:', '$1$1:', '01', 'B $1$1']);
  });

  test('a #define with any number of arguments', async () => {
    const text =
      '#define OP(name, args...) name args\n#define SUM(...) add __VA_ARGS__\n OP(mv, A1, A2)\n SUM(A1, A2, A3)';
    expect(await listing(text)).toEqual(['MV A1, A2', 'ADD A1, A2, A3']);
  });

  test('a macro from a header that the build forces in', async () => {
    const { diagnostics } = await read(' .globl f\nENTRY(f)\n nop\nEND(f)');
    expect(diagnostics.map(({ code, severity }) => [code, severity])).toEqual([['missing-include', 'warning']]);
  });
});

test.each([
  [' .if 1', 'error'],
  [' .if !.TMS320C6200', 'warning'],
  [' .if !$isdefed("CHIP")', 'warning'],
])('.emsg under %j, which another build may skip, is of severity %s', async (condition, severity) => {
  expect((await read(`${condition}\n .emsg "no"\n .endif`)).diagnostics).toMatchObject([{ severity }]);
});

test.each([' .if $isdefed("FAST") = 0', ' .ifndef FAST', '#if !defined(FAST)'])(
  'after a missing include, %j is not guessed',
  async (condition) => {
    const { diagnostics, sections } = await read(` .include "config"\n${condition}\n MV ,\n .else\n NOP\n .endif`);
    expect(diagnostics.map(({ code }) => code)).toEqual(['missing-include']);
    expect(sections[0].items.map(({ kind }) => kind)).toEqual(['unknown']);
  },
);

test('.trip on a variable is only a warning', async () => {
  expect(await complaints('f .cproc n\nl: .trip n\n .endproc')).toContain('warning invalid-operand');
});
