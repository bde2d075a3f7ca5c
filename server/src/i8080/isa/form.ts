import type { Message } from '../../core/message';
import { registerNames } from '../cpu/state';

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

/** What an instruction does: a case of the interpreter's one switch, which small numbers make a jump table. */
// biome-ignore format: a list
export enum Action {
  Mov, Mvi, Lxi, Lda, Sta, Lhld, Shld, Ldax, Stax, Xchg, Xthl, Sphl, Push, Pop,
  Add, Adc, Sub, Sbb, And, Xor, Or, Compare, Inr, Dcr, Inx, Dcx, Dad, Daa, Rlc, Rrc, Ral, Rar, Cma, Stc, Cmc,
  Jump, Call, Return, JumpIf, CallIf, ReturnIf, Rst, Pchl, Nop, Halt, Interrupts, In, Out,
}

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
  readonly action: Action;
}

/** What a conditional call or return costs on top when it is taken. */
export const takenCycles = 6;
