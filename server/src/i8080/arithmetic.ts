/* One add or subtract, with each flag found as a machine without flags would find it. */

export interface WordStep {
  readonly x: bigint;
  readonly y: bigint;
  /** A carry, or for a subtraction a borrow, from the word below. */
  readonly carryIn: boolean;
  readonly result: bigint;
  /** Out of the word, and out of its low four bits. For a subtraction these are borrows. */
  readonly carry: boolean;
  readonly halfCarry: boolean;
}

export interface Worked {
  readonly subtracts: boolean;
  /** Of all the words together. */
  readonly bits: number;
  readonly x: bigint;
  readonly y: bigint;
  readonly result: bigint;
  /** The lowest first. */
  readonly words: readonly WordStep[];
  readonly ones: number;
  readonly signs: { readonly x: boolean; readonly y: boolean; readonly result: boolean };
  readonly overflow: boolean;
}

/** A sum that wrapped is below its operand. With a carry in, it can also wrap right round to it. */
function wraps(subtracts: boolean, x: bigint, y: bigint, result: bigint, carryIn: boolean): boolean {
  const [low, high] = subtracts ? [x, y] : [result, x];
  return carryIn ? low <= high : low < high;
}

export const lowDigit = (value: bigint): bigint => value & 15n;

export function work(subtracts: boolean, wholeX: bigint, wholeY: bigint, width: number, wordCount: number): Worked {
  const bits = width * wordCount;
  const words: WordStep[] = [];
  let whole = 0n;
  for (let shift = 0n; shift < bits; shift += BigInt(width)) {
    const [x, y] = [wholeX, wholeY].map((value) => BigInt.asUintN(width, value >> shift));
    const carryIn = words.at(-1)?.carry ?? false;
    const result = BigInt.asUintN(width, subtracts ? x - y - BigInt(carryIn) : x + y + BigInt(carryIn));
    words.push({
      x,
      y,
      carryIn,
      result,
      carry: wraps(subtracts, x, y, result, carryIn),
      halfCarry: wraps(subtracts, lowDigit(x), lowDigit(y), lowDigit(result), carryIn),
    });
    whole |= result << shift;
  }
  const [x, y] = [wholeX, wholeY].map((value) => BigInt.asUintN(bits, value));
  const negative = (value: bigint): boolean => BigInt.asIntN(bits, value) < 0n;
  const signs = { x: negative(x), y: negative(y), result: negative(whole) };
  // To subtract is to add with the sign of y reversed.
  const overflow = signs.x === (signs.y !== subtracts) && signs.result !== signs.x;
  return {
    subtracts,
    bits,
    x,
    y,
    result: whole,
    words,
    ones: whole.toString(2).replaceAll('0', '').length,
    signs,
    overflow,
  };
}

/** Decimal, or as assembly or C writes other bases. Undefined if it is no number, or fits neither signed nor unsigned. */
export function readOperand(typed: string, bits: number): bigint | undefined {
  const [, minus, text = ''] = /^([-−]?)\+?(\w{1,80})$/.exec(typed.replace(/[\s_$]/g, '').toLowerCase()) ?? [];
  const literal = text
    .replace(/^([\da-f]+)h$/, '0x$1')
    .replace(/^([01]+)b$/, '0b$1')
    .replace(/^([0-7]+)[oq]$/, '0o$1');
  if (!/^(?:\d+|0x[\da-f]+|0b[01]+|0o[0-7]+)$/.test(literal)) return undefined;
  const value = minus ? -BigInt(literal) : BigInt(literal);
  return value === BigInt.asUintN(bits, value) || value === BigInt.asIntN(bits, value) ? value : undefined;
}
