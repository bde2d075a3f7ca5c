import type { Effect } from '../isa/fpu';
import type { Dialect } from '../syntax/dialect';
import type { Instruction } from '../syntax/program';
import { anyOf, classifier } from '../vocabulary';

/** What is known of a routine in another file. */
export type Callee =
  | { readonly kind: 'exits' }
  /** It may use every register. Where `results` is not known, it leaves up to `atMost`. */
  | { readonly kind: 'c'; readonly results?: number; readonly atMost: number }
  | { readonly kind: 'effect'; readonly effect: Effect }
  | { readonly kind: 'unknown' };

const mathematics = anyOf(`
  a?(?:sin|cos|tan)h? atan2 exp(?:2|10|m1)? log(?:2|10|1p|b)? pow sqrt cbrt hypot fabs fmod remainder fmin fmax
  floor ceil trunc round rint nearbyint ldexp scalbn frexp modf copysign erfc? [lt]gamma
`);

/** The C library, by what each function returns. */
const resultOf = classifier({
  never: 'exit abort exitprocess (?:sig)?longjmp stack_chk_fail\\w* assert_fail cxa_throw unwind_resume',
  float: `${mathematics}f?`,
  extended: `${mathematics}l`,
  other: `v?(?:f|sn?)?(?:print|scan)f(?:_chk)? f?puts putchar getchar fflush [mc]alloc free
    mem(?:cpy|move|set) strlen s?rand sincos[fl]?`,
});

/** Kip Irvine's library, on which many MASM courses are built. The names with an `m` are its macros. */
const irvineUse = classifier({
  pushes: 'readfloat',
  reads: 'writefloat',
  keeps:
    'showfpustack crlf clrscr waitmsg dumpregs (?:read|write)(?:string|char|int|dec|hex) mwrite(?:ln|string|space)?',
});
const irvineEffects = { pushes: { push: 'ReadFloat()' }, reads: { reads: [0] }, keeps: {} };

/** Compilers' own helpers for conversions and intrinsics take their operands on the FPU stack. */
export const takesFpuArguments = (name: string): boolean => /^_*(?:CI[a-z]|ftol|ftoul)/.test(name);

/** x86-64 returns the two parts of a complex long double in ST0 and ST1. */
export const returnsComplex = (name: string, { bits }: Dialect): boolean =>
  bits !== 32 && /^_*(?:c(?:a?(?:sin|cos|tan)h?|exp|log(?:10)?|pow|sqrt|proj|onj)l|(?:mul|div)xc3)$/.test(name);

/** Of a call or a jump that leaves the file, or of a macro that cannot be seen. */
export function calleeOf({ kind, destination, mnemonic, text }: Instruction, { assembler, bits }: Dialect): Callee {
  const written = (kind === 'hidden' ? mnemonic : destination) ?? '';
  const name = written.toLowerCase().replace(/^(?:_+(?:isoc\d\d_)?|crt_)|@\d+$/g, '');
  const result = resultOf(name);
  if (result === 'never') return { kind: 'exits' };
  // Position-independent i386 code calls this anywhere, and it only copies the return address.
  if (name.includes('get_pc_thunk')) return { kind: 'effect', effect: {} };
  const use = assembler === 'masm' && irvineUse(name);
  if (use) return { kind: 'effect', effect: irvineEffects[use] };
  if (kind === 'hidden' || takesFpuArguments(written)) return { kind: 'unknown' };

  // A float result is in ST0 on i386. On x86-64 only a long double is, and a complex one is in ST0 and ST1.
  if (result === 'float') return { kind: 'c', results: bits && Number(bits === 32), atMost: 1 };
  if (result) return { kind: 'c', results: Number(result === 'extended'), atMost: 1 };
  // GNU as serves C compilers. Programs for the other assemblers often have conventions of their own.
  const linksWithC = assembler === 'gas' || /\.\.plt$/i.test(text);
  return linksWithC && kind === 'call'
    ? { kind: 'c', atMost: bits === 32 && destination ? 1 : 2 }
    : { kind: 'unknown' };
}
