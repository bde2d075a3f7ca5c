import { expect, test } from 'vitest';
import { Random } from '../../server/src/core/random';
import * as fpu from '../../server/src/x87/extended';
import { runNative } from './native';

const random = new Random(80);
const hex = (bits: bigint) => bits.toString(16).padStart(20, '0');

/** Exponents crowd at the ends of each format's range, and significands at the cases that test rounding. */
function randomBits(): bigint {
  const word = () => BigInt(random.word());
  const centre = random.pick([0, 0x7fff, 16383, 16383, 16383, 8191, 16383 - 1060, 16383 + 1023, 16383 - 140]);
  const exponent = Math.max(0, Math.min(0x7fff, centre + random.below(2) * (random.below(140) - 70)));
  const any = (word() << 32n) | word();
  const shift = BigInt(random.below(64));
  let significand = BigInt.asUintN(63, random.pick([any, any, 0n, -1n, any << shift, any >> shift]));
  if (exponent > 0) significand |= 1n << 63n;
  if (exponent === 0x7fff && significand !== 1n << 63n) significand |= 1n << 62n;
  return (BigInt(random.below(2) * 0x8000 + exponent) << 64n) | significand;
}

const program = `#include <stdio.h>
#include <stdlib.h>
typedef union { long double value; struct { unsigned long low; unsigned short high; }; } bits;
static void show(long double value) { bits b = { value }; printf("%04x%016lx ", b.high, b.low); }
int main(void) {
  bits a, b; char text[99];
  while (scanf("%4hx%16lx %4hx%16lx %98s", &a.high, &a.low, &b.high, &b.low, text) == 5) {
    long double root = a.value; volatile double d = a.value; volatile float f = a.value;
    __asm__("fsqrt" : "+t"(root));
    show(a.value + b.value); show(a.value - b.value); show(a.value * b.value); show(a.value / b.value);
    show(root); show(d); show(f); show(strtold(text, 0)); show(strtod(text, 0));
    printf("%d\\n", a.value < b.value ? -1 : a.value > b.value ? 1 : a.value == b.value ? 0 : 2);
  }
}`;

test("the evaluator's arithmetic, rounding and reading of decimals equal the CPU's, NaN payloads included", () => {
  const cases = Array.from({ length: 20_000 }, () => {
    const power = random.pick([0, 0, -320, 300, -4945, 4920]) + random.below(30) - 15;
    return { x: randomBits(), y: randomBits(), text: `${random.word()}.${random.word()}${random.word()}e${power}` };
  });
  const lines = runNative(
    { 'main.c': program },
    cases.map(({ x, y, text }) => `${hex(x)} ${hex(y)} ${text}`).join('\n'),
  );
  expect(lines).toHaveLength(cases.length);
  for (const [index, { x, y, text }] of cases.entries()) {
    const [a, b] = [x, y].map((bits) => fpu.fromBits(bits, 'extended'));
    const values = [
      ...[fpu.add, fpu.subtract, fpu.multiply, fpu.divide].map((operation) => operation(a, b)),
      fpu.sqrt(a),
      fpu.roundTo(a, 'double'),
      fpu.roundTo(a, 'single'),
      fpu.parseFloatText(text, 'extended'),
      fpu.parseFloatText(text, 'double'),
    ];
    const order = Number.isNaN(fpu.compare(a, b)) ? 2 : fpu.compare(a, b);
    const ours = [...values.map((value) => hex(fpu.toBits(value, 'extended'))), order].join(' ');
    expect(ours, `${hex(x)} ${hex(y)} ${text}`).toBe(lines[index]);
  }
});
