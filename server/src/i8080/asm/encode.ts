import { msg } from '../../core/message';
import type { Form, OperandKind } from '../isa/form';
import { hex, operations } from '../isa/opcodes';
import type { Assembly, Operand } from './assembly';
import { registerValues, stringBytes, type Value } from './expression';
import { Problem } from './problem';
import type { Token, Word } from './tokens';

/* Instructions and data as bytes. `whole` is the statement, for a fault that has no token of its own. */

export type Operands = readonly (readonly Token[])[];

const extent = (tokens: readonly Token[], whole: Word): Pick<Word, 'start' | 'end'> =>
  tokens.length > 0 ? { start: tokens[0].start, end: tokens[tokens.length - 1].end } : whole;

/** A byte may be written as a negative number. */
function byteOf(assembly: Assembly, { value = 0 }: Operand, where: Pick<Word, 'start' | 'end'>): number {
  if (value > 0xff && value < 0xff00) {
    assembly.report(
      'constant-range',
      where,
      msg('{value} does not fit in a byte.', { value: `${hex(value)} (${value})` }),
    );
  }
  return value & 0xff;
}

function fieldOf(
  assembly: Assembly,
  form: Form,
  { choices, shift }: NonNullable<OperandKind['field']>,
  tokens: readonly Token[],
  whole: Word,
): Value {
  const name = tokens.length === 1 ? tokens[0].text.toUpperCase() : '';
  const value = registerValues.get(name) ?? assembly.operand(tokens, whole).value;
  if (value === undefined) return undefined;
  // A pair goes by the number of its first register. MAC also takes A for PSW.
  const isPair = choices.length < 8;
  const number = isPair ? (value === 7 && choices.includes('PSW') ? 3 : value / 2) : value;
  if (number in choices) return number << shift;
  const message = msg('Here {mnemonic} takes one of {choices}.', { mnemonic: form.mnemonic, choices });
  throw new Problem('invalid-operand', message, extent(tokens, whole));
}

export function encodeInstruction(assembly: Assembly, form: Form, operands: Operands, whole: Word): void {
  const { mnemonic } = form;
  if (operands.length !== form.operands.length) {
    const usage = `${mnemonic} ${form.operands.map(({ name }) => name).join(',')}`;
    const message =
      form.operands.length > 0 ? msg('Write {usage}.', { usage }) : msg('{mnemonic} takes no operand.', { mnemonic });
    throw new Problem('invalid-operand', message);
  }
  let { opcode } = form;
  let known = true;
  let data: Operand | undefined;
  const bytes: number[] = [];
  for (const [index, { field, bytes: size }] of form.operands.entries()) {
    const tokens = operands[index];
    if (field) {
      const bits = fieldOf(assembly, form, field, tokens, whole);
      known &&= bits !== undefined;
      opcode |= bits ?? 0;
      continue;
    }
    data = assembly.operand(tokens, whole);
    const { value = 0 } = data;
    bytes.push(...(size === 1 ? [byteOf(assembly, data, extent(tokens, whole))] : [value & 0xff, value >> 8]));
    // Loading from an address or storing to it gives the program no way of going there.
    if (size === 1 || mnemonic === 'LXI') assembly.expose(data);
  }
  if (known) {
    assembly.instructions.push({
      address: assembly.layout.location,
      operation: operations[opcode],
      value: data?.value,
      symbolic: data !== undefined && data.addresses.length > 0,
      text: whole.text.replace(/\s+/, ' '),
      span: assembly.span(whole),
    });
  }
  assembly.put([opcode, ...bytes], whole);
}

const items = (operands: Operands): Operands => (operands.length === 0 ? [[]] : operands);

export function encodeBytes(
  assembly: Assembly,
  operands: Operands,
  whole: Word,
  { markLast } = { markLast: false },
): void {
  for (const tokens of items(operands)) {
    if (tokens.length === 1 && tokens[0].kind === 'string') {
      const bytes = stringBytes(tokens[0]);
      if (markLast) bytes[bytes.length - 1] |= 0x80;
      assembly.put(bytes, whole);
      continue;
    }
    const operand = dataItem(assembly, tokens, whole);
    assembly.put([byteOf(assembly, operand, extent(tokens, whole))], whole);
  }
}

export function encodeWords(assembly: Assembly, operands: Operands, whole: Word): void {
  for (const tokens of items(operands)) {
    const { value = 0 } = dataItem(assembly, tokens, whole);
    assembly.put([value & 0xff, value >> 8], whole);
  }
}

/** To M80 an empty item, as a missing macro argument leaves, is zero. */
function dataItem(assembly: Assembly, tokens: readonly Token[], whole: Word): Operand {
  if (tokens.length === 0 && assembly.dialect === 'm80') return { value: 0, addresses: [] };
  const operand = assembly.operand(tokens, whole);
  assembly.expose(operand);
  return operand;
}

export function reserve(assembly: Assembly, [size = [], fill, extra]: Operands, whole: Word): void {
  if (extra) throw new Problem('invalid-operand', msg('Write {usage}.', { usage: 'DS count,fill' }));
  const { value: count = 0 } = assembly.operand(size, whole);
  if (!fill) assembly.layout.skip(count);
  else
    assembly.put(
      new Uint8Array(count).fill(byteOf(assembly, assembly.operand(fill, whole), extent(fill, whole))),
      whole,
    );
}
