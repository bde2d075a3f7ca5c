import { type Message, msg } from '../../core/message';

interface BuiltinFunction {
  readonly parameters: readonly string[];
  readonly least: number;
  readonly most: number;
  readonly summary: Message;
}

function builtin(signature: string, summary: Message): BuiltinFunction {
  const parameters = signature.split(', ');
  const least = parameters.filter((name) => /^\w+$/.test(name)).length;
  return { parameters, least, most: signature.endsWith('…') ? Number.POSITIVE_INFINITY : parameters.length, summary };
}

/** The builtins that `compile` handles. */
export const builtins: ReadonlyMap<string, BuiltinFunction> = new Map(
  Object.entries({
    ABS: builtin('x', msg('Absolute value.')),
    SQRT: builtin('x', msg('Square root.')),
    SIN: builtin('x', msg('Sine of an angle in radians.')),
    COS: builtin('x', msg('Cosine of an angle in radians.')),
    TAN: builtin('x', msg('Tangent of an angle in radians.')),
    ATAN: builtin('y, [x]', msg('Arc tangent of y, or of y/x, in radians.')),
    SIND: builtin('x', msg('Sine of an angle in degrees.')),
    COSD: builtin('x', msg('Cosine of an angle in degrees.')),
    TAND: builtin('x', msg('Tangent of an angle in degrees.')),
    ATAND: builtin('y, [x]', msg('Arc tangent of y, or of y/x, in degrees.')),
    EXP: builtin('x', msg('e to the power x.')),
    LOG: builtin('x', msg('Natural logarithm.')),
    LOG2: builtin('x', msg('Logarithm to base 2.')),
    LOG10: builtin('x', msg('Logarithm to base 10.')),
    MIN: builtin('x, y, …', msg('The least argument.')),
    MAX: builtin('x, y, …', msg('The greatest argument.')),
    FLOAT: builtin('x, [precision]', msg('x as a float.')),
    MOD: builtin('x, y', msg('The remainder of x over y, never negative.')),
    DIVIDE: builtin('x, y, precision, [scale]', msg('x over y, to the given precision.')),
    HBOUND: builtin('array, [dimension]', msg('The upper bound of an array.')),
    LBOUND: builtin('array, [dimension]', msg('The lower bound of an array.')),
    DIM: builtin('array, [dimension]', msg('The number of elements along a dimension.')),
  }),
);

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

// The rest are analysed as calls to a library, which is free to use the whole FPU.

export const floatBuiltins = names('ASIN ACOS SINH COSH TANH ATANH ERF ERFC GAMMA LOGGAMMA RANDOM SECS POLY');

/** These give a float when an argument is one. */
export const genericBuiltins =
  names(`SUM PROD FLOOR CEIL TRUNC ROUND MOD REM ADD SUBTRACT MULTIPLY DIVIDE PRECISION PREC
  BINARY BIN DECIMAL DEC EPSILON HUGE TINY SCALE PRED SUCC FLOAT ABS MIN MAX`);

export const complexBuiltins = names('COMPLEX CPLX CONJG REAL IMAG');

export const otherBuiltins =
  names(`FIXED SIGN EXPONENT RADIX PLACES LENGTH MAXLENGTH INDEX VERIFY VERIFYR SEARCH SEARCHR
  SUBSTR TRANSLATE TRIM REPEAT COPY REVERSE LEFT RIGHT CENTER CENTRE UPPERCASE LOWERCASE TALLY CHAR CHARACTER BIT BOOL
  STRING UNSPEC HEX EDIT RANK ASCII BYTE COLLATE HIGH LOW ALL ANY ADDR NULL SYSNULL ALLOCATION ALLOCN OMITTED PRESENT
  DATE TIME DATETIME DAYS ONCODE ONCHAR ONSOURCE ONFILE ONKEY ONLOC LINENO PAGENO COUNT SIZE STORAGE STG VALID HBOUND
  LBOUND DIM DIMENSION IAND IOR IEOR INOT ISLL ISRL`);
