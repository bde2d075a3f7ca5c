import { type Message, msg } from '../../core/message';
import { add, count, decimalAdjust, logical, rotateLeft, rotateRight, subtract } from '../cpu/alu';
import { AC, allFlags, CY, type Flags, P, S, statusWord, Z } from '../cpu/flags';
import { DE, HL, SP, type State } from '../cpu/state';
import { type Form, type Meaning, type OperandKind, operandKinds, takenCycles } from './form';

const { target, source, pair, stacked, pointer, vector, byte, port, word, address } = operandKinds;

const targetOf = (opcode: number): number => (opcode >> 3) & 7;
const pairOf = (opcode: number): number => (opcode >> 4) & 3;

type Effects = Pick<Form, 'memoryCycles' | 'sets' | 'reads' | 'transfer'>;

function form(
  mnemonic: string,
  opcode: number,
  operands: readonly OperandKind[],
  cycles: number,
  summary: Message,
  meaning: Meaning,
  effects: Effects = {},
): Form {
  return { mnemonic, opcode, operands, cycles, summary, meaning, ...effects };
}

// biome-ignore format: a table
const moves = [
  form('MOV', 0x40, [target, source], 5, msg('Copy the second register to the first'),
    (cpu, opcode) => cpu.set(targetOf(opcode), cpu.get(opcode & 7)), { memoryCycles: 7 }),
  form('MVI', 0x06, [target, byte], 7, msg('Put a constant in a register'),
    (cpu, opcode, data) => cpu.set(targetOf(opcode), data), { memoryCycles: 10 }),
  form('LXI', 0x01, [pair, word], 10, msg('Put a constant in a register pair'),
    (cpu, opcode, data) => cpu.setPair(pairOf(opcode), data)),
  form('LDA', 0x3a, [address], 13, msg('Load A from memory'),
    (cpu, _, data) => { cpu.a = cpu.memory[data]; }),
  form('STA', 0x32, [address], 13, msg('Store A in memory'),
    (cpu, _, data) => { cpu.memory[data] = cpu.a; }),
  form('LHLD', 0x2a, [address], 16, msg('Load HL from memory'),
    (cpu, _, data) => cpu.setPair(HL, cpu.word(data))),
  form('SHLD', 0x22, [address], 16, msg('Store HL in memory'),
    (cpu, _, data) => cpu.setWord(data, cpu.pair(HL))),
  form('LDAX', 0x0a, [pointer], 7, msg('Load A from where BC or DE points'),
    (cpu, opcode) => { cpu.a = cpu.memory[cpu.pair(pairOf(opcode))]; }),
  form('STAX', 0x02, [pointer], 7, msg('Store A where BC or DE points'),
    (cpu, opcode) => { cpu.memory[cpu.pair(pairOf(opcode))] = cpu.a; }),
  form('XCHG', 0xeb, [], 4, msg('Exchange DE and HL'), (cpu) => {
    const de = cpu.pair(DE);
    cpu.setPair(DE, cpu.pair(HL));
    cpu.setPair(HL, de);
  }),
  form('XTHL', 0xe3, [], 18, msg('Exchange HL and the top of the stack'), (cpu) => {
    const top = cpu.word(cpu.sp);
    cpu.setWord(cpu.sp, cpu.pair(HL));
    cpu.setPair(HL, top);
  }),
  form('SPHL', 0xf9, [], 5, msg('Copy HL to the stack pointer'),
    (cpu) => { cpu.sp = cpu.pair(HL); }),
  // Here the stack pointer's number stands for PSW: A and the flags.
  form('PUSH', 0xc5, [stacked], 11, msg('Push a register pair, or A and the flags'), (cpu, opcode) =>
    cpu.push(pairOf(opcode) === SP ? (cpu.a << 8) | statusWord(cpu.flags) : cpu.pair(pairOf(opcode)))),
  form('POP', 0xc1, [stacked], 10, msg('Pop a register pair, or A and the flags'), (cpu, opcode) => {
    const value = cpu.pop();
    if (pairOf(opcode) !== SP) cpu.setPair(pairOf(opcode), value);
    else {
      cpu.a = value >> 8;
      cpu.flags.restore(value);
    }
  }),
];

/** An operation on A, with a register and with a constant. */
function accumulate(
  [withRegister, withConstant]: readonly [string, string],
  code: number,
  summary: Message,
  operate: (flags: Flags, a: number, operand: number) => number,
  reads = 0,
): Form[] {
  const onRegister: Meaning = (cpu, opcode) => {
    cpu.a = operate(cpu.flags, cpu.a, cpu.get(opcode & 7));
  };
  const onConstant: Meaning = (cpu, _, data) => {
    cpu.a = operate(cpu.flags, cpu.a, data & 0xff);
  };
  return [
    form(withRegister, 0x80 | (code << 3), [source], 4, summary, onRegister, {
      sets: allFlags,
      reads,
      memoryCycles: 7,
    }),
    form(withConstant, 0xc6 | (code << 3), [byte], 7, summary, onConstant, { sets: allFlags, reads }),
  ];
}

// biome-ignore format: a table
const arithmetic = [
  ...accumulate(['ADD', 'ADI'], 0, msg('Add to A'), (flags, a, x) => add(flags, a, x, 0)),
  ...accumulate(['ADC', 'ACI'], 1, msg('Add to A, with carry'), (flags, a, x) => add(flags, a, x, flags.carry), CY),
  ...accumulate(['SUB', 'SUI'], 2, msg('Subtract from A'), (flags, a, x) => subtract(flags, a, x, 0)),
  ...accumulate(['SBB', 'SBI'], 3, msg('Subtract from A, with borrow'),
    (flags, a, x) => subtract(flags, a, x, flags.carry), CY),
  ...accumulate(['ANA', 'ANI'], 4, msg('AND with A, and clear carry'), (flags, a, x) => logical(flags, a & x, a | x)),
  ...accumulate(['XRA', 'XRI'], 5, msg('XOR with A, and clear carry'), (flags, a, x) => logical(flags, a ^ x, 0)),
  ...accumulate(['ORA', 'ORI'], 6, msg('OR with A, and clear carry'), (flags, a, x) => logical(flags, a | x, 0)),
  ...accumulate(['CMP', 'CPI'], 7, msg('Compare with A: Z if equal, CY if A is below'), (flags, a, x) => {
    subtract(flags, a, x, 0);
    return a;
  }),
  form('INR', 0x04, [target], 5, msg('Add 1 to a register'),
    (cpu, opcode) => cpu.set(targetOf(opcode), count(cpu.flags, cpu.get(targetOf(opcode)), 1)),
    { sets: allFlags & ~CY, memoryCycles: 10 }),
  form('DCR', 0x05, [target], 5, msg('Subtract 1 from a register'),
    (cpu, opcode) => cpu.set(targetOf(opcode), count(cpu.flags, cpu.get(targetOf(opcode)), 0xff)),
    { sets: allFlags & ~CY, memoryCycles: 10 }),
  form('INX', 0x03, [pair], 5, msg('Add 1 to a register pair'),
    (cpu, opcode) => cpu.setPair(pairOf(opcode), cpu.pair(pairOf(opcode)) + 1)),
  form('DCX', 0x0b, [pair], 5, msg('Subtract 1 from a register pair'),
    (cpu, opcode) => cpu.setPair(pairOf(opcode), cpu.pair(pairOf(opcode)) - 1)),
  form('DAD', 0x09, [pair], 10, msg('Add a register pair to HL'), (cpu, opcode) => {
    const sum = cpu.pair(HL) + cpu.pair(pairOf(opcode));
    cpu.setPair(HL, sum);
    cpu.flags.carry = sum >> 16;
  }, { sets: CY }),
  form('DAA', 0x27, [], 4, msg('Make A two decimal digits again, after an addition'),
    (cpu) => { cpu.a = decimalAdjust(cpu.flags, cpu.a); }, { sets: allFlags, reads: AC | CY }),
  form('RLC', 0x07, [], 4, msg('Rotate A left'),
    (cpu) => { cpu.a = rotateLeft(cpu.flags, cpu.a, cpu.a >> 7); }, { sets: CY }),
  form('RRC', 0x0f, [], 4, msg('Rotate A right'),
    (cpu) => { cpu.a = rotateRight(cpu.flags, cpu.a, cpu.a & 1); }, { sets: CY }),
  form('RAL', 0x17, [], 4, msg('Rotate A left through carry'),
    (cpu) => { cpu.a = rotateLeft(cpu.flags, cpu.a, cpu.flags.carry); }, { sets: CY, reads: CY }),
  form('RAR', 0x1f, [], 4, msg('Rotate A right through carry'),
    (cpu) => { cpu.a = rotateRight(cpu.flags, cpu.a, cpu.flags.carry); }, { sets: CY, reads: CY }),
  form('CMA', 0x2f, [], 4, msg('Invert A'), (cpu) => { cpu.a ^= 0xff; }),
  form('STC', 0x37, [], 4, msg('Set carry'), (cpu) => { cpu.flags.carry = 1; }, { sets: CY }),
  form('CMC', 0x3f, [], 4, msg('Invert carry'), (cpu) => { cpu.flags.carry ^= 1; }, { sets: CY, reads: CY }),
];

/** In the order of their codes. */
const conditions = [
  { suffix: 'NZ', reads: Z, when: msg('if not zero') },
  { suffix: 'Z', reads: Z, when: msg('if zero') },
  { suffix: 'NC', reads: CY, when: msg('if carry is clear') },
  { suffix: 'C', reads: CY, when: msg('if carry is set') },
  { suffix: 'PO', reads: P, when: msg('if parity is odd') },
  { suffix: 'PE', reads: P, when: msg('if parity is even') },
  { suffix: 'P', reads: S, when: msg('if plus') },
  { suffix: 'M', reads: S, when: msg('if minus') },
];

function holds({ flags }: State, opcode: number): boolean {
  const which = pairOf(opcode);
  const set =
    which === 0 ? flags.zero() : which === 1 ? flags.carry === 1 : which === 2 ? flags.parity() : flags.sign();
  return set === ((opcode & 8) !== 0);
}

// biome-ignore format: a table
const transfers = [
  form('JMP', 0xc3, [address], 10, msg('Jump'), (cpu, _, data) => { cpu.pc = data; }, { transfer: 'jump' }),
  form('CALL', 0xcd, [address], 17, msg('Call a routine'), (cpu, _, data) => cpu.call(data), { transfer: 'call' }),
  form('RET', 0xc9, [], 10, msg('Return'), (cpu) => { cpu.pc = cpu.pop(); }, { transfer: 'return' }),
  form('RST', 0xc7, [vector], 11, msg('Call the routine at 8 times the number'),
    (cpu, opcode) => cpu.call(opcode & 0x38), { transfer: 'call' }),
  form('PCHL', 0xe9, [], 5, msg('Jump to the address in HL'),
    (cpu) => { cpu.pc = cpu.pair(HL); }, { transfer: 'indirect' }),
  ...conditions.flatMap(({ suffix, reads, when }, code) => [
    form(`J${suffix}`, 0xc2 | (code << 3), [address], 10, msg('Jump {when}', { when }), (cpu, opcode, data) => {
      if (holds(cpu, opcode)) cpu.pc = data;
    }, { transfer: 'jump', reads }),
    form(`C${suffix}`, 0xc4 | (code << 3), [address], 11, msg('Call {when}', { when }), (cpu, opcode, data) => {
      if (!holds(cpu, opcode)) return;
      cpu.call(data);
      cpu.cycles += takenCycles;
    }, { transfer: 'call', reads }),
    form(`R${suffix}`, 0xc0 | (code << 3), [], 5, msg('Return {when}', { when }), (cpu, opcode) => {
      if (!holds(cpu, opcode)) return;
      cpu.pc = cpu.pop();
      cpu.cycles += takenCycles;
    }, { transfer: 'return', reads }),
  ]),
];

// No device is attached: nothing interrupts, and an input finds the bus floating high.
// biome-ignore format: a table
const control = [
  form('NOP', 0x00, [], 4, msg('Do nothing'), () => {}),
  form('HLT', 0x76, [], 7, msg('Halt until an interrupt'), (cpu) => { cpu.halted = true; }, { transfer: 'halt' }),
  form('EI', 0xfb, [], 4, msg('Enable interrupts'), () => {}),
  form('DI', 0xf3, [], 4, msg('Disable interrupts'), () => {}),
  form('IN', 0xdb, [port], 10, msg('Read a port into A'), (cpu) => {
    cpu.a = 0xff;
    cpu.firstPortAccess ??= (cpu.pc - 2) & 0xffff;
  }),
  form('OUT', 0xd3, [port], 10, msg('Write A to a port'), (cpu) => { cpu.firstPortAccess ??= (cpu.pc - 2) & 0xffff; }),
];

/** HLT comes after MOV, as it takes the opcode that MOV M,M would have. */
export const forms: ReadonlyMap<string, Form> = new Map(
  [...moves, ...arithmetic, ...transfers, ...control].map((each) => [each.mnemonic, each]),
);
