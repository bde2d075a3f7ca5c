import type { Message } from '../../core/message';
import { registerNames, type State } from '../cpu/state';

export interface OperandKind {
  /** As signature help shows it. */
  readonly name: string;
  /** For a field of the opcode: where it lies, and the spelling of each of its values. */
  readonly field?: { readonly shift: number; readonly choices: readonly string[] };
  /** For data that follows the opcode. */
  readonly bytes?: 1 | 2;
}

export const operandKinds = {
  target: { name: 'register', field: { shift: 3, choices: registerNames } },
  source: { name: 'register', field: { shift: 0, choices: registerNames } },
  pair: { name: 'B|D|H|SP', field: { shift: 4, choices: ['B', 'D', 'H', 'SP'] } },
  stacked: { name: 'B|D|H|PSW', field: { shift: 4, choices: ['B', 'D', 'H', 'PSW'] } },
  pointer: { name: 'B|D', field: { shift: 4, choices: ['B', 'D'] } },
  vector: { name: '0-7', field: { shift: 3, choices: [...'01234567'] } },
  byte: { name: 'byte', bytes: 1 },
  port: { name: 'port', bytes: 1 },
  word: { name: 'word', bytes: 2 },
  address: { name: 'address', bytes: 2 },
} as const satisfies Record<string, OperandKind>;

/** Runs with the program counter past the instruction. `data` is the two bytes after the opcode. */
export type Meaning = (cpu: State, opcode: number, data: number) => void;

/** One mnemonic, as the assembler, the interpreter, the flow analysis and the editor all see it. */
export interface Form {
  readonly mnemonic: string;
  /** With every field zero. */
  readonly opcode: number;
  readonly operands: readonly OperandKind[];
  readonly cycles: number;
  /** With M as an operand. */
  readonly memoryCycles?: number;
  readonly sets?: number;
  readonly reads?: number;
  /** Where control goes, if not to the next instruction. With `reads`, it goes there only on that condition. */
  readonly transfer?: 'jump' | 'call' | 'return' | 'indirect' | 'halt';
  readonly summary: Message;
  readonly meaning: Meaning;
}

/** What a conditional call or return costs on top when it is taken. */
export const takenCycles = 6;
