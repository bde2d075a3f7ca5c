import { describe, expect, test } from 'vitest';
import { doubleOf, wordsOfDouble } from '../../../server/src/c6000/sim/meanings/float-format';
import { listing, simulate, stateAfter } from './support';

describe('delay slots', () => {
  test.each([
    ['ADD A1,A1,A4', 0],
    ['MPY A1,A1,A4', 1],
    ['ROTL A1,1,A4', 1],
    ['DOTP2 A1,A1,A4', 3],
    ['INTSP A1,A4', 3],
    ['LDW *B15,A4', 4],
    ['MPYI A1,A1,A4', 8],
  ])('%s has %d', async (line, slots) => {
    const { B4, B5 } = await stateAfter(`${line}${'; MV .L2X A4,B4'.repeat(slots)}; MV .L2X A4,B5`, {
      A1: 3,
      A4: 77,
      B4: 77,
    });
    expect(B4).toBe(77);
    expect(B5).not.toBe(77);
  });

  test('a packet reads all its sources before it writes', async () => {
    const code = 'MV .L1 A1,A2 || MV .S1 A2,A3 || MV .D1 A3,A1';
    expect(await stateAfter(code, { A1: 1, A2: 2, A3: 3 })).toMatchObject({ A1: 3, A2: 1, A3: 2 });
  });

  test('a load beside a store sees the old value, and its pointer moves at once', async () => {
    const run = await simulate(
      listing('STW .D2T2 B6,*B4 || LDW .D1T1 *A4++,A5; SUB .L1X A4,B4,A4'),
      '(i32{5}, &1, 0, 9)',
    );
    expect([run.registers.get('A5'), run.result, run.values]).toEqual([5, 4, [[9]]]);
  });

  test('the low word of a double lands first, and is read first', async () => {
    const { high, low } = wordsOfDouble(0.1);
    const code = 'ADDDP .L1 A7:A6,A7:A6,A9:A8; NOP 5; ADDDP .L1 A9:A8,A7:A6,A5:A4 || MV .S1 A9,A1 || MV .D1 A8,A2';
    const { A1, A2, A4, A5 } = await stateAfter(code, { A7: high, A6: low });
    expect([A1, A2, doubleOf(A5, A4)]).toEqual([0, wordsOfDouble(0.2).low, 0.2 + 0.1]);
  });
});

describe('branches', () => {
  const counted = (count: number) => '; ADD 1,A4,A4'.repeat(count);

  test.each([
    ['five packets follow', `B end${counted(9)}; end: NOP`, { A4: 5, cycles: 7 }],
    ['a NOP is cut short', `B end${counted(2)}; NOP 9${counted(1)}; end: NOP`, { A4: 2, cycles: 7 }],
    ['BNOP fills some slots', `BNOP end,3${counted(9)}; end: NOP`, { A4: 2, cycles: 7 }],
    ['a long BNOP, taken', 'BNOP end,7; end: NOP', { cycles: 7 }],
    ['a long BNOP, not taken', '[A1] BNOP end,7; end: NOP', { cycles: 9 }],
    [
      'one issued in the slots of another',
      `B one; B two; NOP 4; one: ADD 8,A4,A4${counted(3)}; two: NOP`,
      { A4: 8, cycles: 8 },
    ],
    ['into the middle of a packet', 'B end+4; NOP 5; end: MVK 1,A4 || MVK 2,B4', { A4: 0, B4: 2 }],
    ['through a register', `MVKL end,B5; MVKH end,B5; B B5; NOP 5${counted(1)}; end: NOP`, { A4: 0, cycles: 9 }],
    ['through IRP', `MVKL end,B5; MVKH end,B5; MVC B5,IRP; B IRP; NOP 5${counted(1)}; end: NOP`, { A4: 0 }],
    ['BDEC', 'MVK 2,A1; top: BDEC top,A1; ADD 1,A4,A4; NOP 4', { A4: 4, A1: -1 }],
    ['BPOS', 'MVK 2,A1; top: BPOS top,A1; ADD 1,A4,A4; SUB A1,1,A1; NOP 3', { A4: 4, A1: -2 }],
    ['IDLE waits for it', 'B end; IDLE; end: NOP', { cycles: 7 }],
  ])('%s', async (_, code, expected) => {
    expect(await stateAfter(code)).toMatchObject(expected);
  });
});

describe('predicates', () => {
  test('are tested at issue, against zero', async () => {
    const code = '[A1] MPY .M1 A2,A2,A4 || [!A1] MVK .S2 1,B4 || ZERO .L1 A1; [A1] MVK 1,A5; [!A1] MVK 1,A6';
    expect(await stateAfter(code, { A1: -2, A2: 3 })).toMatchObject({ A4: 9, B4: 0, A5: 0, A6: 1 });
  });

  test('turn off an access and its update', async () => {
    expect(await stateAfter('[B0] LDW *A4++,A5; [B0] STW A5,*--A4', { A4: 3, A5: 7 })).toMatchObject({ A4: 3, A5: 7 });
  });

  test('let two instructions name one result', async () => {
    expect((await stateAfter('[B0] MVK .S1 1,A4 || [!B0] MVK .L1 2,A4')).A4).toBe(2);
  });
});

describe('cross-path stalls', () => {
  test.each([
    ['a fresh result', 'ADD .L1 1,A1,A2; MV .L2X A2,B2', 1],
    ['a result one cycle older', 'ADD .L1 1,A1,A2; NOP; MV .L2X A2,B2', 0],
    ['the same side', 'ADD .L1 1,A1,A2; MV .L1 A2,A3', 0],
    ['a product as it lands', 'MPY .M1 A1,A1,A2; NOP; MV .L2X A2,B2', 1],
    ['loaded data', 'LDW .D2T1 *B15,A2; NOP 4; MV .L2X A2,B2', 0],
    ["a load's pointer", 'LDW .D2T2 *B15--,B2; MV .L1X B15,A2', 1],
    ['stored data', 'ADD .L1 1,A1,A2; STW .D2T1 A2,*B15', 0],
    ['both paths at once', 'ADD .L1 1,A1,A2 || ADD .L2 1,B1,B2; MV .L2X A2,B3 || MV .L1X B2,A3', 1],
  ])('%s', async (_, code, stalls) => {
    const [early, late] = await Promise.all(
      ['c62x', 'c64x'].map((cpu) => stateAfter(code.replaceAll('B3', 'B5'), { A1: 4 }, cpu)),
    );
    expect([early.stalls, late.stalls, late.cycles - early.cycles]).toEqual([0, stalls, stalls]);
    expect([late.A2, late.B2]).toEqual([early.A2, early.B2]);
  });

  test('freeze results and branches in flight too', async () => {
    const code = 'B end || MPY .M1 A1,A1,A5 || MVK .L1 1,A2; MV .L2X A2,B2 || MV .L1 A5,A6; NOP 3; MVK 1,A4; end: NOP';
    expect(await stateAfter(code, { A1: 3 })).toMatchObject({ A6: 0, A4: 1, cycles: 8 });
  });
});

describe('addressing', () => {
  const bytes = `u8{${Array.from({ length: 32 }, (_, at) => 0x80 + at)}}`;
  const access = async (code: string, start: number, amr = 0) => {
    const run = await simulate(listing(`MVC B6,AMR; ${code}; SUB .L1X A4,B4,A4`), `(${bytes}+${start}, &1, 2, ${amr})`);
    return { loaded: run.registers.get('A8') >>> 0, high: run.registers.get('A9') >>> 0, pointer: run.result, ...run };
  };

  test.each([
    ['LDB *A4,A8', 0xffffff88, 8],
    ['LDBU *-A4[1],A8', 0x87, 8],
    ['LDH *A4++,A8', 0xffff8988, 10],
    ['LDHU *--A4[A6],A8', 0x8584, 4],
    ['LDW *++A4(4),A8', 0x8f8e8d8c, 12],
    ['LDW *A4--[2],A8', 0x8b8a8988, 0],
    ['LDDW *+A4[1],A9:A8', 0x93929190, 8],
    ['LDNDW *A4++(3),A9:A8; LDNW *A4,A8', 0x8e8d8c8b, 11],
  ])('%s', async (code, loaded, pointer) => {
    expect(await access(code, 8)).toMatchObject({ loaded, pointer });
  });

  test('stores are little-endian', async () => {
    const code = 'STB A6,*A4++[2]; STH A6,*A4++; STW A6,*A4++; STDW A7:A6,*A4++; STNDW A7:A6,*+A4(1)';
    const { values } = await simulate(listing(code), '(u8[25:0], 0, 0x0807060504030201)');
    expect(values[0].join('')).toBe('1012123412345678012345678');
  });

  const block16 = (3 << 16) | 1;
  test.each([
    ['wraps forwards', 'LDW *++A4[2],A8', 12, block16, { pointer: 4, loaded: 0x87868584 }],
    ['wraps backwards, in its own block', 'LDW *A4--,A8', 16, block16, { pointer: 28 }],
    ['wraps an offset', 'LDBU *+A4[19],A8', 0, block16, { pointer: 0, loaded: 0x83 }],
    ['takes the second block size', 'ADDAH A4,3,A4', 4, (2 << 21) | 2, { pointer: 2 }],
    ['wraps SUBAW', 'SUBAW A4,1,A4', 0, block16, { pointer: 12 }],
    ['leaves ADD alone', 'ADD .D1 A4,8,A4', 12, block16, { pointer: 20 }],
    ['leaves other pointers alone', 'LDW *A4++,A8', 12, block16 + 3, { pointer: 16 }],
    ['wraps inside a non-aligned word', 'LDNW *A4,A8', 30, (4 << 16) | 1, { loaded: 0x81809f9e }],
  ])('circular addressing %s', async (_, code, start, amr, expected) => {
    expect(await access(code, start, amr)).toMatchObject(expected);
  });

  test('B4 to B7 have the upper fields of AMR', async () => {
    expect((await stateAfter('MVC B1,AMR; ADDAB B7,9,B7', { B1: (2 << 16) | (1 << 14), B7: 0x100 })).B7).toBe(0x101);
  });
});

describe('control registers', () => {
  test('the time stamp counter runs once it is written', async () => {
    const { B4, B5, B6 } = await stateAfter('MVC TSCL,B4; MVC B0,TSCL; MVC TSCL,B5; NOP 9; MVC TSCL,B6');
    expect([B4, B6 - B5]).toEqual([0, 10]);
  });

  test('RINT undoes DINT', async () => {
    const { B4, B5 } = await stateAfter('DINT; MVC CSR,B4; RINT; MVC CSR,B5');
    expect([B4 & 1, B5 & 1]).toEqual([0, 1]);
  });
});

describe('interrupts', () => {
  const inFlight = 'MPY A1,A1,A2; MV A2,A4';
  const interrupted = (code: string) =>
    simulate(listing(`NOP; ${code}`), '(A1=3)', 'c674x', { interrupts: { seed: 1, every: 1 } });

  test('let pending results land, which breaks a read of the old value', async () => {
    expect((await interrupted(inFlight)).result).toBe(9);
  });

  test.each([`DINT; ${inFlight}; RINT`, `[B0] B B3; ${inFlight}; NOP 3`])('are kept out of %s', async (code) => {
    expect((await interrupted(code)).result).toBe(0);
  });
});
