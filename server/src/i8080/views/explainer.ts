import { type Message, msg, type Text } from '../../core/message';
import { type Block, type Control, type PanelState, paragraph, type Row, type Section } from '../../core/view';
import { lowDigit, readOperand, type WordStep, type Worked, work } from '../arithmetic';
import { hex } from '../isa/opcodes';

const widths = ['8', '16', '32'];

const code = (text: string) => ({ text, code: true });

function flagRow(name: Text, set: boolean, rule: Message, here: Text): Row {
  return {
    cells: [
      name,
      { text: set ? '1' : '0', strong: true, tone: set ? 'accent' : 'muted' },
      rule,
      typeof here === 'string' ? code(here) : here,
    ],
  };
}

/** The comparison as it came out, such as `2CH < 0C8H`. */
function relation(a: bigint, b: bigint, digits: number): string {
  return `${hex(a, digits)} ${a < b ? '<' : a > b ? '>' : '='} ${hex(b, digits)}`;
}

function valuesTable({ subtracts, bits, x, y, result }: Worked, width: number): Block {
  const row = (name: string, value: bigint): Row => {
    const binary = value
      .toString(2)
      .padStart(bits, '0')
      .replace(/.{4}(?=.)/g, '$& ');
    const parts = Array.from({ length: bits / width }, (_, word) =>
      hex(BigInt.asUintN(width, value >> BigInt(word * width)), width / 4),
    );
    return {
      cells: [
        code(name),
        code(parts.reverse().join(' ')),
        String(value),
        String(BigInt.asIntN(bits, value)),
        code(binary),
      ],
    };
  };
  return {
    kind: 'table',
    columns: ['', msg('Hexadecimal'), msg('Unsigned'), msg('Signed'), msg('Binary')],
    rows: [row('x', x), row('y', y), row(subtracts ? 'z = x − y' : 'z = x + y', result)],
    rowHeaders: true,
  };
}

function carryRow(subtracts: boolean, { x, y, result, carry, carryIn }: WordStep, digits: number, word?: Message): Row {
  const flag = subtracts ? msg('Borrow') : msg('Carry');
  const name = word ? msg('{flag}, {word}', { flag, word }) : flag;
  if (subtracts) {
    const rule = carryIn ? msg('A borrow came in, so x ≤ y') : msg('x < y, unsigned');
    return flagRow(name, carry, rule, relation(x, y, digits));
  }
  const rule = carryIn ? msg('A carry came in, so z ≤ x') : msg('The sum is below an operand: z < x');
  return flagRow(name, carry, rule, relation(result, x, digits));
}

function flagsTable(worked: Worked, width: number): Block {
  const { subtracts, words, ones, signs, overflow, result } = worked;
  const [low] = words;
  const wordNames = words.length > 1 ? [msg('low word'), msg('high word')] : [];
  const sign = (negative: boolean): string => (negative ? '−' : '+');
  const signRule = subtracts
    ? msg('x and y differ in sign, and z has the sign of y')
    : msg('x and y agree in sign, and z does not');
  const rows = [
    ...words.map((word, index) => carryRow(subtracts, word, width / 4, wordNames[index])),
    subtracts
      ? flagRow(
          msg('Half borrow'),
          low.halfCarry,
          msg('The same test on the low 4 bits. The 8080 sets AC to its opposite.'),
          relation(lowDigit(low.x), lowDigit(low.y), 1),
        )
      : flagRow(
          msg('Half carry'),
          low.halfCarry,
          msg('The same test on the low 4 bits'),
          relation(lowDigit(low.result), lowDigit(low.x), 1),
        ),
    flagRow(
      msg('Parity'),
      ones % 2 === 0,
      msg('XOR all the bits of z; the flag is set if that gives 0'),
      msg('{ones} {ones|bit is|bits are} set', { ones }),
    ),
    flagRow(msg('Overflow'), overflow, signRule, `x ${sign(signs.x)}, y ${sign(signs.y)}, z ${sign(signs.result)}`),
    flagRow(msg('Sign'), signs.result, msg('The top bit of z'), `z ${sign(signs.result)}`),
    flagRow(msg('Zero'), result === 0n, msg('Every bit of z is 0'), `z = ${result}`),
  ];
  return {
    kind: 'table',
    columns: [msg('Flag'), msg('Value'), msg('Without a flag'), msg('Here')],
    rows,
    rowHeaders: true,
  };
}

/** From the flags of x − y, whichever operation is being explained. */
function comparisonTable({ bits, x, y, result, words, signs, overflow }: Worked): Block {
  const borrow = words[words.length - 1].carry;
  const verdict = (below: boolean): string => (below ? '<' : result === 0n ? '=' : '>');
  const less = signs.result !== overflow;
  const rows: Row[] = [
    {
      cells: [
        msg('Unsigned'),
        code(`${x} ${verdict(borrow)} ${y}`),
        msg('x is lower if x − y borrows'),
        msg('borrow = {borrow}', { borrow: Number(borrow) }),
      ],
    },
    {
      cells: [
        msg('Signed'),
        code(`${BigInt.asIntN(bits, x)} ${verdict(less)} ${BigInt.asIntN(bits, y)}`),
        msg('x is less if the sign of x − y, XOR its overflow, is 1'),
        code(`${Number(signs.result)} XOR ${Number(overflow)} = ${Number(less)}`),
      ],
    },
  ];
  return {
    kind: 'table',
    columns: [msg('Comparison'), msg('Result'), msg('Rule'), msg('Here')],
    rows,
    rowHeaders: true,
  };
}

export function explainer(state: PanelState): Section {
  const subtracts = state.operation === 'subtract';
  const width = widths.includes(state.width) ? Number(state.width) : 8;
  const wordCount = state.words === '2' ? 2 : 1;
  const bits = width * wordCount;
  const typed = { x: state.x ?? '100', y: state.y ?? '9EH' };
  const [x, y] = [readOperand(typed.x, bits), readOperand(typed.y, bits)];
  const input = (name: 'x' | 'y', value: bigint | undefined): Control => ({
    kind: 'input',
    name,
    label: name,
    value: typed[name],
    problem:
      value === undefined
        ? msg('Type a number that fits in {bits} bits, such as 100, -28, 7FH or 1010B.', { bits })
        : undefined,
  });
  const choice = (name: string, label: Text, value: string, choices: [string, Text][]): Control => ({
    kind: 'choice',
    name,
    label,
    value,
    choices: choices.map(([value, label]) => ({ value, label })),
  });
  const controls = [
    input('x', x),
    choice('operation', msg('Operation'), subtracts ? 'subtract' : 'add', [
      ['add', msg('add')],
      ['subtract', msg('subtract')],
    ]),
    input('y', y),
    choice(
      'width',
      msg('Bits in a word'),
      String(width),
      widths.map((each) => [each, each]),
    ),
    choice('words', msg('Words'), String(wordCount), [
      ['1', '1'],
      ['2', '2'],
    ]),
  ];
  const blocks: Block[] = [{ kind: 'controls', controls }];
  if (x !== undefined && y !== undefined) {
    const worked = work(subtracts, x, y, width, wordCount);
    blocks.push(
      valuesTable(worked, width),
      flagsTable(worked, width),
      comparisonTable(work(true, x, y, width, wordCount)),
      paragraph({ text: msg('The 8080 keeps a borrow in CY, and has no overflow flag.'), tone: 'muted' }),
    );
  }
  return { title: msg('One add or subtract'), blocks };
}
