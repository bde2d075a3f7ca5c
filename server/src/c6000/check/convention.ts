import { argumentRegisters, calleeSaved, passedIn, returnAddress } from '../isa/convention';
import type { Register } from '../isa/registers';

/* What the calling convention says of registers at a function's two ends. A3 holds a returned structure's address. */

export const setOnEntry: ReadonlySet<Register> = new Set([...argumentRegisters, 'A3', returnAddress, ...calleeSaved]);

/** The second words of 64-bit arguments. */
export const passedHigh: ReadonlySet<Register> = new Set(argumentRegisters.map((first) => passedIn(first)[1]));

export const neededOnReturn: ReadonlySet<Register> = new Set([...passedIn('A4'), ...calleeSaved]);
