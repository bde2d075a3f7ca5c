import { sized } from '../../x87/code/print';
import { bytesOf, type Format } from '../../x87/format';
import type { IntegerOperator, Relation } from '../program/code';

// The instructions for integers. The left operand and the result are in RAX, and the right operand in RCX.

const signedConditions: Readonly<Record<Relation, string>> = {
  '=': 'e',
  '^=': 'ne',
  '<': 'l',
  '<=': 'le',
  '>': 'g',
  '>=': 'ge',
};

const withOperand: Partial<Record<IntegerOperator, string>> = {
  '+': 'add',
  '-': 'sub',
  '*': 'imul',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
};

const sequences: Partial<Record<IntegerOperator, readonly string[]>> = {
  '/': ['cqo', 'idiv rcx'],
  // The remainder, plus the size of the divisor if it is negative.
  mod: [
    'cqo',
    'idiv rcx',
    'mov rax, rcx',
    'neg rax',
    'cmovs rax, rcx',
    'add rax, rdx',
    'test rdx, rdx',
    'cmovns rax, rdx',
  ],
  min: ['cmp rax, rcx', 'cmovg rax, rcx'],
  max: ['cmp rax, rcx', 'cmovl rax, rcx'],
  abs: ['mov rcx, rax', 'neg rax', 'cmovs rax, rcx'],
};

/** `right` is `rcx`, or a constant of 32 bits. */
export function integerOperation(operator: IntegerOperator, right: string): readonly string[] {
  const sequence = sequences[operator];
  if (sequence) return right === 'rcx' ? sequence : [`mov rcx, ${right}`, ...sequence];
  if (withOperand[operator]) return [`${withOperand[operator]} rax, ${right}`];
  return [`cmp rax, ${right}`, `set${signedConditions[operator as Relation]} al`, 'movzx eax, al'];
}

/** After FUCOMIP a NaN looks both below and equal, and only parity tells it apart. */
export const floatRelations: Readonly<Record<Relation, readonly string[]>> = {
  '>': ['seta al'],
  '>=': ['setae al'],
  '<': ['setb al', 'setnp cl', 'and al, cl'],
  '<=': ['setbe al', 'setnp cl', 'and al, cl'],
  '=': ['sete al', 'setnp cl', 'and al, cl'],
  '^=': ['setne al', 'setp cl', 'or al, cl'],
};

const partsOfRax: Readonly<Record<number, string>> = { 1: 'al', 2: 'ax', 4: 'eax', 8: 'rax' };

/** As much of RAX as the format fills. */
export const accumulator = (format: Format): string => partsOfRax[bytesOf[format]];

/** Sign-extends a register or memory operand of the format into a 64-bit register. */
export function widen(register: string, format: Format, operand: string): string {
  const bytes = bytesOf[format];
  return `${bytes === 8 ? 'mov' : bytes === 4 ? 'movsxd' : 'movsx'} ${register}, ${operand}`;
}

export const storeInteger = (format: Format, address: string): string =>
  `mov ${sized(format, address)}, ${accumulator(format)}`;

/** From memory to memory, without the FPU. `from` may use RAX and RDX. */
export function copy(format: Format, from: string, to: string): string[] {
  if (format !== 'extended') return [`mov ${accumulator(format)}, ${sized(format, from)}`, storeInteger(format, to)];
  return [`mov cx, ${sized('int16', `${from}+8`)}`, `mov ${sized('int16', `${to}+8`)}, cx`, ...copy('int64', from, to)];
}
