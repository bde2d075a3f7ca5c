import type { Extended } from '../extended';
import * as fpu from '../extended';
import { beyondReduction, constants, f2xm1, fcos, fpatan, fsin, fyl2x } from '../transcendental';
import { type Arithmetic, type Builtin, type Call, type Expression, fold, type Operand } from './expression';

function exp2(x: Extended): Extended {
  const whole = fpu.roundToInteger(x);
  const fraction = x.kind === 'finite' ? fpu.subtract(x, whole) : constants.fldz;
  return fpu.scale(fpu.add(f2xm1(fraction), fpu.one), whole);
}

// Each product is rounded, so the order of the products is part of what a power means.
function constantPower(x: Extended, exponent: number): Extended {
  let result = x;
  for (const bit of Math.abs(exponent).toString(2).slice(1)) {
    result = fpu.multiply(result, result);
    if (bit === '1') result = fpu.multiply(result, x);
  }
  return exponent < 0 ? fpu.divide(fpu.one, result) : result;
}

function variablePower(x: Extended, exponent: bigint): Extended {
  let result = fpu.one;
  let square = x;
  for (let rest = exponent < 0n ? -exponent : exponent; rest > 0n; rest >>= 1n) {
    if (rest & 1n) result = fpu.multiply(result, square);
    square = fpu.multiply(square, square);
  }
  return exponent < 0n ? fpu.divide(fpu.one, result) : result;
}

function power(x: Extended, y: Extended, wholeBits: number): Extended {
  const whole = fpu.toInteger(y, 'nearest');
  const isWhole = whole !== undefined && fpu.compare(fpu.fromInteger(BigInt.asIntN(wholeBits, whole)), y) === 0;
  return isWhole ? variablePower(x, whole) : exp2(fyl2x(y, x));
}

const sin = (x: Extended): Extended => (beyondReduction(x) ? fpu.indefinite : fsin(x));
const cos = (x: Extended): Extended => (beyondReduction(x) ? fpu.indefinite : fcos(x));

const meanings: Readonly<Record<Exclude<Arithmetic | Builtin, 'raise'>, (a: Extended, b: Extended) => Extended>> = {
  add: fpu.add,
  subtract: fpu.subtract,
  multiply: fpu.multiply,
  divide: fpu.divide,
  negate: fpu.negate,
  abs: fpu.abs,
  sqrt: fpu.sqrt,
  sin,
  cos,
  tan: (x) => fpu.divide(sin(x), cos(x)),
  atan: (x) => fpatan(x, fpu.one),
  exp: (x) => exp2(fpu.multiply(x, constants.fldl2e)),
  log: (x) => fyl2x(constants.fldln2, x),
  log2: (x) => fyl2x(fpu.one, x),
  log10: (x) => fyl2x(constants.fldlg2, x),
  min: (a, b) => (fpu.compare(b, a) < 0 ? b : a),
  max: (a, b) => (fpu.compare(b, a) > 0 ? b : a),
  atan2: fpatan,
  power: (x, y) => power(x, y, 32),
  integerPower: (x, y) => power(x, y, 64),
  compare: (a, b) => fpu.fromNumber(fpu.compare(a, b)),
};

/** `compare` gives -1, 0, 1 or NaN. */
export function apply(operator: Arithmetic | Builtin, [a, b]: readonly Extended[], exponent = 1): Extended {
  return operator === 'raise' ? constantPower(a, exponent) : meanings[operator](a, b);
}

/** What an expression means: left to right, every step rounded to 80 bits. */
export function evaluate<Place, Callee>(
  root: Expression<Place, Callee>,
  read: (leaf: Operand<Place> | Call<Callee>) => Extended,
): Extended {
  return fold(root, (node, operands: Extended[]) => {
    if (node.kind === 'operation') return apply(node.operator, operands, node.exponent);
    return (node.kind === 'operand' && node.constant) || read(node);
  });
}
