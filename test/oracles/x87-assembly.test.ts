import { execFileSync } from 'node:child_process';
import { afterAll, describe, expect, test } from 'vitest';
import { words } from '../../server/src/core/message';
import { after, faultOf, ofDepth, tagOf } from '../../server/src/x87/assembly/flow/tags';
import { type Effect, operations, type Term } from '../../server/src/x87/assembly/isa/fpu';
import { parse } from '../../server/src/x87/assembly/syntax/parse';
import { x87 } from '../../server/src/x87/language';
import { analyze, contextOf, sourceOf } from '../support/language';
import { scratchFolder } from '../support/scratch';

const scratch = scratchFolder();
afterAll(scratch.remove);

const tool = (command: string): string => {
  const [name, ...args] = command.split(' ');
  return execFileSync(name, args, { cwd: scratch.folder, encoding: 'utf8', maxBuffer: 1 << 26, stdio: 'pipe' });
};

/** Every opcode from D8 to DF: each register form, and each memory form on [rdi]. */
const opcodes = Array.from({ length: 8 }, (_, n) => 0xd8 + n).flatMap((first) => [
  ...Array.from({ length: 64 }, (_, form) => [first, 0xc0 + form]),
  ...Array.from({ length: 8 }, (_, form) => [first, 8 * form + 7]),
]);

/** What a disassembler makes of them. FRSTPM is left out, as only the 287 runs it. */
function disassembled(command: string, instruction: RegExp): string[] {
  // The padding keeps an invalid opcode from swallowing the next.
  scratch.write('opcodes', Uint8Array.from(opcodes.flatMap((bytes) => [...bytes, ...Array(14).fill(0x90)])));
  return Array.from(tool(`${command} opcodes`).matchAll(instruction), ([, text]) =>
    text.replace(/\(\d+ only\)/, '').trim(),
  ).filter((text) => !/bad|frstpm/.test(text));
}

const objdump = (syntax: string) =>
  disassembled(`objdump -D -b binary -m i386:x86-64 -M ${syntax}`, /^ *\w*0:\t.*\t(f.*)/gm);

const arithmetic = ['fadd', 'fmul', 'fsub', 'fsubr', 'fdiv', 'fdivr'];
const comparisons = ['fcom', 'fcomp', 'fucom', 'fucomp', 'fcomi', 'fcomip', 'fucomi', 'fucomip'];

/** Spellings that no disassembler writes. */
const shorthand = (st2: string): string[] => [
  ...[...arithmetic, ...arithmetic.map((name) => `${name}p`), ...comparisons, 'fxch'].flatMap((name) => [
    name,
    `${name} ${st2}`,
  ]),
  ...['finit', 'fclex', 'fwait', 'emms'],
];

const syntaxes = {
  'AT&T': {
    instructions: () => [
      ...objdump('att'),
      ...shorthand('%st(2)'),
      'fildq (%rdi)',
      'fcompi',
      'fcmova %st(2), %st',
      'fsave (%rdi)',
      'fxsave (%rdi)',
    ],
    start: '',
    pointer: '.quad',
    assemble: 'as cases.s -o cases.o',
  },
  'GNU Intel': {
    instructions: () => [...objdump('intel'), ...shorthand('st(2)')],
    start: '.intel_syntax noprefix',
    pointer: '.quad',
    assemble: 'as cases.s -o cases.o',
  },
  NASM: {
    instructions: () => [
      ...disassembled('ndisasm -b 64', /^\w*0 +\w+ +(f.*)/gm),
      ...shorthand('st2'),
      'fld',
      'fst',
      'fstp',
    ],
    start: 'bits 64',
    pointer: 'dq',
    assemble: 'nasm -f elf64 cases.s -o cases.o',
  },
};

/** Runs each case at each depth, and prints the stack fault flag, C1, and each register or `null`. Memory holds 3. */
const driver = String.raw`
#include <stdio.h>
#include <string.h>
extern void (*cases[])(void *);
int main(void) {
  for (int n = 0; cases[n]; n++) for (int depth = 0; depth <= 8; depth++) {
    static union { float f; double d; long double e; long i; _Alignas(16) char bytes[512]; } memory;
    static unsigned char state[108];
    const unsigned char *code = (const void *) cases[n];
    memset(&memory, 0, sizeof memory);
    if (code[0] == 0xd8 || code[0] == 0xd9) memory.f = 3;
    else if (code[0] == 0xdc || code[0] == 0xdd) memory.d = 3;
    else if (code[0] == 0xdb && code[1] == 0x2f) memory.e = 3;
    else memory.i = 3;
    asm volatile("fninit");
    for (int i = depth - 1; i >= 0; i--) { double value = i ? i + 0.75 : 0.25; asm volatile("fldl %0" :: "m"(value)); }
    cases[n](&memory);
    asm volatile("fnsave %0" : "=m"(state));
    int status = state[4] | state[5] << 8, tags = state[8] | state[9] << 8, top = status >> 11 & 7;
    printf("[%d,%d", status >> 6 & 1, status >> 9 & 1);
    for (int i = 0; i < 8; i++) {
      long double value = 0;
      memcpy(&value, state + 28 + 10 * i, 10);
      if ((tags >> 2 * ((top + i) & 7) & 3) == 3) printf(",null");
      else printf(",\"%.17g\"", (double) value);
    }
    puts("]");
  }
}`;

const held = (register: number): number => (register === 0 ? 0.25 : register + 0.75);
const names = {
  π: Math.PI,
  'log2(e)': Math.LOG2E,
  'log2(10)': Math.log2(10),
  'log10(2)': Math.log10(2),
  'ln(2)': Math.LN2,
};
const operators = {
  '+': (a, b) => a + b,
  '-': (a, b) => (b === undefined ? -a : a - b),
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  rint: Math.round,
  exp2: (a) => 2 ** a,
  fmod: (a, b) => a % b,
  remainder: (a, b) => a - b * Math.round(a / b),
  scalb: (a, b) => a * 2 ** Math.trunc(b),
  logb: (a) => Math.floor(Math.log2(a)),
  significand: (a) => a / 2 ** Math.floor(Math.log2(a)),
};

/** The values that a term may have. */
function valuesOf(term: Term): number[] {
  if (typeof term === 'number') return [held(term)];
  if (typeof term === 'string') return [term.includes('rdi') ? 3 : (names[term] ?? Number(term))];
  const [operator, ...terms] = term;
  const operands = terms.flatMap(valuesOf);
  return operator === 'either' ? operands : [(operators[operator] ?? Math[operator])(...operands)];
}

/** How the CPU's result differs from the table's, if it does. */
function difference(
  effect: Effect,
  depth: number,
  [faulted, c1, ...registers]: (string | number | null)[],
): string | undefined {
  if (effect.leaves === 'unknown') return undefined;
  const fault = faultOf(ofDepth(depth), effect)?.kind;
  if (fault || faulted)
    return fault === (faulted ? (c1 ? 'overflow' : 'underflow') : undefined) ? undefined : `fault ${fault}`;
  const tags = after(ofDepth(depth), effect);
  const { writes = [], push, pops = 0, turns = 0 } = effect;
  const moved = pops + turns - Number(push !== undefined);
  const wrong = registers.findIndex((value, register) => {
    if (value === null || tagOf(tags, register) !== 'full')
      return (value === null) !== (tagOf(tags, register) === 'empty');
    const from = (register + moved) & 7;
    const term = push !== undefined && register === 0 ? push : (writes.find(([to]) => to === from)?.[1] ?? from);
    return !valuesOf(term).some((expected) => Math.abs(expected - Number(value)) < 1e-12);
  });
  return wrong < 0 ? undefined : `ST${wrong} is ${registers[wrong]}`;
}

describe.for(Object.entries(syntaxes))('%s', ([, { instructions, start, pointer, assemble }]) => {
  test('every x87 instruction does on this CPU what the table says, at every depth', async () => {
    const cases = instructions();
    const dot = pointer === 'dq' ? '' : '.';
    const text = [
      start,
      ...cases.map((instruction, n) => `case${n}: ${instruction}\n ret`),
      `${dot}section .data\n${dot}global cases\ncases:`,
      ...cases.map((_, n) => ` ${pointer} case${n}`),
      ` ${pointer} 0\n`,
    ].join('\n');
    scratch.write('cases.s', text);
    scratch.write('driver.c', driver);
    tool(assemble);
    tool('gcc -no-pie driver.c cases.o -o cases');
    const results = tool('./cases')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

    const program = await parse(sourceOf(text), contextOf());
    const read = program.instructions.filter(({ kind }) => kind !== 'return');
    expect(read.filter(({ effect }) => !effect).map(({ text }) => text)).toEqual([]);
    expect(results.length).toBe(9 * read.length);
    const differences = results.flatMap((result, n) => {
      const { text, effect } = read[Math.floor(n / 9)];
      const found = difference(effect, n % 9, result);
      return found ? [`${text} at depth ${n % 9}: ${found}`] : [];
    });
    expect(differences).toEqual([]);
    expect(cases.length).toBeGreaterThan(400);
  });
});

test('GNU as knows every mnemonic of the table', () => {
  const accepts = (line: string): boolean => {
    scratch.write('one.s', `.intel_syntax noprefix\n${line}\n`);
    try {
      tool('as one.s -o one.o');
      return true;
    } catch {
      return false;
    }
  };
  const operands = ['', 'st(1)', 'st, st(1)', 'dword ptr [rdi]', '[rdi]'];
  expect([...operations.keys()].filter((name) => !operands.some((each) => accepts(`${name} ${each}`)))).toEqual([]);
});

const program = `
double sin(double), sqrt(double), other(double); long double wide(long double); int count(void); void abort(void);
static double helper(double a, double b) { return a > b ? a * b - other(a) : b / a; }
double dot(const float *a, const double *b, int n) { double s = 0; while (n--) s += *a++ * *b++; return s; }
float choose(int k, float x, float y) {
  switch (k) { case 0: return x + y; case 1: x *= y; case 2: return x - 1; case 3: return sin(x); case 4: y = 2; break; case 5: abort(); }
  return sqrt(x * y);
}
long double mixed(long double x, double (*f)(double), unsigned long long n) {
  for (int i = count(); i; i--) { x = wide(x) + f(n); if (x < 0) continue; if (x > 9) break; x = helper(x, i) + helper(i, x); }
  return x;
}
int crowded(double *v) {
  double a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7], i = v[8];
  while (a < b) { a += b * c; b -= c * d; c += d / e; d *= e - f; e += f * g; f -= g * h; g += h * i; h -= i * a; i += a; }
  return a + b + c + d + e + f + g + h + i;
}
double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }`;

test.for([
  '-m32',
  '-m32 -fno-pie -masm=intel',
  '-m32 -march=i686 -ffast-math -fstack-protector-all',
  '-mfpmath=387 -g',
])('what gcc %s writes has no fault', async (flags) => {
  scratch.write('program.c', program);
  for (const level of ['-O0', '-Os', '-O3']) {
    const text = tool(`gcc ${flags} ${level} -w -S program.c -o -`);
    const { diagnostics, lenses } = await analyze(x87, text);
    expect(diagnostics.filter(({ severity }) => severity !== 'info').map(({ message }) => words(message))).toEqual([]);
    expect(lenses().filter(({ title }) => !words(title).includes('unknown')).length).toBeGreaterThanOrEqual(3);
    expect(x87.recognises(sourceOf(text))).toBe(true);
  }
});

test('the examples assemble', () => {
  const examples = `${__dirname}/../../examples/x87`;
  expect(tool(`nasm -f elf32 ${examples}/leak.x87 -o leak.o`) + tool(`as ${examples}/horner.s -o horner.o`)).toBe('');
});
