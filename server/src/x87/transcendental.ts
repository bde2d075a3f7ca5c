import type { Extended } from './extended';
import * as fpu from './extended';

// The FPU's transcendental instructions differ between processors in their last bits. These are good to about a double.

const constant = (digits: string): Extended => fpu.parseFloatText(digits, 'extended') ?? fpu.indefinite;

export const constants = {
  fldz: constant('0'),
  fld1: fpu.one,
  fldpi: constant('3.14159265358979323846264338'),
  fldl2e: constant('1.44269504088896340735992468'),
  fldln2: constant('0.693147180559945309417232121'),
  fldlg2: constant('0.301029995663981195213738895'),
} as const;

/** FSIN and FCOS refuse an angle of 2^63 or more. */
export const beyondReduction = (x: Extended): boolean => x.kind === 'finite' && !fpu.isZero(x) && x.exponent >= 0;

/** The part of `x` that a double cannot hold is put back through the derivative. */
function corrected(x: Extended, f: (n: number) => number, slope: (n: number) => number): Extended {
  const high = fpu.toNumber(x);
  const low = fpu.toNumber(fpu.subtract(x, fpu.fromNumber(high)));
  return fpu.fromNumber(low === 0 ? f(high) : f(high) * Math.cos(low) + slope(high) * Math.sin(low));
}

export const fsin = (x: Extended): Extended => corrected(x, Math.sin, Math.cos);
export const fcos = (x: Extended): Extended => corrected(x, Math.cos, (n) => -Math.sin(n));
export const fpatan = (y: Extended, x: Extended): Extended =>
  fpu.fromNumber(Math.atan2(fpu.toNumber(y), fpu.toNumber(x)));
export const f2xm1 = (x: Extended): Extended => fpu.fromNumber(Math.expm1(fpu.toNumber(x) * Math.LN2));
const fyl2xp1 = (y: Extended, x: Extended): Extended =>
  fpu.multiply(y, fpu.fromNumber(Math.log1p(fpu.toNumber(x)) / Math.LN2));

export function fyl2x(y: Extended, x: Extended): Extended {
  if (x.kind !== 'finite' || fpu.isZero(x)) return fpu.multiply(y, fpu.fromNumber(Math.log2(fpu.toNumber(x))));
  // Splitting off the nearest power of two serves values beyond a double's range, and those close to 1.
  const power = x.exponent + (x.significand >= 3n << 62n ? 64 : 63);
  const rest = fpu.subtract({ ...x, exponent: x.exponent - power }, fpu.one);
  return fpu.multiply(y, fpu.add(fpu.fromNumber(power), fyl2xp1(fpu.one, rest)));
}
