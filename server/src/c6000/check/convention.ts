import type { Register } from '../isa/registers';

/* TI's calling convention for C. */

const both = (numbers: readonly number[]): Register[] => numbers.flatMap((number) => [`A${number}`, `B${number}`]);

export const stackPointer = 'B15';

export const calleeSaved: readonly Register[] = both([10, 11, 12, 13, 14, 15]);

/** The first words of the arguments, the returned structure's address, and the return address. */
const passed = both([3, 4, 6, 8]);

/** The second words of 64-bit arguments. */
export const passedHigh: ReadonlySet<Register> = new Set(both([5, 7, 9]));

export const setOnEntry: ReadonlySet<Register> = new Set([...passed, ...calleeSaved]);

export const neededOnReturn: ReadonlySet<Register> = new Set(['A4', 'A5', ...calleeSaved]);
