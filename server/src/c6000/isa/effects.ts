import type { Instruction, Operand, Operation } from './operation';
import type { Register } from './registers';

export interface Access {
  readonly register: Register;
  /** The index of the operand that names it, or -1 for the predicate. */
  readonly operand: number;
  readonly role: 'value' | 'low' | 'high' | 'base' | 'offset' | 'predicate';
}

export interface Read extends Access {
  readonly first: number;
  readonly last: number;
}

export interface Write extends Access {
  readonly cycle: number;
}

/** The registers that an operation reads and writes, with the cycles counted from its issue. */
export function effects({ form, operands, predicate }: Operation): { reads: Read[]; writes: Write[] } {
  const reads: Read[] = [];
  const writes: Write[] = [];
  const readAtIssue = (register: Register, operand: number, role: Access['role']): void => {
    reads.push({ register, operand, role, first: 0, last: 0 });
  };
  const word = (register: Register, operand: number, role: Access['role']): void => {
    const index = role === 'high' ? 1 : 0;
    const read = form.operands[operand].reads?.[index];
    const cycle = form.operands[operand].writes?.[index];
    if (read) reads.push({ register, operand, role, first: read[0], last: read[1] });
    if (cycle !== undefined) writes.push({ register, operand, role, cycle });
  };
  if (predicate) readAtIssue(predicate.register, -1, 'predicate');
  operands.forEach((operand, at) => {
    if (operand.kind === 'register') word(operand.register, at, 'value');
    if (operand.kind === 'pair') {
      word(operand.low, at, 'low');
      word(operand.high, at, 'high');
    }
    if (operand.kind === 'address') {
      readAtIssue(operand.base, at, 'base');
      if (operand.offset.kind === 'register') readAtIssue(operand.offset.register, at, 'offset');
      if (operand.update) writes.push({ register: operand.base, operand: at, role: 'base', cycle: 0 });
    }
  });
  return { reads, writes };
}

/** The same instruction or operation, on other registers. */
export function renameRegisters<T extends Instruction | Operation>(code: T, rename: (access: Access) => Register): T {
  const operands = code.operands.map((each, operand): Operand => {
    const to = (register: Register, role: Access['role']): Register => rename({ register, operand, role });
    if (each.kind === 'register') return { ...each, register: to(each.register, 'value') };
    if (each.kind === 'pair') return { ...each, high: to(each.high, 'high'), low: to(each.low, 'low') };
    if (each.kind !== 'address') return each;
    const { base, offset } = each;
    return {
      ...each,
      base: to(base, 'base'),
      offset: offset.kind === 'register' ? { ...offset, register: to(offset.register, 'offset') } : offset,
    };
  });
  if (!code.predicate) return { ...code, operands };
  const register = rename({ register: code.predicate.register, operand: -1, role: 'predicate' });
  return { ...code, operands, predicate: { ...code.predicate, register } };
}
