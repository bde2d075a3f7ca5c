import { describe, expect, test } from 'vitest';
import { Random } from '../../server/src/core/random';
import { type Precision, parseFloatText, toBits } from '../../server/src/x87/extended';
import { assembly, budgets, run } from '../pli/programs';
import { cParameters, helpers, randomFunction, type Sample } from '../pli/randomPrograms';
import { runNative } from './native';

const count = Number(process.env.PLI_SAMPLES ?? 60);

/** Values for a, s, e and k. The last set holds zeros, infinities, NaN and subnormals. */
const inputs = [0, 1, 2].map((set) => {
  const random = new Random(set);
  const float = () =>
    set === 2 && random.below(4) === 0
      ? random.pick(['0.0', '-0.0', 'inf', '-inf', 'nan', '1e-310', '1e-42'])
      : `${random.below(set ? 2 : 1) ? '-' : ''}${random.below(9)}.${random.word()}${random.word()}`;
  const floats = (length: number) => Array.from({ length }, float);
  return [floats(8), floats(6), floats(4), Array.from({ length: 4 }, () => String(random.below(19) - 9))];
});

/**
 * Calls each function with only its budget of registers free, so that using one more would give a NaN.
 * It prints the result and the arrays, and how many more values are on the FPU stack than before.
 */
function harness(functions: readonly { name: string; registers: number }[]): string {
  const read = (name: string, texts: string[], by: (text: string) => string) =>
    texts.map((text, at) => `${name}[${at}] = ${by(`"${text}"`)};`).join(' ');
  const fill = inputs.map(
    (
      [a, s, e, k],
      set,
    ) => `if (set == ${set}) { ${read('a', a, (t) => `strtod(${t}, 0)`)} ${read('s', s, (t) => `strtof(${t}, 0)`)}
      ${read('e', e, (t) => `strtold(${t}, 0)`)} ${read('k', k, (t) => `atoi(${t})`)} }`,
  );
  return `#include <stdio.h>
#include <stdlib.h>
typedef long double function(${cParameters});
function ${functions.map(({ name }) => name).join(', ')};
static int taken, leaked;
static int depth(void) {
  unsigned short state[14]; int used = 0;
  __asm__ volatile("fnstenv %0; fldenv %0" : "=m"(state));
  for (int at = 0; at < 8; at++) used += (state[4] >> 2 * at & 3) != 3;
  return used;
}
double foreign(double *x) {
  static double calls;
  if (!x) return calls = 0;
  leaked += depth() - taken + (long)__builtin_frame_address(0) % 16;
  return *x + ++calls;
}
double pli_foreign(double *x) { return foreign(x); }
static void show(long double value) {
  union { long double value; struct { unsigned long low; unsigned short high; }; } b = { value };
  if (value != value) printf("nan "); else printf("%04x%016lx ", b.high, b.low);
}
static void try(function *f, int registers) {
  for (int set = 0; set < ${inputs.length}; set++) {
    double a[8]; float s[6]; long double e[4]; int k[4];
    ${fill.join('\n')}
    foreign(0); leaked = 0; taken = 8 - registers;
    for (int at = 0; at < taken; at++) __asm__ volatile("fld1");
    volatile long double result = f(a, s, e, k);
    leaked += depth() - taken;
    __asm__ volatile("fninit");
    show(result);
    for (int at = 0; at < 8; at++) show(a[at]);
    for (int at = 0; at < 6; at++) show(s[at]);
    for (int at = 0; at < 4; at++) show(e[at]);
    printf("%d %d %d %d leaked %d\\n", k[0], k[1], k[2], k[3], leaked);
  }
}
int main(void) { ${functions.map(({ name, registers }) => `try(${name}, ${registers});`).join('\n')} }`;
}

const nameOf = (index: number) => `f${index}`;

function byGcc(samples: readonly Sample[]): string[] {
  const functions = samples.map((_, index) => ({ name: nameOf(index), registers: 8 }));
  const text = helpers.c + samples.map((sample, index) => sample.c(nameOf(index))).join('');
  return runNative({ 'main.c': harness(functions), 'twins.c': text });
}

async function byEvaluator(sample: Sample, input: string[][]): Promise<string> {
  const call = `f(${input.map((texts) => `{${texts}}`)})`;
  const { result, variables } = (await run(helpers.pli + sample.pli('f'), call)).json as Record<string, never>;
  const { a, s, e, k } = variables as Record<string, string[]>;
  const bits = (precision: Precision) => (text: string) =>
    text === 'NaN' ? 'nan' : toBits(parseFloatText(text, precision), 'extended').toString(16).padStart(20, '0');
  const floats = [
    bits('extended')(result),
    ...a.map(bits('double')),
    ...s.map(bits('single')),
    ...e.map(bits('extended')),
  ];
  return [...floats, ...k, 'leaked 0'].join(' ');
}

describe.for(['expression', 'procedure'] as const)('random %ss', (kind) => {
  const samples = Array.from({ length: count }, (_, seed) => randomFunction(seed, kind));
  const expected = byGcc(samples);
  const compare = (lines: string[]) => {
    expect(lines).toHaveLength(count * inputs.length);
    for (const [at, line] of lines.entries())
      expect(line, samples[Math.floor(at / inputs.length)].pli('f')).toBe(expected[at]);
  };

  test('mostly give numbers, so that the comparison means something', () => {
    expect(expected.filter((line) => !line.startsWith('nan')).length).toBeGreaterThan(expected.length * 0.6);
    expect(expected.filter((line) => !line.endsWith('leaked 0'))).toEqual([]);
  });

  test.for(budgets)("equal gcc's long double in $order order with $registers registers", async (budget) => {
    const text = helpers.pli + samples.map((sample, index) => sample.pli(nameOf(index))).join('');
    const main = harness(samples.map((_, index) => ({ name: `pli_${nameOf(index)}`, registers: budget.registers })));
    compare(runNative({ 'main.c': main, 'ours.s': await assembly(text, budget) }));
    compare(runNative({ 'main.c': main, 'ours.asm': await assembly(text, budget, 'nasm') }));
  });

  test('give the same in the evaluator', async () => {
    for (const [index, sample] of samples.entries()) {
      for (const [set, input] of sample.calls === 'foreign' ? [] : inputs.entries()) {
        expect(await byEvaluator(sample, input), sample.pli('f')).toBe(expected[index * inputs.length + set]);
      }
    }
  });
});
