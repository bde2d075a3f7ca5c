import { describe, expect, test } from 'vitest';
import { fullKernel } from '../sim/support';
import { carets, fixed, found, lines } from './support';

const mpy = 'MPY .M1 A1,A2,A3';
const add = 'ADD .L1 A1,A2,A3';
const adddp = 'ADDDP .L1 A5:A4,A7:A6,A9:A8';
const cFunction = (body: string) => ` .global f\nf:${lines(`${body} | B B3 | NOP 5`)}`;

test('results that land together from different cycles', async () => {
  expect(await carets(lines(`${mpy} | ${add}`))).toMatchInlineSnapshot(`
    "
     ADD .L1 A1,A2,A3
     ^^^^^^^^^^^^^^^^ error write-conflict: ADD writes A3 in the cycle in which the result of MPY on line 1, issued 1 cycle before, lands there. That leaves it undefined.
    "
  `);
});

test.each([
  ['a load and a later write', `LDW *A4,A3 | NOP 3 | ${add}`, '3 error write-conflict'],
  ['a cycle later', `LDW *A4,A3 | NOP 4 | ${add}`, ''],
  ['opposite senses of one value', `[B0] ${mpy} | [!B0] ${add}`, ''],
  ['one sense of one value', `[B0] ${mpy} | [B0] ${add}`, '2 error write-conflict'],
  ['unrelated predicates', `[B0] ${mpy} | [B1] ${add}`, ''],
  ['across a back edge', `\nloop: ${add} | [B0] B loop | NOP 4 | ${mpy}`, '2 error write-conflict'],
  ['at the target of a branch', `B on | NOP 4 | ${mpy} | NOP\non: ${add}`, '5 error write-conflict'],
  ['not after a branch that left', `B on | NOP 4 | ${mpy} | ${add}\non: NOP`, ''],
  ['a NOP cut short', `B on | NOP 2 | LDW *A4,A3 | NOP 9\non: NOP | ${add}`, '6 error write-conflict'],
  ['label+4 skips an instruction', `B on+4 | NOP 4 | ${mpy}\non: ${add} || MVK .S1 1,A4`, ''],
  ['label+4 runs the rest', `B on+4 | NOP 4 | ${mpy}\non: MVK .S1 1,A4 || ${add}`, '5 error write-conflict'],
  ['a branch in delay slots', `B one | B two | NOP 4\none: ${mpy} | NOP\ntwo: ${add}`, '6 error write-conflict'],
  ['an unknown path', `B A7 | NOP 4 | ${mpy}\non: ${add}`, ''],
  ['a held unit', `${adddp} | ${add}`, '2 error unit-conflict'],
  ['held under a false predicate', `[B0] ${adddp} | ${add}`, '2 error unit-conflict'],
  ['another unit is chosen', `${adddp} | ADD A1,A2,A3`, ''],
  ['the end of a hold', `MPYDP .M1 A5:A4,A7:A6,A9:A8 | NOP 2 | ${mpy}`, '3 error unit-conflict'],
  ['a held cross path', 'ADDDP .L1X A5:A4,B7:B6,A9:A8 | MV .S1X B1,A1', '2 error cross-path-conflict'],
  ['a write port', `ADDSP .L1 A4,A5,A6 | NOP 2 | ${add}`, '3 error port-conflict'],
])('%s', async (_, text, expected) => {
  expect((await found(lines(text), 'c67x')).join()).toBe(expected);
});

describe('SPLOOP', () => {
  const loop = (ii: number, body: string, lead = 'NOP 3') => lines(`MVC B4,ILC | ${lead} | SPLOOP ${ii} | ${body}`);

  test.each([
    ['iterations share a unit', loop(1, `${add} | SPKERNEL || SUB .L1 A1,A2,A4`), '6 error unit-conflict'],
    ['a longer interval parts them', loop(2, `${add} | SPKERNEL || SUB .L1 A1,A2,A4`), ''],
    ['a masked instruction runs once', loop(1, `${add} | SPMASK L1 || SUB .L1 A1,A2,A4 | SPKERNEL`), ''],
    [
      'the epilog meets what follows',
      loop(1, `NOP 2 | SPKERNEL 0,0 || ${add} | SUB .L1 A1,A2,A4`),
      '7 error unit-conflict',
    ],
    ['SPKERNEL waits for the epilog', loop(1, `NOP 2 | SPKERNEL 2,0 || ${add} | SUB .L1 A1,A2,A4`), ''],
    ['ILC is set too late', loop(1, `SPKERNEL || ${add}`, 'NOP 2'), '3 error invalid-sploop'],
    ['the interval is too long', loop(15, `SPKERNEL || ${add}`), '3 error constant-range'],
    ['an iteration is too long', loop(14, `${'NOP 8 | '.repeat(6)}SPKERNEL`), '3 error invalid-sploop'],
    ['the body reads ILC', loop(2, 'MVC ILC,B5 | SPKERNEL'), '4 error invalid-sploop'],
  ])('%s', async (_, text, expected) => {
    expect((await found(text)).join()).toBe(expected);
  });
});

describe('early-read', () => {
  test('a missing NOP is found, and the fix inserts the wait', async () => {
    const text = cFunction('LDW *A4,A7 | NOP | ADD A7,1,A4');
    expect(await carets(text)).toMatchInlineSnapshot(`
      "
       ADD A7,1,A4
           ^^ warning early-read: A7 is read 3 cycles before the result of LDW on line 2 arrives, and nothing reads that result.
      "
    `);
    const [mended] = await fixed(text);
    expect(mended).toBe(text.replace(' ADD', ' NOP 3\n ADD'));
    expect(await found(mended)).toEqual([]);
  });

  test('the fix keeps a label on the wait, and the case and line ends of the file', async () => {
    expect(await fixed('    mpy a4,a4,a7\r\nl:  stw a7,*a6\r\n')).toEqual([
      '    mpy a4,a4,a7\r\nl:  nop\r\n    stw a7,*a6\r\n',
    ]);
  });

  test.each([
    ['the result is never read', 'MVK 0,A5 | LDW *A4,A5 | ADD A5,1,A4', 4],
    ['the result overwrites the sum', 'LDW *A4,A4 | ADD A4,1,A4', 3],
    [
      'a loop lacks its waits',
      'ZERO A9\nl: LDH *A4++,A7 | ADD A7,A9,A9 | SUB B0,1,B0 | [B0] B l | NOP 5 | MV A9,A4',
      4,
    ],
    [
      'a loop adds a product too soon',
      '\nl: MPY A4,B4,A3 | ADD A3,A6,A6 || SUB B0,1,B0 | [B0] B l | NOP 5 | MV A6,A4',
      4,
    ],
    ['the load shares the packet', 'MVK 0,A7 | LDW *A6,A7 || ADD A7,1,A4', 4],
    ['a later write may not happen', 'MVK 0,A7 | LDW *A4,A7 | [B0] MVK 3,A7 | ADD A7,1,A4', 5],
    ['a predicate is tested early', 'LDW *A4,B0 | [B0] MVK 1,A4', 3],
    ['the return address is still on its way', 'LDW *+B15[1],B3', 3],
  ])('warns where %s', async (_, body, line) => {
    expect(await found(cFunction(body))).toEqual([`${line} warning early-read`]);
  });

  test.each([
    ['both values are used', 'LDW *A4,A6 | ADD A6,1,A7 | NOP 3 | ADD A6,A7,A4'],
    ['a double follows with its low word first', `${adddp} | NOP 5 | ADDDP .L1 A9:A8,A7:A6,A5:A4 | NOP`],
    ['a register is pushed while its next value loads', 'LDW *A4,A7 | STW A7,*+B15[1] | NOP 3 | MV A7,A4'],
    ['a helper restores what it used', 'STW B1,*+B15[1] | MV B4,B1 | LDW *+B15[1],B1 | [B1] MVK 1,A4'],
    ['a prefetch is dropped in a register that is reused', 'LDW *A4,A7 | MVK 3,A7 | ADD A7,1,A4'],
    ['a last load, which nothing needs, follows the reader in its packet', 'MVK 0,A7 | ADD A7,1,A4 || LDW *A6,A7'],
    ['a multiply by zero clears', 'LDW *A4,A7 | MPY A7,0,A8 | NOP 3 | ADD A7,A8,A4'],
  ])('is quiet where %s', async (_, body) => {
    expect(await found(cFunction(body))).toEqual([]);
  });

  test('is quiet on a full pipeline, and on a collapsed prolog', async () => {
    expect(await found(` .global dot\n${fullKernel} B B3\n NOP 5`, 'c62x')).toEqual([]);
    const collapsed =
      'MVK 1,A1\nl: LDH *A4++,A7 || MPY A7,A7,A8 || [B0] B l | SUB B0,1,B0 | [!A1] STW A8,*B4++ | ZERO A1 | NOP 2';
    expect(await found(cFunction(collapsed))).toEqual([]);
  });
});

describe('callee-saved', () => {
  test('names the function and the register', async () => {
    expect(await carets(cFunction('MVK 1,A10'))).toMatchInlineSnapshot(`
      "
      f: MVK 1,A10
         ^^^^^^^^^ warning callee-saved: f returns with A10 changed, and its C callers expect that register to be preserved.
      "
    `);
  });

  test.each([
    ['saved and restored', 'STW A10,*B15--[2] | MVK 1,A10 | LDW *++B15[2],A10', ''],
    ['kept in another register', 'MV A10,A20 | MVK 1,A10 | MV A20,A10', ''],
    [
      'a helper goes back to a label of its caller',
      'STW B3,*+B15[1] | STW A10,*+B15[2] | ADDKPC l,B3,0\nl: [B0] B h | NOP 5 | B e | NOP 5\nh: ZERO B0 | MVK 1,A10 | B B3 | NOP 5\ne: LDW *+B15[1],B3 | LDW *+B15[2],A10 | NOP 4',
      '',
    ],
    ['saved, not restored', 'STW A10,*+B15[1] | MVK 1,A10', '3 warning callee-saved'],
    ['the stack left unbalanced', 'STW A4,*B15--[2]', '2 warning callee-saved'],
    [
      'a context restored',
      [10, 12, 14].map((n) => `LDDW *A4++,A${n + 1}:A${n} | LDDW *A4++,B${n + 1}:B${n}`).join(' | '),
      '',
    ],
  ])('%s', async (_, body, expected) => {
    expect((await found(cFunction(body))).join()).toBe(expected);
  });

  test('a local subroutine comes back to its caller, and only a global label is a C function', async () => {
    const calls = 'STW B3,*B15--[2] | [B0] B sub | ADDKPC back,B3,4\nback: LDW *++B15[2],B3 | NOP 4';
    expect(await found(`${cFunction(calls)}\nsub: B B3\n NOP 5`)).toEqual([]);
    expect(await found('f: MVK 1,A10\n B B3\n NOP 5')).toEqual([]);
  });
});
