import { type Message, msg } from '../../core/message';
import { AC, allFlags, CY, P, S, Z } from '../cpu/flags';
import { Action, type Form, type OperandKind, operandKinds } from './form';

const { target, source, pair, stacked, pointer, vector, byte, port, word, address } = operandKinds;

type Effects = Pick<Form, 'memoryCycles' | 'sets' | 'reads' | 'transfer'>;
type Row = readonly [
  mnemonic: string,
  opcode: number,
  operands: OperandKind[],
  cycles: number,
  Action,
  summary: Message,
  Effects?,
];

/** An operation on A, with a register and with a constant. */
function onA(
  withRegister: string,
  withConstant: string,
  code: number,
  action: Action,
  summary: Message,
  reads = 0,
): Row[] {
  return [
    [withRegister, 0x80 | (code << 3), [source], 4, action, summary, { sets: allFlags, reads, memoryCycles: 7 }],
    [withConstant, 0xc6 | (code << 3), [byte], 7, action, summary, { sets: allFlags, reads }],
  ];
}

/** A jump, a call and a return on one condition. */
function onCondition(suffix: string, code: number, reads: number, when: Message): Row[] {
  const bits = code << 3;
  return [
    [
      `J${suffix}`,
      0xc2 | bits,
      [address],
      10,
      Action.JumpIf,
      msg('Jump {when}', { when }),
      { transfer: 'jump', reads },
    ],
    [
      `C${suffix}`,
      0xc4 | bits,
      [address],
      11,
      Action.CallIf,
      msg('Call {when}', { when }),
      { transfer: 'call', reads },
    ],
    [`R${suffix}`, 0xc0 | bits, [], 5, Action.ReturnIf, msg('Return {when}', { when }), { transfer: 'return', reads }],
  ];
}

const counting: Effects = { sets: allFlags & ~CY, memoryCycles: 10 };

// biome-ignore format: a table
const rows: readonly Row[] = [
  ['MOV',  0x40, [target, source], 5, Action.Mov, msg('Copy the second register to the first'), { memoryCycles: 7 }],
  ['MVI',  0x06, [target, byte],   7, Action.Mvi, msg('Put a constant in a register'), { memoryCycles: 10 }],
  ['LXI',  0x01, [pair, word],    10, Action.Lxi, msg('Put a constant in a register pair')],
  ['LDA',  0x3a, [address], 13, Action.Lda,  msg('Load A from memory')],
  ['STA',  0x32, [address], 13, Action.Sta,  msg('Store A in memory')],
  ['LHLD', 0x2a, [address], 16, Action.Lhld, msg('Load HL from memory')],
  ['SHLD', 0x22, [address], 16, Action.Shld, msg('Store HL in memory')],
  ['LDAX', 0x0a, [pointer],  7, Action.Ldax, msg('Load A from where BC or DE points')],
  ['STAX', 0x02, [pointer],  7, Action.Stax, msg('Store A where BC or DE points')],
  ['XCHG', 0xeb, [],         4, Action.Xchg, msg('Exchange DE and HL')],
  ['XTHL', 0xe3, [],        18, Action.Xthl, msg('Exchange HL and the top of the stack')],
  ['SPHL', 0xf9, [],         5, Action.Sphl, msg('Copy HL to the stack pointer')],
  ['PUSH', 0xc5, [stacked], 11, Action.Push, msg('Push a register pair, or A and the flags')],
  ['POP',  0xc1, [stacked], 10, Action.Pop,  msg('Pop a register pair, or A and the flags')],

  ...onA('ADD', 'ADI', 0, Action.Add,     msg('Add to A')),
  ...onA('ADC', 'ACI', 1, Action.Adc,     msg('Add to A, with carry'), CY),
  ...onA('SUB', 'SUI', 2, Action.Sub,     msg('Subtract from A')),
  ...onA('SBB', 'SBI', 3, Action.Sbb,     msg('Subtract from A, with borrow'), CY),
  ...onA('ANA', 'ANI', 4, Action.And,     msg('AND with A, and clear carry')),
  ...onA('XRA', 'XRI', 5, Action.Xor,     msg('XOR with A, and clear carry')),
  ...onA('ORA', 'ORI', 6, Action.Or,      msg('OR with A, and clear carry')),
  ...onA('CMP', 'CPI', 7, Action.Compare, msg('Compare with A: Z if equal, CY if A is below')),
  ['INR', 0x04, [target], 5, Action.Inr, msg('Add 1 to a register'), counting],
  ['DCR', 0x05, [target], 5, Action.Dcr, msg('Subtract 1 from a register'), counting],
  ['INX', 0x03, [pair],   5, Action.Inx, msg('Add 1 to a register pair')],
  ['DCX', 0x0b, [pair],   5, Action.Dcx, msg('Subtract 1 from a register pair')],
  ['DAD', 0x09, [pair],  10, Action.Dad, msg('Add a register pair to HL'), { sets: CY }],
  ['DAA', 0x27, [], 4, Action.Daa, msg('Make A two decimal digits again, after an addition'), { sets: allFlags, reads: AC | CY }],
  ['RLC', 0x07, [], 4, Action.Rlc, msg('Rotate A left'), { sets: CY }],
  ['RRC', 0x0f, [], 4, Action.Rrc, msg('Rotate A right'), { sets: CY }],
  ['RAL', 0x17, [], 4, Action.Ral, msg('Rotate A left through carry'), { sets: CY, reads: CY }],
  ['RAR', 0x1f, [], 4, Action.Rar, msg('Rotate A right through carry'), { sets: CY, reads: CY }],
  ['CMA', 0x2f, [], 4, Action.Cma, msg('Invert A')],
  ['STC', 0x37, [], 4, Action.Stc, msg('Set carry'), { sets: CY }],
  ['CMC', 0x3f, [], 4, Action.Cmc, msg('Invert carry'), { sets: CY, reads: CY }],

  ['JMP',  0xc3, [address], 10, Action.Jump,   msg('Jump'), { transfer: 'jump' }],
  ['CALL', 0xcd, [address], 17, Action.Call,   msg('Call a routine'), { transfer: 'call' }],
  ['RET',  0xc9, [],        10, Action.Return, msg('Return'), { transfer: 'return' }],
  ['RST',  0xc7, [vector],  11, Action.Rst,    msg('Call the routine at 8 times the number'), { transfer: 'call' }],
  ['PCHL', 0xe9, [],         5, Action.Pchl,   msg('Jump to the address in HL'), { transfer: 'indirect' }],
  ...onCondition('NZ', 0, Z,  msg('if not zero')),
  ...onCondition('Z',  1, Z,  msg('if zero')),
  ...onCondition('NC', 2, CY, msg('if carry is clear')),
  ...onCondition('C',  3, CY, msg('if carry is set')),
  ...onCondition('PO', 4, P,  msg('if parity is odd')),
  ...onCondition('PE', 5, P,  msg('if parity is even')),
  ...onCondition('P',  6, S,  msg('if plus')),
  ...onCondition('M',  7, S,  msg('if minus')),

  ['NOP', 0x00, [],      4, Action.Nop,        msg('Do nothing')],
  // After MOV, as it takes the opcode that MOV M,M would have.
  ['HLT', 0x76, [],      7, Action.Halt,       msg('Halt until an interrupt'), { transfer: 'halt' }],
  ['EI',  0xfb, [],      4, Action.Interrupts, msg('Enable interrupts')],
  ['DI',  0xf3, [],      4, Action.Interrupts, msg('Disable interrupts')],
  ['IN',  0xdb, [port], 10, Action.In,         msg('Read a port into A')],
  ['OUT', 0xd3, [port], 10, Action.Out,        msg('Write A to a port')],
];

export const forms: ReadonlyMap<string, Form> = new Map(
  rows.map(([mnemonic, opcode, operands, cycles, action, summary, effects]) => [
    mnemonic,
    { mnemonic, opcode, operands, cycles, action, summary, ...effects },
  ]),
);
