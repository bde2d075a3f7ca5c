import { type Builtin, type Expression, isArithmetic, postorder } from './expression';

/** The instructions of a builtin, in GNU's Intel syntax. `@name` is a label of its own. It may change RAX and R11. */
export interface Routine {
  readonly lines: readonly string[];
  /** Registers in use at its fullest, operands included. Never above 2, the least budget. */
  readonly registers: 1 | 2;
  /** Of two operands, the one that it wants in ST0. */
  readonly top?: 0 | 1;
  readonly approximate?: boolean;
}

// Below the stack pointer lie 128 bytes that System V keeps free for such use.
const scratch = 'dword ptr [rsp-8]';
const withOne = (mnemonic: string): string[] => [`mov ${scratch}, 0x3f800000`, `${mnemonic} ${scratch}`];

/** FSIN would return an angle of 2^63 or more unchanged. NaN is the safer answer. */
const sine = (mnemonic: string): string[] => [
  mnemonic,
  'fnstsw ax',
  'test ah, 4',
  'jz @reduced',
  `mov ${scratch}, 0xffc00000`,
  `fadd ${scratch}`,
  '@reduced:',
];

/** 2^x, as 2^fraction scaled by the whole part. The fraction of an infinity is NaN, and is taken as 0. */
const exp2 = [
  'fld st(0)',
  'frndint',
  'fsub st(1), st(0)',
  'fxch st(1)',
  'fucomi st(0), st(0)',
  'jnp @finite',
  'fstp st(0)',
  'fldz',
  '@finite:',
  'f2xm1',
  ...withOne('fadd'),
  'fscale',
  'fstp st(1)',
];

/** ST0 to the power in RAX, by squaring. */
const squarings = [
  'mov r11, rax',
  'neg rax',
  'cmovs rax, r11',
  'fld1',
  '@bit:',
  'test al, 1',
  'jz @even',
  'fmul st(0), st(1)',
  '@even:',
  'fxch st(1)',
  'fmul st(0), st(0)',
  'fxch st(1)',
  'shr rax, 1',
  'jnz @bit',
  'fstp st(1)',
  'test r11, r11',
  'jns @done',
  ...withOne('fdivr'),
];

const logarithm = (factor: string): Routine => ({
  lines: [factor, 'fxch st(1)', 'fyl2x'],
  registers: 2,
  approximate: true,
});

const routines: Readonly<Record<Exclude<Builtin, 'raise'>, Routine>> = {
  negate: { lines: ['fchs'], registers: 1 },
  abs: { lines: ['fabs'], registers: 1 },
  sqrt: { lines: ['fsqrt'], registers: 1 },
  sin: { lines: sine('fsin'), registers: 1, approximate: true },
  cos: { lines: sine('fcos'), registers: 1, approximate: true },
  // FPTAN pushes nothing when the angle is out of range, which would leave the depth to chance.
  tan: {
    lines: ['fld st(0)', ...sine('fsin'), 'fxch st(1)', 'fcos', 'fdivp st(1), st(0)'],
    registers: 2,
    approximate: true,
  },
  atan: { lines: ['fld1', 'fpatan'], registers: 2, approximate: true },
  exp: { lines: ['fldl2e', 'fmulp st(1), st(0)', ...exp2], registers: 2, approximate: true },
  log: logarithm('fldln2'),
  log2: logarithm('fld1'),
  log10: logarithm('fldlg2'),
  min: { lines: ['fucomi st(0), st(1)', 'fcmovnbe st(0), st(1)', 'fstp st(1)'], registers: 2, top: 0 },
  max: { lines: ['fucomi st(0), st(1)', 'fcmovbe st(0), st(1)', 'fstp st(1)'], registers: 2, top: 1 },
  atan2: { lines: ['fpatan'], registers: 2, top: 1, approximate: true },
  integerPower: {
    lines: ['fistp qword ptr [rsp-8]', 'mov rax, qword ptr [rsp-8]', ...squarings, '@done:'],
    registers: 2,
    top: 1,
  },
  // A whole exponent is done by squaring, which also serves a negative base.
  power: {
    lines: [
      `fist ${scratch}`,
      `ficom ${scratch}`,
      'fnstsw ax',
      'and ah, 0x45',
      'cmp ah, 0x40',
      'je @whole',
      'fxch st(1)',
      'fyl2x',
      ...exp2,
      'jmp @done',
      '@whole:',
      'fstp st(0)',
      `movsxd rax, ${scratch}`,
      ...squarings,
      '@done:',
    ],
    registers: 2,
    top: 1,
    approximate: true,
  },
  compare: { lines: ['fucomip st(0), st(1)', 'fstp st(0)'], registers: 2, top: 0 },
};

/** A constant power, by squaring from the exponent's highest bit down. */
function raise(exponent: number): Routine {
  const bits = [...Math.abs(exponent).toString(2).slice(1)];
  const lines = bits.flatMap((bit) => ['fmul st(0), st(0)', ...(bit === '1' ? ['fmul st(0), st(1)'] : [])]);
  const keepsBase = bits.includes('1');
  if (keepsBase) lines.unshift('fld st(0)');
  if (keepsBase) lines.push('fstp st(1)');
  if (exponent < 0) lines.push(...withOne('fdivr'));
  return { lines, registers: keepsBase ? 2 : 1 };
}

export function routineOf(builtin: Builtin, exponent = 1): Routine {
  return builtin === 'raise' ? raise(exponent) : routines[builtin];
}

/** Whether its value rests on a transcendental instruction. */
export function isApproximate(root: Expression): boolean {
  return postorder(root).some(
    (node) => node.kind === 'operation' && !isArithmetic(node.operator) && routineOf(node.operator).approximate,
  );
}
