import { describe, expect, test } from 'vitest';
import { listing, load, simulate } from './support';

const run = (code: string, call = '(i32[4])', trial = {}, cpu = 'c674x') => simulate(listing(code), call, cpu, trial);

test.each([
  [
    'NOP 2; STW A1,*+A4[4]',
    '2: run-fault: The run stopped in cycle 2. The store to 0x04400010 is 4 bytes past the end of buffer 1.',
  ],
  [
    'STB A1,*-A4[1]',
    '1: run-fault: The run stopped in cycle 0. The store to 0x043FFFFF is 1 byte before the start of buffer 1.',
  ],
  [
    'MVK 99,A1; LDW *+A4[A1],A2',
    '2: run-fault: The run stopped in cycle 1. The load from 0x0440018C is 384 bytes past the end of buffer 1.',
  ],
  ['LDH *A1,A2', '1: run-fault: The run stopped in cycle 0. The load from 0x00000000 is outside any buffer.'],
  [
    'ADD 2,A4,A4; LDW *A4,A2',
    '2: run-fault: The run stopped in cycle 1. The address 0x04400002 is not a multiple of 4.',
  ],
  [
    'ADD 4,A4,A4; STDW A1:A0,*A4',
    '2: run-fault: The run stopped in cycle 1. The address 0x04400004 is not a multiple of 8.',
  ],
  [
    'MPY A1,A1,A2; ADD A1,A1,A2',
    '2: write-conflict: The run stopped in cycle 1. Two results would land in A2 together.',
  ],
])('%s stops with its line, cycle and address', async (code, problem) => {
  expect((await run(code)).problem).toBe(problem);
});

test.each([
  ['ADD .L1 A1,A1,A2 || SUB .L1 A1,A1,A3', 'unit-conflict'],
  ['MPY A1,A1,A2 || MPY A1,A1,A3', 'unit-conflict'],
  ['MPYDP .M1 A1:A0,A1:A0,A3:A2; NOP 2; MPY .M1 A5,A5,A6', 'An earlier MPYDP still holds .M1'],
  ['MPYDP .M1X A1:A0,B1:B0,A3:A2; MV .L1X B5,A6', 'cross-path-conflict'],
  ['MV .L1X B1,A1 || MV .S1X B2,A2', 'cross-path-conflict'],
  ['LDW .D1T1 *A4,A1 || LDW .D2T1 *B15,A2', 'data-path-conflict'],
  ['LDNW .D1T1 *A4,A1 || LDW .D2T2 *B15,B2', 'data-path-conflict'],
  ['MVK .S1 1,A1 || MVK .L1 2,A1', 'write-conflict'],
  ['LDW *A4,A1; NOP 2; MPY A2,A2,A1', 'write-conflict'],
  ['[!A1] MVK .S1 1,A2 || [!B1] MVK .L1 2,A2', 'write-conflict'],
  ['MPYI .M1 A1,A2,A3; MVK .S1 1,A1', 'A1 changes while MPYI is still reading it'],
  ['[!A1] B .S1 end || [!B1] B .S2 B3; end: NOP 5', 'Two branches are taken'],
  ['B B4; NOP 5', 'There is no code at 0x00000000'],
  ['IDLE', 'none will come'],
  ['NOP; .word 5', 'runs on into data'],
  ['MVK 3,B1; MVC B1,AMR; LDW *A4++,A1', 'reserved addressing mode'],
  ['MVC IFR,B1', 'IFR is not simulated'],
  ['SWE', 'SWE is not simulated'],
  ['.ref puts; CALLP .S2 puts,B3', 'puts is not defined in this file'],
  ['.ref size; MVK size,A1', 'size is not defined in this file'],
  ['.ref puts; MVKL puts,B5; MVKH puts,B5; B B5; NOP 5', 'puts is not defined in this file'],
  ['.ref errno; MVKL errno,A1; MVKH errno,A1; STW A2,*A1', 'is in errno, which another file defines'],
  ['.bss big,9000000; NOP', 'limit-exceeded'],
])('%s stops', async (code, problem) => {
  expect((await run(code)).problem).toContain(problem);
});

test.each([
  '[A1] MVK .S1 1,A2 || [!B1] MVK .L1 2,A2',
  'MV .L1X B1,A1 || MV .S1X B1,A2',
  '[A1] LDW *A1,A2',
  '.ref errno; MVKL errno,A2; MVKH errno,A2; [A1] STW A1,*A2',
  'B B3; NOP 5; SWE',
])('%s does not', async (code) => {
  expect((await run(code)).problem).toBeUndefined();
});

test('a conflict names the other instruction', async () => {
  const { fault } = await run('MPY A1,A1,A2; ADD A1,A1,A2');
  expect(fault.related).toMatchObject([{ span: { line: 0 } }]);
});

test('an instruction that the CPU lacks stops the run', async () => {
  expect((await run('DOTP2 A1,A1,A2', '', {}, 'c62x')).problem).toContain('C62x');
});

test.each(['top: B top; NOP 5', 'f: .cproc; top: B top; .endproc'])('%s meets the step limit', async (code) => {
  expect((await run(code, '', { maxSteps: 600 })).problem).toMatch(/limit-exceeded.*after 600 steps/);
});

test('endless linear recursion meets a limit', async () => {
  expect((await run('f: .cproc; .call f(); .endproc', 'f()')).problem).toContain('nest more than 200 deep');
});

describe('warnings', () => {
  const reads = 'LDW *+A4[5],A1; LDH *+A4[8],A2; LDB *-A4[3],A3';

  test('give the padding that a read near a buffer needs', async () => {
    expect(await run(reads)).toMatchObject({
      problem: undefined,
      padding: [{ before: 3, after: 8 }],
      said: [
        'Reads 3 bytes before the start of buffer 1, which needs that much padding.',
        'Reads 8 bytes past the end of buffer 1, which needs that much padding.',
      ],
    });
  });

  test('spare padding that the user has promised', async () => {
    expect((await run(reads, '(i32[4])', { promisedPad: 8 })).said).toEqual([]);
  });

  test.each([
    ['B B3; NOP 2', 'missing-delay-slots'],
    ['[A1] MPYDP .M1 A1:A0,A1:A0,A3:A2; MPY .M1 A5,A5,A6', 'held-unit'],
  ])('%s gives %s', async (code, rule) => {
    expect(await run(code)).toMatchObject({ problem: undefined, warnings: [{ code: rule }] });
  });

  test('find a value that linear code never set, but not an unused half of one', async () => {
    const call = await load(listing('f: .cproc x; .reg y; PACK2 y,x,y; [x] EXTU y,16,16,y; .return y; .endproc'));
    expect((await call('f(5)')).unset).toBeUndefined();
    expect((await call('f(0)')).unset).toMatchObject({ code: 'unset-value', span: { line: 4 } });
  });
});
