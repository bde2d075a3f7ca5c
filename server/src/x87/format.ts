import { type Extended, fromBits, fromInteger, indefinite, type Precision, roundTo, toInteger } from './extended';

export type IntegerFormat = 'int8' | 'int16' | 'int32' | 'int64';
/** How a value lies in memory. */
export type Format = Precision | IntegerFormat;

export const bytesOf: Readonly<Record<Format, number>> = {
  single: 4,
  double: 8,
  extended: 10,
  int8: 1,
  int16: 2,
  int32: 4,
  int64: 8,
};

/** From one array element to the next, as in C. */
export const strideOf = (format: Format): number => (format === 'extended' ? 16 : bytesOf[format]);

export const isInteger = (format: Format): format is IntegerFormat => format.startsWith('int');

/** FADD and its kin take no 80-bit operand and no 64-bit integer. */
export const servesArithmetic = (format: Format): boolean => format !== 'extended' && format !== 'int64';

/** The value that FLD or FILD makes of these bits. */
function loaded(bits: bigint, format: Format): Extended {
  return isInteger(format) ? fromInteger(BigInt.asIntN(8 * bytesOf[format], bits)) : fromBits(bits, format);
}

export const sizeWords: Readonly<Record<number, string>> = {
  1: 'byte',
  2: 'word',
  4: 'dword',
  8: 'qword',
  10: 'tbyte',
};

/** What comes back from memory once the value is stored there. An integer is truncated, and keeps its low bits. */
export function heldAs(value: Extended, format: Format): Extended {
  if (!isInteger(format)) return roundTo(value, format);
  return value.kind === 'finite' ? loaded(toInteger(value, 'truncate') ?? 0n, format) : indefinite;
}
