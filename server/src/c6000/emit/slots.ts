import { constant } from '../isa/aliases';
import type { Instruction, Operand } from '../isa/operation';
import type { Register } from '../isa/registers';
import { instruction } from '../linear/instructions';
import { stackPointer } from './convention';

/** The stack pointer is at a free word, which a callee or an interrupt may use. Slot 0 is the word above it. */
function frameSlot(slot: number): Operand {
  return { kind: 'address', base: stackPointer, offset: constant(slot + 1), sign: 1, scaled: true };
}

export function storeSlot(from: Register, slot: number): Instruction {
  return instruction('STW', from, frameSlot(slot));
}

export function loadSlot(slot: number, to: Register): Instruction {
  return instruction('LDW', frameSlot(slot), to);
}
