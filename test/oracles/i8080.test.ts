import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AC } from '../../server/src/i8080/cpu/flags';
import { binary, firstDifference, immediate, outcomes } from '../i8080/alu';
import { scratchFolder } from '../support/scratch';

/* The x86 kept the 8080's status word, so this processor can check every result and flag. */

/** `flipped` is where x86 defines the opposite, and `undefined` where it defines nothing or something else. */
const twins: Record<string, { x86: string; flipped?: number; undefined?: number }> = {
  ADD: { x86: 'add %bl,%al' },
  ADC: { x86: 'adc %bl,%al' },
  SUB: { x86: 'sub %bl,%al', flipped: AC },
  SBB: { x86: 'sbb %bl,%al', flipped: AC },
  ANA: { x86: 'and %bl,%al', undefined: AC },
  XRA: { x86: 'xor %bl,%al', undefined: AC },
  ORA: { x86: 'or %bl,%al', undefined: AC },
  CMP: { x86: 'cmp %bl,%al', flipped: AC },
  INR: { x86: 'inc %al' },
  DCR: { x86: 'dec %al', flipped: AC },
  RLC: { x86: 'rol %al' },
  RRC: { x86: 'ror %al' },
  RAL: { x86: 'rcl %al' },
  RAR: { x86: 'rcr %al' },
  CMA: { x86: 'not %al' },
  STC: { x86: 'stc' },
  CMC: { x86: 'cmc' },
};

const cases = Object.entries(twins).map(
  ([name, { x86 }]) =>
    `if (!strcmp(argv[1], "${name}")) __asm__("sahf; ${x86.replaceAll('%', '%%')}; lahf" : "+a"(ax) : "b"(i) : "cc");`,
);

const program = `#include <stdio.h>
#include <string.h>
int main(int argc, char **argv) {
  for (int i = 0; i < 0x40000; i++) {
    unsigned short ax = (i >> 8 & 0xff) | (i >> 16 & 1) << 8 | (i >> 17) << 12;
    ${cases.join('\n    ')}
    putchar(ax >> 8);
    putchar(ax & 0xff);
  }
}
`;

const scratch = scratchFolder({ 'flags.c': program });
beforeAll(() => void execFileSync('gcc', ['-O1', 'flags.c', '-o', 'flags'], { cwd: scratch.folder }));
afterAll(scratch.remove);

describe.for(Object.entries(twins))('%s', ([name, twin]) => {
  test('gives the result and flags of this processor, for every operand and carry', () => {
    const output = execFileSync(scratch.path('flags'), [name]);
    const theirs = Uint16Array.from({ length: 0x40000 }, (_, at) => output.readUInt16LE(2 * at) ^ (twin.flipped ?? 0));
    for (const mnemonic of [name, immediate[binary.indexOf(name)] ?? name]) {
      for (const mode of ['lazy', 'eager'] as const) {
        expect(firstDifference(outcomes(mnemonic, mode), theirs, ~(twin.undefined ?? 0))).toBe(-1);
      }
    }
  });
});
