import { describe, expect, test } from 'vitest';
import { listing, load, simulate } from './support';

const run = (code: string, call: string) => simulate(listing(code), call);

describe('data sections', () => {
  const data =
    '.data; bytes: .byte 1,2,3; .align 4; table: .word 10,20,30; link: .word table+8; half: .short -2; .text';

  test.each([
    ['by address', 'MVKL table,A3; MVKH table,A3; LDW *+A3[1],A4', 20],
    ['through a stored address', 'MVKL link,A3; MVKH link,A3; LDW *A3,A3; NOP 4; LDW *A3,A4', 30],
    [
      'by their distance from the code',
      'ADDKPC f,B0,0; MVKL table-f+4,B1; MVKH table-f+4,B1; ADD B0,B1,B1; LDW *B1,A4',
      20,
    ],
    ['from the data page pointer', 'LDH .D2T1 *+B14(half),A4', -2],
    ['in space that starts at zero', '.bss total,4,4; LDW .D2T1 *+B14(total),A4', 0],
    ['by an argument', 'LDB *A4,A4', 3],
  ])('are read %s', async (_, code, result) => {
    expect(await run(`${data}; f: NOP; ${code}`, 'f(&bytes+2)')).toMatchObject({ result, problem: undefined });
  });

  test('are fresh for each run', async () => {
    const count = await load(listing(`${data}; f: LDW *A4,A5; NOP 4; ADD 1,A5,A5; STW A5,*A4; MV A5,A4`));
    expect([(await count('f(&table)')).result, (await count('f(&table)')).result]).toEqual([11, 11]);
  });
});

describe('calls', () => {
  const scheduled = 'twice: BNOP B3,4; ADD A4,A4,A4';
  const linear = 'twice: .cproc x; ADD x,x,x; .return x; .endproc';

  describe.each([scheduled, linear])('to %s', (callee) => {
    test.each([
      'f: MV B3,B10; CALLP .S2 twice,B3; BNOP B10,4; ADD 1,A4,A4',
      'f: MV B3,B10; B twice; ADDKPC back,B3,4; back: BNOP B10,4; ADD 1,A4,A4',
      'f: .cproc n; .call n = twice(n); ADD 1,n,n; .return n; .endproc',
    ])('from %s', async (caller) => {
      expect(await run(`${caller}; ${callee}`, 'f(20)')).toMatchObject({ result: 41, problem: undefined, loops: [] });
    });
  });

  test('recurse on the stack', async () => {
    const triangle = `_sum: MV A4,A1; [!A1] BNOP B3,5; STW B3,*B15--[2]; STW A4,*+B15[1]; SUB A4,1,A4; CALLP .S2 _sum,B3;
      LDW *+B15[1],A5; LDW *++B15[2],B3; NOP 4; BNOP B3,4; ADD A4,A5,A4`;
    expect(await run(triangle, 'sum(1000)')).toMatchObject({ result: 500500, changed: [] });
  });

  test('take arguments in ten registers, and then on the stack', async () => {
    const { registers } = await run(
      'f: LDW *+B15[1],A0; LDDW *+B15[1],B1:B0',
      'f(1,2,3,4,5,6,7,8,9,i64(-10),11,0x1200000034)',
    );
    const values = 'A4 B4 A6 B6 A8 B8 A10 B10 A12 B12 B13 A0 B0 B1'.split(' ').map((name) => registers.get(name));
    expect(values).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, -10, -1, 11, 0x34, 0x12]);
  });

  test('note a callee-saved register that comes back changed', async () => {
    expect((await run('f: BNOP B3,4; MVK 1,A12', 'f()')).changed).toEqual(['A12']);
  });
});

describe('linear code', () => {
  test('runs in order, and counts only the waits that are needed', async () => {
    const dot = `dot: .cproc h,x,n; .reg a,b,p,q,y,z; ZERO y; ZERO z;
      top: LDW *h++,a; LDW *x++,b; MPY a,b,p; MPYH a,b,q; ADD p,y,y; ADD q,z,z; [n] SUB n,1,n; [n] B top;
      ADD y,z,y; .return y; .endproc`;
    const [one, two] = await Promise.all([1, 2].map((n) => run(dot, `dot(i16{1,2,3,4}, i16{5,6,7,-8}, ${n})`)));
    expect([one.result, two.result, two.cycles - one.cycles]).toEqual([17, 6, 17]);
  });

  test('takes and returns pairs', async () => {
    const { result, resultHigh } = await run(
      'f: .cproc hi:lo,x; ADD x,hi:lo,hi:lo; .return hi:lo; .endproc',
      'f(0xFFFFFFFF, 2)',
    );
    expect([resultHigh, result]).toEqual([1, 1]);
  });

  test('copies all 64 bits of a pair, where the machine copies 40', async () => {
    const copy = 'MV A7:A6,A5:A4';
    expect((await run(`f: .proc A6,A7; ${copy}; .endproc A4,A5`, 'f(1, -1)')).resultHigh).toBe(-1);
    expect((await run(`f: ${copy}`, 'f(A6=1, A7=-1)')).resultHigh).toBe(0xff);
  });

  test('makes a pointer circular with .circ', async () => {
    const ring = `f: .cproc p,mode; .reg q,x,y; .circ q/A5; MVC mode,AMR; MV p,q; LDW *q++[3],x; LDW *q,y; .return y; .endproc`;
    expect((await run(ring, 'f(i32{1,2,3,4}+2, 0x30004)')).result).toBe(2);
  });

  test('runs as pasted, with its variables set by name', async () => {
    const { registers } = await run('top: ADD n,total,total; SUB n,1,n; [n] B top', 'top(n=4, total=100)');
    expect(registers.get('total')).toBe(110);
  });

  test('may be a region inside scheduled code', async () => {
    const code = 'f: ADD 1,A4,A4; .proc A4; .reg t; MPY A4,A4,t; ADD t,1,A4; .endproc A4; BNOP B3,4; ADD 1,A4,A4';
    expect((await run(code, 'f(2)')).result).toBe(11);
  });
});
