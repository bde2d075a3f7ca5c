import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as fpu from '../../server/src/x87/extended';

const extended = (text: string) => fpu.parseFloatText(text, 'extended');
const shown = (value: fpu.Extended) => fpu.floatText(value, 'extended');
const seeded = { seed: 87, numRuns: 2000 };

test('a third is rounded to 64 bits', () => {
  expect(fpu.toBits(fpu.divide(fpu.one, extended('3')), 'extended').toString(16)).toBe('3ffdaaaaaaaaaaaaaaab');
  expect(shown(fpu.sqrt(extended('2')))).toBe('1.41421356237309504876');
});

test('ties go to even, at the bottom of the range too', () => {
  const least = fpu.fromBits(1n, 'extended');
  const times = (factor: string) => fpu.toBits(fpu.multiply(least, extended(factor)), 'extended');
  expect(['0.5', '1.5', '2.5', '0.51'].map(times)).toEqual([0n, 2n, 2n, 1n]);
  expect(shown(fpu.add(extended('18446744073709551616'), fpu.one))).toBe('18446744073709551616');
});

test('zeros, infinities and NaN', () => {
  const [zero, infinite, huge] = ['0', 'inf', '1e4932'].map(extended);
  const results = [
    fpu.divide(zero, zero),
    fpu.subtract(infinite, infinite),
    fpu.multiply(zero, infinite),
    fpu.sqrt(extended('-1')),
    fpu.divide(extended('-1'), zero),
    fpu.multiply(huge, huge),
    fpu.sqrt(extended('-0')),
    fpu.subtract(fpu.one, fpu.one),
  ];
  expect(results.map(shown)).toEqual(['NaN', 'NaN', 'NaN', 'NaN', '-Infinity', 'Infinity', '-0', '0']);
});

// With more than twice the digits, rounding twice gives what rounding once does.
test("rounded to single precision, arithmetic equals JavaScript's", () => {
  fc.assert(
    fc.property(fc.float(), fc.float(), (x, y) => {
      const [a, b] = [x, y].map(fpu.fromNumber);
      const ours = [fpu.add(a, b), fpu.subtract(a, b), fpu.multiply(a, b), fpu.divide(a, b), fpu.sqrt(a)];
      const theirs = [x + y, x - y, x * y, x / y, Math.sqrt(x)].map(Math.fround);
      expect(ours.map((value) => fpu.toNumber(fpu.roundTo(value, 'single')))).toEqual(theirs);
    }),
    seeded,
  );
});

test('doubles are read and written as JavaScript does', () => {
  fc.assert(
    fc.property(fc.double().filter(Boolean), (x) => {
      expect(fpu.toNumber(fpu.parseFloatText(String(x), 'double'))).toBe(x);
      expect(Number(fpu.floatText(fpu.fromNumber(x), 'double'))).toBe(x);
    }),
    seeded,
  );
  expect(['', '.', '1e', '1,5', '0x10'].map(extended)).toEqual(Array(5).fill(undefined));
});
