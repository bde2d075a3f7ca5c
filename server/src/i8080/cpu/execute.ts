import { operations } from '../isa/opcodes';
import type { FlagMeter } from './meter';
import type { State } from './state';

const sizes = Uint8Array.from(operations, ({ size }) => size);
const durations = Uint8Array.from(operations, ({ cycles }) => cycles);
const sets = Uint8Array.from(operations, (operation) => operation.sets);
const reads = Uint8Array.from(operations, (operation) => operation.reads);
const meanings = operations.map(({ meaning }) => meaning);

/** Runs from one to `most` instructions: until a halt, or until the program counter is at `ceiling` or above. */
export function execute(cpu: State, most: number, ceiling: number, meter?: FlagMeter): void {
  const { memory } = cpu;
  let done = 0;
  let cycles = 0;
  let { pc } = cpu;
  do {
    const opcode = memory[pc];
    if (meter !== undefined) {
      if (reads[opcode] !== 0) meter.read(pc, reads[opcode]);
      if (sets[opcode] !== 0) meter.set(pc, sets[opcode]);
    }
    cpu.pc = (pc + sizes[opcode]) & 0xffff;
    cycles += durations[opcode];
    meanings[opcode](cpu, opcode, memory[(pc + 1) & 0xffff] | (memory[(pc + 2) & 0xffff] << 8));
    pc = cpu.pc;
  } while (++done < most && pc < ceiling && !cpu.halted);
  cpu.instructions += done;
  cpu.cycles += cycles;
}
