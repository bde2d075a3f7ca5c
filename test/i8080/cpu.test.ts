import { describe, expect, test } from 'vitest';
import { Random } from '../../server/src/core/random';
import { execute } from '../../server/src/i8080/cpu/execute';
import { allFlags, statusWord } from '../../server/src/i8080/cpu/flags';
import { State } from '../../server/src/i8080/cpu/state';
import { operations } from '../../server/src/i8080/isa/opcodes';
import { binary, firstDifference, immediate, outcomes, unary } from './alu';
import { run } from './support';

test.for([...binary, ...immediate, ...unary])('lazy equals eager for %s, on every operand and carry', (mnemonic) => {
  expect(firstDifference(outcomes(mnemonic, 'lazy'), outcomes(mnemonic, 'eager'))).toBe(-1);
});

describe.for(['lazy', 'eager'] as const)('%s flags', (flags) => {
  /** A and the status word, as four digits. */
  const after = async (code: string) =>
    (await run(`${code}! PUSH PSW! POP H! HLT`, { flags })).registers.HL.toString(16).padStart(4, '0');

  test('POP PSW restores all 32 combinations, and the fixed bits stay fixed', () => {
    const cpu = new State(flags);
    for (let status = 0; status < 256; status++) {
      cpu.flags.restore(status);
      expect(statusWord(cpu.flags)).toBe((status & allFlags) | 2);
    }
  });

  test.for([
    ['ANI takes half carry from bit 3 of the operands', ' MVI A,8! ANI 0', '0056'],
    ['SUB A sets half carry', ' MVI A,3EH! SUB A', '0056'],
    ['a borrow from the low digit clears half carry', ' MVI A,10H! SUI 1', '0f06'],
    ['DAA heeds carry', ' MVI A,81H! ADI 81H! DAA', '6203'],
    ["DAA, as in Intel's manual", ' MVI A,9BH! DAA', '0113'],
    ['DCR leaves carry', ' STC! MVI A,1! DCR A', '0057'],
    ['DAD sets only carry', ' XRA A! LXI H,8000H! DAD H', '0047'],
    ['a popped zero can be negative', ' LXI H,00C0H! PUSH H! POP PSW! STC', '00c3'],
  ])('%s', async ([, code, expected]) => {
    expect(await after(code)).toBe(expected);
  });
});

test('DAA turns every sum of two decimal bytes into the decimal sum', () => {
  const [sums, adjusted] = [outcomes('ADC', 'lazy'), outcomes('DAA', 'lazy')];
  const packed = (value: number) => Number.parseInt(String(value), 16);
  for (let index = 0; index < 20_000; index++) {
    const [x, y, carry] = [index % 100, Math.floor(index / 100) % 100, Math.floor(index / 10_000)];
    const sum = sums[(carry << 16) | (packed(x) << 8) | packed(y)];
    const result = adjusted[((sum & 0x10) << 13) | ((sum & 1) << 16) | (sum & 0xff00)];
    expect(((result & 1) << 8) | (result >> 8)).toBe(packed(x + y + carry));
  }
});

function randomState(random: Random, mode: 'lazy' | 'eager') {
  const cpu = new State(mode);
  cpu.memory.set(Uint8Array.from(cpu.memory, () => random.below(256)));
  return cpu;
}

test('lazy and eager machines stay in step through random code', () => {
  const [lazy, eager] = (['lazy', 'eager'] as const).map((mode) => randomState(new Random(1), mode));
  const random = new Random(2);
  for (let round = 0; round < 20_000; round++) {
    const pc = random.below(0x10000);
    const [ours, theirs] = [lazy, eager].map((cpu) => {
      Object.assign(cpu, { pc, halted: false });
      execute(cpu, 20, 0x10000);
      return [...cpu.registers, cpu.pc, cpu.sp, cpu.cycles, statusWord(cpu.flags)].join();
    });
    expect(ours).toBe(theirs);
  }
});

test('the table says truly which flags each opcode reads and sets', () => {
  const random = new Random(3);
  const cpu = randomState(random, 'eager');
  for (const { opcode, reads, sets } of operations) {
    let [changed, mattered] = [0, 0];
    for (let trial = 0; trial < 200; trial++) {
      const registers = Array.from(cpu.registers, () => random.pick([0, 1, 0xff, random.below(256)]));
      const [before, data] = [random.below(256) & allFlags, random.word() & 0xffff];
      const step = (status: number) => {
        Object.assign(cpu, { pc: 0x100, sp: 0x200, cycles: 0 }).registers.set(registers);
        for (const address of [0x101, 0x1fe, 0x200, cpu.pair(0), cpu.pair(1), cpu.pair(2), data])
          cpu.setWord(address, data);
        cpu.memory[0x100] = opcode;
        cpu.flags.restore(status);
        execute(cpu, 1, 0);
        const flags = statusWord(cpu.flags) & allFlags;
        changed |= flags ^ status;
        return [...cpu.registers, cpu.pc, cpu.cycles, cpu.word(0x1fe), flags & sets].join();
      };
      for (const flag of [0x80, 0x40, 0x10, 4, 1]) if (step(before) !== step(before ^ flag)) mattered |= flag;
    }
    // SBB A sets carry to what it was.
    expect([opcode, changed | (opcode === 0x9f ? 1 : 0), mattered]).toEqual([opcode, sets, reads]);
  }
});

test("cycles are those of Intel's manual", async () => {
  const cycles = async (code: string) => (await run(` XRA A! ${code}! L1: HLT! L2: RET! L3: RZ`)).cycles - 4 - 7;
  const manual = {
    'MOV B,C': 5,
    'MOV B,M': 7,
    'MVI M,0AFH': 10,
    'ADD M': 7,
    'INR B': 5,
    'DAD B': 10,
    'LDA 0': 13,
    'SHLD 99': 16,
    XTHL: 18,
    XCHG: 4,
    'PUSH B': 11,
    'POP B': 10,
    'JZ L1': 10,
    'JNZ L1': 10,
    'CNZ L2': 11,
    'CZ L2': 27,
    'CALL L3': 28,
    RNZ: 5,
    'OUT 1': 10,
  };
  for (const [code, expected] of Object.entries(manual)) expect([code, await cycles(code)]).toEqual([code, expected]);
});

test('a run counts setters, readers and the values that nobody read', async () => {
  const { flags, lines } = await run(' ORA A\n DCR A\n JC L1\n JZ L1\n JM L1\nL1: CPI 1\n DAD B\n RAL\n HLT');
  // ORA's carry is read past DCR, DCR feeds two readers, and nothing reads CPI or RAL.
  expect(flags).toMatchObject({ set: 5, read: 4, discardRate: 0.2, settersNeverRead: 0.4, valuesNeverRead: 0.75 });
  expect(flags.byFlag).toMatchObject({ Z: { set: 3, read: 1 }, CY: { set: 4, read: 2 }, P: { set: 3, read: 0 } });
  expect(
    lines.map(({ line, set, read, settersNeverRead }) => `${line}: ${set} ${read} ${settersNeverRead}`).join(', '),
  ).toBe('1: 1 0 0, 2: 1 0 0, 3: 0 1 0, 4: 0 1 0, 5: 0 1 0, 6: 1 0 1, 7: 1 0 0, 8: 1 1 1');
});
