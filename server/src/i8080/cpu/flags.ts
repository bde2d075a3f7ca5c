/** Each flag's bit in the program status word. A set of flags is a mask of these. */
export const S = 0x80;
export const Z = 0x40;
export const AC = 0x10;
export const P = 0x04;
export const CY = 0x01;
export const allFlags = S | Z | AC | P | CY;

export const flagTable = [
  { flag: S, name: 'S' },
  { flag: Z, name: 'Z' },
  { flag: AC, name: 'AC' },
  { flag: P, name: 'P' },
  { flag: CY, name: 'CY' },
] as const;

export const flagsIn = (mask: number) => flagTable.filter(({ flag }) => mask & flag);

export const flagNames = (mask: number): string =>
  flagsIn(mask)
    .map(({ name }) => name)
    .join(' ');

const evenParity = new Uint8Array(256).fill(1);
for (let byte = 1; byte < 256; byte++) evenParity[byte] = evenParity[byte >> 1] ^ (byte & 1);

const resultFlags = evenParity.map((even, byte) => (byte & S) | (byte === 0 ? Z : 0) | (even ? P : 0));

/** All that an instruction knows about how flags are kept. */
export interface Flags {
  /** 0 or 1. Read often and set on its own, so it is never put off. */
  carry: number;
  sign(): boolean;
  zero(): boolean;
  parity(): boolean;
  halfCarry(): boolean;
  /** Sets sign, zero and parity from a byte, and half carry from the low digits of `left + right + carryIn`. */
  record(result: number, left: number, right: number, carryIn: number): void;
  /** Sets all five from a program status word. */
  restore(status: number): void;
}

export function statusWord(flags: Flags): number {
  const alwaysSet = 0x02;
  const { carry } = flags;
  return (
    (flags.sign() ? S : 0) |
    (flags.zero() ? Z : 0) |
    (flags.halfCarry() ? AC : 0) |
    (flags.parity() ? P : 0) |
    alwaysSet |
    carry
  );
}

/** The reference: every flag is worked out when it is set, by table where that is quicker. */
class EagerFlags implements Flags {
  carry = 0;
  private status = 0;

  sign(): boolean {
    return (this.status & S) !== 0;
  }

  zero(): boolean {
    return (this.status & Z) !== 0;
  }

  parity(): boolean {
    return (this.status & P) !== 0;
  }

  halfCarry(): boolean {
    return (this.status & AC) !== 0;
  }

  record(result: number, left: number, right: number, carryIn: number): void {
    // A carry out of the low digit lands on the very bit of AC.
    this.status = resultFlags[result] | (((left & 15) + (right & 15) + carryIn) & AC);
  }

  restore(status: number): void {
    this.status = status;
    this.carry = status & CY;
  }
}

/** Keeps the last result and hidden copies of its operands, and works a flag out only when it is read. */
class LazyFlags implements Flags {
  carry = 0;
  /**
   * No byte is both zero and negative, or zero with odd parity, yet POP PSW can ask for that.
   * So there is a second byte, which counts for sign and parity but not for zero.
   */
  private result = 1;
  private left = 0;
  private right = 0;
  private carryIn = 0;

  sign(): boolean {
    return (this.result & 0x8080) !== 0;
  }

  zero(): boolean {
    return (this.result & 0xff) === 0;
  }

  parity(): boolean {
    return evenParity[(this.result ^ (this.result >> 8)) & 0xff] === 1;
  }

  halfCarry(): boolean {
    return (this.left & 15) + (this.right & 15) + this.carryIn > 15;
  }

  record(result: number, left: number, right: number, carryIn: number): void {
    this.result = result;
    this.left = left;
    this.right = right;
    this.carryIn = carryIn;
  }

  restore(status: number): void {
    // 9 + 9 carries out of the low digit.
    const operand = status & AC ? 9 : 0;
    this.record((status & S ? 0x8000 : 0) | (status & Z ? 0 : 1), operand, operand, 0);
    if (this.parity() !== ((status & P) !== 0)) this.result |= 0x100;
    this.carry = status & CY;
  }
}

export type FlagMode = 'lazy' | 'eager';

export const createFlags = (mode: FlagMode): Flags => (mode === 'lazy' ? new LazyFlags() : new EagerFlags());
