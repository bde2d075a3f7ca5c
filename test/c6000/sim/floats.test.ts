import { describe, expect, test } from 'vitest';
import {
  doubleOf,
  flag,
  singleOf,
  wordOfSingle,
  wordsOfDouble,
} from '../../../server/src/c6000/sim/meanings/float-format';
import { simulate, stateAfter } from './support';

const ulp = 2 ** -23;
const largest = (2 - ulp) * 2 ** 127;
const smallest = 2 ** -126;

/** Kinds are `s`ingle, `d`ouble and `i`nteger, the result last. */
async function compute(mnemonic: string, kinds: string, sources: number[], mode = 0) {
  const registers = { B4: mode << 9 };
  sources.forEach((value, at) => {
    const { high, low } = wordsOfDouble(value);
    registers[`A${6 + 2 * at}`] = { s: wordOfSingle(value), d: low, i: value }[kinds[at]];
    registers[`A${7 + 2 * at}`] = high;
  });
  const operands = [...kinds].map((kind, at) => {
    const even = at === sources.length ? 4 : 6 + 2 * at;
    return kind === 'd' ? `A${even + 1}:A${even}` : `A${even}`;
  });
  const { A4, A5, FADCR, FMCR, FAUCR } = await stateAfter(
    `MVC B4,FADCR; MVC B4,FMCR; ${mnemonic} ${operands}`,
    registers,
  );
  const value = { s: singleOf(A4), d: doubleOf(A5, A4), i: A4 }[kinds.at(-1)];
  const bits = ((FADCR | FMCR) & 0x1ff) | FAUCR;
  return { value, flags: Object.keys(flag).filter((name) => bits & flag[name]), word: A4 };
}

describe('to nearest, to zero, up and down', () => {
  const tiny = 2 ** -52;
  test.each([
    ['ADDSP', 'sss', [1, ulp / 4], [1, 1, 1 + ulp, 1]],
    ['ADDSP', 'sss', [1, ulp / 2], [1, 1, 1 + ulp, 1]],
    ['ADDSP', 'sss', [1 + ulp, ulp / 2], [1 + 2 * ulp, 1 + ulp, 1 + 2 * ulp, 1 + ulp]],
    ['ADDSP', 'sss', [-1, -(2 ** -100)], [-1, -1, -1, -1 - ulp]],
    ['SUBSP', 'sss', [1, 2 ** -100], [1, 1 - ulp / 2, 1, 1 - ulp / 2]],
    ['SUBSP', 'sss', [3, 3], [0, 0, 0, -0]],
    ['ADDSP', 'sss', [largest, largest], [Infinity, largest, Infinity, largest]],
    ['MPYSP', 'sss', [1 + ulp, 1 + ulp], [1 + 2 * ulp, 1 + 2 * ulp, 1 + 3 * ulp, 1 + 2 * ulp]],
    ['MPYSP', 'sss', [-largest, 2], [-Infinity, -largest, -largest, -Infinity]],
    ['MPYSP', 'sss', [smallest, 0.5], [0, 0, smallest, 0]],
    ['ADDDP', 'ddd', [1, tiny / 4], [1, 1, 1 + tiny, 1]],
    ['SUBDP', 'ddd', [1, 1e-300], [1, 1 - tiny / 2, 1, 1 - tiny / 2]],
    ['MPYDP', 'ddd', [1 + tiny, -1 - tiny], [-1 - 2 * tiny, -1 - 2 * tiny, -1 - 2 * tiny, -1 - 3 * tiny]],
    ['MPYDP', 'ddd', [1e200, 1e200], [Infinity, Number.MAX_VALUE, Infinity, Number.MAX_VALUE]],
    ['MPYDP', 'ddd', [1e-200, -1e-200], [-0, -0, -0, -(2 ** -1022)]],
    ['MPYSPDP', 'sdd', [3, 1 + tiny], [3 + 4 * tiny, 3 + 2 * tiny, 3 + 4 * tiny, 3 + 2 * tiny]],
    ['DPSP', 'ds', [1 + 0.75 * ulp], [1 + ulp, 1, 1 + ulp, 1]],
    ['INTSP', 'is', [-(2 ** 24) - 1], [-(2 ** 24), -(2 ** 24), -(2 ** 24), -(2 ** 24) - 2]],
    ['INTSPU', 'is', [-1], [2 ** 32, 2 ** 32 - 256, 2 ** 32, 2 ** 32 - 256]],
    ['SPINT', 'si', [2.5], [2, 2, 3, 2]],
    ['DPINT', 'di', [-3.5], [-4, -3, -3, -4]],
    ['SPTRUNC', 'si', [-2.75], [-2, -2, -2, -2]],
    ['DPTRUNC', 'di', [2.75], [2, 2, 2, 2]],
  ])('%s %s of %j', async (mnemonic, kinds, sources, expected) => {
    const results = await Promise.all([0, 1, 2, 3].map((mode) => compute(mnemonic, kinds, sources, mode)));
    expect(results.map(({ value }) => value)).toEqual(expected);
  });
});

test.each([
  ['ADDSP', 'sss', [1.5, 2], 3.5, []],
  ['SUBSP', 'sss', [1, 2 ** -90], 1, ['inexact']],
  ['MPYSP', 'sss', [1 + ulp, 1 + ulp], 1 + 2 * ulp, ['inexact']],
  ['ADDSP', 'sss', [Infinity, -Infinity], Number.NaN, ['invalid']],
  ['ADDSP', 'sss', [Number.NaN, 1], Number.NaN, ['nan1']],
  ['ADDSP', 'sss', [smallest / 2, 1], 1, ['denormal1', 'inexact']],
  ['SUBSP', 'sss', [1.5 * smallest, smallest], 0, ['inexact', 'underflow']],
  ['MPYSP', 'sss', [Infinity, 0], Number.NaN, ['invalid']],
  ['MPYSP', 'sss', [largest, 2], Infinity, ['infinite', 'overflow', 'inexact']],
  ['MPYSP2DP', 'ssd', [1 + ulp, 1 + ulp], 1 + 2 * ulp + ulp * ulp, []],
  ['SPINT', 'si', [3e9], 0x7fffffff, ['overflow', 'inexact']],
  ['DPTRUNC', 'di', [-1e10], -0x80000000, ['overflow', 'inexact']],
  ['INTDP', 'id', [-7], -7, []],
  ['INTDPU', 'id', [-1], 2 ** 32 - 1, []],
  ['SPDP', 'sd', [1 + ulp], 1 + ulp, []],
  ['ABSSP', 'ss', [-2.5], 2.5, []],
  ['ABSDP', 'dd', [-1e300], 1e300, []],
  ['CMPEQSP', 'ssi', [0, -0], 1, []],
  ['CMPEQSP', 'ssi', [smallest / 2, 0], 1, ['denormal1']],
  ['CMPEQDP', 'ddi', [Number.NaN, 1], 0, ['nan1', 'unordered']],
  ['CMPGTSP', 'ssi', [Number.NaN, 1], 0, ['nan1', 'invalid', 'unordered']],
  ['CMPLTSP', 'ssi', [-2, 1], 1, []],
  ['CMPGTDP', 'ddi', [1 + 2 ** -52, 1], 1, []],
  ['CMPLTDP', 'ddi', [1, 1], 0, []],
  ['RCPSP', 'ss', [3], 341 / 1024, []],
  ['RCPDP', 'dd', [-8], -0.125, []],
  ['RCPSP', 'ss', [0], Infinity, ['infinite', 'divideByZero']],
  ['RSQRSP', 'ss', [16], 0.25, []],
  ['RSQRDP', 'dd', [2], 362 / 512, []],
  ['RSQRSP', 'ss', [-1], Number.NaN, ['invalid']],
])('%s %s of %j gives %d, and raises %j', async (mnemonic, kinds, sources, value, flags) => {
  expect(await compute(mnemonic, kinds, sources)).toMatchObject({ value, flags });
});

test('a NaN result has all its fraction bits set', async () => {
  expect((await compute('SUBSP', 'sss', [Infinity, Infinity])).word).toBe(0x7fffffff);
});

test('each side has its own rounding mode and status bits', async () => {
  const value = wordOfSingle(2.5);
  const up = 2 << 25;
  const { A4, B4, FADCR } = await stateAfter('MVC B5,FADCR; SPINT .L1 A1,A4 || SPINT .L2 B1,B4', {
    A1: wordOfSingle(2),
    B1: value,
    B5: up,
  });
  expect([A4, B4, FADCR]).toEqual([2, 3, up | (flag.inexact << 16)]);
});

test('linear code that names no side is not run on a guess', async () => {
  const run = await simulate('f: .cproc mode, x\n MVC mode,FADCR\n SPINT x,x\n .return x\n .endproc', 'f(0x400, 2.5)');
  expect(run.problem).toContain('names no side');
});

test('an estimate says that a device may differ', async () => {
  expect((await simulate(' RCPSP A4,A4', '(3.0)')).warnings).toMatchObject([{ code: 'estimated-result' }]);
});
