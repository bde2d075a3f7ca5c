import { allFlags } from '../cpu/flags';
import { type Form, takenCycles } from './form';
import { forms } from './forms';

/** A form with its fields filled in. */
export interface Operation {
  readonly form: Form;
  readonly opcode: number;
  /** The spelling of each field, such as `A` and `M`. */
  readonly fields: readonly string[];
  readonly size: number;
  readonly cycles: number;
  /** More than `cycles` for a conditional call or return. */
  readonly cyclesTaken: number;
  readonly sets: number;
  readonly reads: number;
}

function operationsOf(form: Form): Operation[] {
  let filled = [{ opcode: form.opcode, fields: [] as string[] }];
  for (const { field } of form.operands) {
    if (!field) continue;
    filled = filled.flatMap(({ opcode, fields }) =>
      field.choices.map((choice, value) => ({ opcode: opcode | (value << field.shift), fields: [...fields, choice] })),
    );
  }
  return filled.map(({ opcode, fields }) => {
    const moved = fields.includes('PSW') ? allFlags : 0;
    const cycles = (fields.includes('M') && form.memoryCycles) || form.cycles;
    return {
      form,
      opcode,
      fields,
      size: form.operands.reduce((size, { bytes = 0 }) => size + bytes, 1),
      cycles,
      cyclesTaken: cycles + (form.transfer && form.transfer !== 'jump' && form.reads ? takenCycles : 0),
      sets: form.mnemonic === 'POP' ? moved : (form.sets ?? 0),
      reads: form.mnemonic === 'PUSH' ? moved : (form.reads ?? 0),
    };
  });
}

/** The chip ignores a bit or two of these opcodes, so the twelve that Intel left undefined act as them. */
const aliases = new Map([
  [0x00, [0x08, 0x10, 0x18, 0x20, 0x28, 0x30, 0x38]],
  [0xc3, [0xcb]],
  [0xc9, [0xd9]],
  [0xcd, [0xdd, 0xed, 0xfd]],
]);

function decodeAll(): Operation[] {
  const table: Operation[] = new Array(256);
  for (const operation of [...forms.values()].flatMap(operationsOf)) table[operation.opcode] = operation;
  for (const [documented, others] of aliases) {
    for (const opcode of others) table[opcode] = table[documented];
  }
  return table;
}

/** By opcode. */
export const operations: readonly Operation[] = decodeAll();

export const isConditional = ({ form }: Operation): boolean => form.transfer !== undefined && form.reads !== undefined;

/** A number as 8080 source writes it, such as 0FFH. */
export function hex(value: number | bigint, digits = 4): string {
  return `${value.toString(16).toUpperCase().padStart(digits, '0')}H`.replace(/^[A-F]/, '0$&');
}
