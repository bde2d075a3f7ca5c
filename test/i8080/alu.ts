import { execute } from '../../server/src/i8080/cpu/execute';
import { AC, CY, type FlagMode, statusWord } from '../../server/src/i8080/cpu/flags';
import { Register, State } from '../../server/src/i8080/cpu/state';
import { forms } from '../../server/src/i8080/isa/forms';

/** The operations on A and B, and then those on A alone. */
export const binary = ['ADD', 'ADC', 'SUB', 'SBB', 'ANA', 'XRA', 'ORA', 'CMP'];
export const immediate = ['ADI', 'ACI', 'SUI', 'SBI', 'ANI', 'XRI', 'ORI', 'CPI'];
export const unary = ['INR', 'DCR', 'RLC', 'RRC', 'RAL', 'RAR', 'CMA', 'STC', 'CMC', 'DAA'];

/** A and the status word after an instruction, for each A, each operand, and each carry and half carry before it. */
export function outcomes(mnemonic: string, mode: FlagMode): Uint16Array {
  const cpu = new State(mode);
  const { opcode } = forms.get(mnemonic);
  const onA = mnemonic === 'INR' || mnemonic === 'DCR' ? 7 << 3 : 0;
  const results = new Uint16Array(4 * 0x10000);
  for (let index = 0; index < results.length; index++) {
    const operand = index & 0xff;
    cpu.flags.restore((index & 0x10000 ? CY : 0) | (index & 0x20000 ? AC : 0));
    cpu.a = index >> 8;
    cpu.set(Register.B, operand);
    cpu.memory[0] = opcode | onA;
    cpu.memory[1] = operand;
    cpu.pc = 0;
    execute(cpu, 1, 0);
    results[index] = (cpu.a << 8) | statusWord(cpu.flags);
  }
  return results;
}

export const firstDifference = (ours: Uint16Array, theirs: Uint16Array, mask = 0xffff): number =>
  ours.findIndex((value, index) => (value ^ theirs[index]) & mask);
