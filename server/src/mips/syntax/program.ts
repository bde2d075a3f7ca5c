import type { Diagnostic } from '../../core/diagnostic';
import type { Source, Span } from '../../core/source';
import type { Form } from '../isa';
import type { Register } from '../registers';

export interface Label {
  readonly name: string;
  /** `external` is a name that a loop with no data section uses for an array or a size. */
  readonly section: 'code' | 'data' | 'constant' | 'external';
  /** A byte address. Code and data each start at 0. */
  value: number;
  readonly span: Span;
  readonly references: Span[];
}

export interface Constant {
  readonly kind: 'constant';
  readonly value: bigint;
  readonly text: string;
  readonly labels: readonly Label[];
}

export interface RegisterOperand {
  readonly kind: 'register';
  readonly register: Register;
  readonly text: string;
}

export interface Address {
  readonly kind: 'address';
  readonly offset: Constant;
  readonly base?: RegisterOperand;
}

export type Operand = Constant | RegisterOperand | Address;

export interface Instruction {
  /** As written. */
  readonly mnemonic: string;
  readonly form: Form;
  readonly operands: readonly Operand[];
  readonly span: Span;
  readonly reads: readonly Register[];
  readonly writes: readonly Register[];
  /** Holds the place of a line that could not be read, or is not modelled. */
  readonly unknown?: boolean;
}

export interface Datum {
  readonly address: number;
  readonly bytes: number;
  readonly value: bigint;
  readonly float?: boolean;
}

export interface Program {
  readonly source: Source;
  readonly instructions: readonly Instruction[];
  readonly labels: readonly Label[];
  readonly data: readonly Datum[];
  /** 0 where there is no data section. */
  readonly dataSize: number;
  readonly directives: readonly Span[];
  readonly diagnostics: readonly Diagnostic[];
}

export const isWritten = (role: string): boolean => 'dDC'.includes(role);

export function createInstruction(mnemonic: string, form: Form, operands: readonly Operand[], span: Span): Instruction {
  const reads = [...(form.hiddenReads ?? [])];
  const writes = [...(form.hiddenWrites ?? [])];
  operands.forEach((operand, at) => {
    if (operand.kind === 'address' && operand.base) reads.push(operand.base.register);
    if (operand.kind === 'register') (isWritten(form.roles[at]) ? writes : reads).push(operand.register);
  });
  if (form.conditional) reads.push(...writes);
  // R0 is always zero, so nothing depends on it.
  return { mnemonic, form, operands, span, reads: [...new Set(reads)].filter(Boolean), writes: writes.filter(Boolean) };
}

export function withOperands(instruction: Instruction, operands: readonly Operand[]): Instruction {
  return createInstruction(instruction.mnemonic, instruction.form, operands, instruction.span);
}

/** The operands whose values an instruction computes with, or stores. */
export function inputsOf({ form, operands }: Instruction): (Constant | RegisterOperand)[] {
  return operands.flatMap((operand, at) =>
    operand.kind === 'address' || isWritten(form.roles[at]) || form.roles[at] === 'l' ? [] : [operand],
  );
}

export function addressOf(instruction: Instruction): Address | undefined {
  return instruction.operands.find((operand) => operand.kind === 'address');
}

export function labelOperand({ form, operands }: Instruction): Constant | undefined {
  return operands[form.roles.indexOf('l')] as Constant | undefined;
}

/** The index of the instruction that a branch leads to. */
export function targetOf(instruction: Instruction): number | undefined {
  const label = labelOperand(instruction);
  return label && Number(label.value) / 4;
}

export function endsProgram({ form, operands }: Instruction): boolean {
  return form.kind === 'halt' || (form.kind === 'system' && operands[0]?.kind === 'constant' && !operands[0].value);
}

export function printOperand(operand: Operand): string {
  if (operand.kind !== 'address') return operand.text;
  return operand.offset.text + (operand.base ? `(${operand.base.text})` : '');
}

export function printInstruction({ mnemonic, operands }: Instruction, separator = ',', width = 0): string {
  return `${mnemonic.padEnd(width)} ${operands.map(printOperand).join(separator)}`.trimEnd();
}
