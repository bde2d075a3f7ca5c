import type { Flags } from './flags';

/* Each operation sets its flags, and gives its result as a byte. */

export function add(flags: Flags, left: number, right: number, carryIn: number): number {
  const sum = left + right + carryIn;
  flags.record(sum & 0xff, left, right, carryIn);
  flags.carry = sum >> 8;
  return sum & 0xff;
}

/** The adder takes the complement. Its carry is then inverted into a borrow, but its half carry is not. */
export function subtract(flags: Flags, left: number, right: number, borrow: number): number {
  const difference = add(flags, left, right ^ 0xff, borrow ^ 1);
  flags.carry ^= 1;
  return difference;
}

/** INR and DCR add 1 or 0FFH, and leave carry alone. */
export function count(flags: Flags, value: number, step: number): number {
  const result = (value + step) & 0xff;
  flags.record(result, value, step, 0);
  return result;
}

/** Half carry becomes bit 3 of `half`, which is what doubling it carries out of the low digit. */
export function logical(flags: Flags, result: number, half: number): number {
  flags.record(result, half, half, 0);
  flags.carry = 0;
  return result;
}

export function decimalAdjust(flags: Flags, value: number): number {
  const carry = flags.carry === 1 || value > 0x99;
  const correction = (flags.halfCarry() || (value & 15) > 9 ? 0x06 : 0) | (carry ? 0x60 : 0);
  const result = add(flags, value, correction, 0);
  flags.carry = carry ? 1 : 0;
  return result;
}

export function rotateLeft(flags: Flags, value: number, bitIn: number): number {
  flags.carry = value >> 7;
  return ((value << 1) | bitIn) & 0xff;
}

export function rotateRight(flags: Flags, value: number, bitIn: number): number {
  flags.carry = value & 1;
  return (value >> 1) | (bitIn << 7);
}
