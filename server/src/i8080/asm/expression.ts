import { limits } from '../../core/limits';
import { msg } from '../../core/message';
import { registerNames } from '../cpu/state';
import { forms } from '../isa/forms';
import type { Dialect } from './dialect';
import { Problem } from './problem';
import { type Token, unquote } from './tokens';

/** Sixteen bits. Undefined where it is not known: an external, a forward reference in the first pass, an error. */
export type Value = number | undefined;

export interface Scope {
  readonly dialect: Dialect;
  readonly radix: number;
  defines(name: string): boolean;
  /** Also of `$`. An undefined name is reported there. */
  valueOf(name: Token): Value;
  declareExternal(name: Token): void;
  /** M80's TYPE operator. */
  typeOf(name: Token): number;
}

/** Registers are only numbers to these assemblers. */
export const registerValues: ReadonlyMap<string, number> = new Map([
  ...registerNames.map((name, number) => [name, number] as const),
  ['SP', 6],
  ['PSW', 6],
]);

const truth = (holds: boolean): number => (holds ? 0xffff : 0);

/** M80 divides with signs; MAC does not, and lets a zero divisor pass. */
const operand = (value: number, dialect: Dialect): number => (dialect === 'm80' ? (value << 16) >> 16 : value);

type Binary = readonly [precedence: number, apply: (left: number, right: number, dialect: Dialect) => number];

function operatorTable<T>(rows: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(rows).flatMap(([names, row]) => names.split(' ').map((name) => [name, row] as const)));
}

/** With the signs that cross-assemblers use for the words. */
const binaries = operatorTable<Binary>({
  'OR |': [1, (a, b) => a | b],
  'XOR ^': [1, (a, b) => a ^ b],
  'AND &': [2, (a, b) => a & b],
  'EQ = ==': [4, (a, b) => truth(a === b)],
  'NE <>': [4, (a, b) => truth(a !== b)],
  'LT <': [4, (a, b) => truth(a < b)],
  'LE <=': [4, (a, b) => truth(a <= b)],
  'GT >': [4, (a, b) => truth(a > b)],
  'GE >=': [4, (a, b) => truth(a >= b)],
  '+': [5, (a, b) => a + b],
  '-': [5, (a, b) => a - b],
  '*': [6, Math.imul],
  '/': [6, (a, b, dialect) => (b === 0 ? 0xffff : Math.trunc(operand(a, dialect) / operand(b, dialect)))],
  MOD: [6, (a, b, dialect) => (b === 0 ? a : operand(a, dialect) % operand(b, dialect))],
  'SHL <<': [6, (a, b) => (b > 15 ? 0 : a << b)],
  'SHR >>': [6, (a, b) => (b > 15 ? 0 : a >> b)],
});

/** To MAC, HIGH X+1 is the high byte of the sum, and -4 SHR 1 is -2. M80 binds both tightly. */
const prefixes = operatorTable<Record<Dialect, number> & { apply(value: number): number }>({
  HIGH: { mac: 0, m80: 7, apply: (value) => value >> 8 },
  LOW: { mac: 0, m80: 7, apply: (value) => value & 0xff },
  NOT: { mac: 3, m80: 3, apply: (value) => ~value },
  '~': { mac: 7, m80: 7, apply: (value) => ~value },
  '-': { mac: 5, m80: 7, apply: (value) => -value },
  '+': { mac: 7, m80: 7, apply: (value) => value },
});

export const operatorWords = [...binaries.keys(), ...prefixes.keys(), 'NUL'].filter((name) => /^\w/.test(name));

const suffixRadix: Readonly<Record<string, number>> = { H: 16, O: 8, Q: 8, D: 10, B: 2 };

function numberOf(token: Token, radix: number): number {
  const text = token.text.toUpperCase().replaceAll('$', '');
  const prefixed = /^(?:X'|0X)([\dA-F]+)'?$/.exec(text);
  // In base 16, B and D are digits.
  const last = text[text.length - 1];
  const suffix = Number.isNaN(Number.parseInt(last, radix)) ? suffixRadix[last] : undefined;
  const [digits, base] = prefixed ? [prefixed[1], 16] : suffix ? [text.slice(0, -1), suffix] : [text, radix];
  let value = 0;
  for (const digit of digits) value = (value * base + Number.parseInt(digit, base)) % 0x10000;
  if (Number.isNaN(value))
    throw new Problem('syntax-error', msg('{text} is not a number.', { text: token.text }), token);
  return value;
}

export function stringBytes(token: Token): Uint8Array {
  const text = unquote(token.text);
  if (text === undefined) throw new Problem('syntax-error', msg('The string has no closing quote.'), token);
  if (text.includes('\uFFFD')) {
    throw new Problem('not-modelled', msg('The string is not ASCII or UTF-8, so its bytes are not known.'), token);
  }
  return new TextEncoder().encode(text);
}

class Evaluation {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly scope: Scope,
  ) {}

  whole(): Value {
    const value = this.above(0);
    const extra = this.tokens[this.at];
    if (extra) throw new Problem('syntax-error', msg('{text} is not expected here.', { text: extra.text }), extra);
    return value;
  }

  private above(precedence: number): Value {
    if (++this.depth > limits.nesting) {
      const message = msg('The expression is nested past the limit of {limit}.', { limit: limits.nesting });
      throw new Problem('limit-exceeded', message);
    }
    let left = this.term(precedence);
    for (;;) {
      const binary = binaries.get(this.tokens[this.at]?.text.toUpperCase() ?? '');
      if (!binary || binary[0] <= precedence) break;
      this.at++;
      const right = this.above(binary[0]);
      left =
        left === undefined || right === undefined ? undefined : binary[1](left, right, this.scope.dialect) & 0xffff;
    }
    this.depth--;
    return left;
  }

  private term(precedence: number): Value {
    const { tokens, scope } = this;
    const token = tokens[this.at++];
    if (!token) throw new Problem('syntax-error', msg('A value is missing.'), tokens.at(-1));
    if (token.kind === 'number') return numberOf(token, scope.radix);
    if (token.kind === 'string') return this.characters(token);
    if (token.text === '(') return this.bracketed(token);
    if (token.kind === 'name' && tokens[this.at]?.text === '##') {
      this.at++;
      scope.declareExternal(token);
    }
    // The program's own names come first: to ASM, LOW and NUL are not operators.
    if (token.kind === 'name' && scope.defines(token.text)) return scope.valueOf(token);

    const upper = token.text.toUpperCase();
    const next = tokens[this.at];
    const prefix = prefixes.get(upper);
    if (prefix && (token.kind === 'sign' || (next && next.text !== ')'))) {
      const value = this.above(Math.max(precedence, prefix[scope.dialect]));
      return value === undefined ? undefined : prefix.apply(value) & 0xffff;
    }
    if (upper === 'NUL') {
      this.at = tokens.length;
      return truth(next === undefined);
    }
    if (upper === 'TYPE' && next && next.kind !== 'sign') {
      this.at++;
      return scope.typeOf(next);
    }
    if (token.kind === 'sign')
      throw new Problem('syntax-error', msg('{text} is not expected here.', { text: token.text }), token);
    return registerValues.get(upper) ?? this.opcode(upper) ?? scope.valueOf(token);
  }

  /** A mnemonic stands for its opcode. In brackets M80 lets it name its registers, as in (MOV A,B). */
  private opcode(mnemonic: string): Value {
    const form = forms.get(mnemonic);
    if (!form) return undefined;
    let { opcode } = form;
    if (this.tokens[this.at - 2]?.text !== '(') return opcode;
    for (const { field } of form.operands) {
      const number = field?.choices.indexOf(this.tokens[this.at]?.text.toUpperCase()) ?? -1;
      if (!field || number < 0) break;
      opcode |= number << field.shift;
      this.at += this.tokens[this.at + 1]?.text === ',' ? 2 : 1;
    }
    return opcode;
  }

  private bracketed(open: Token): Value {
    const value = this.above(0);
    if (this.tokens[this.at++]?.text !== ')')
      throw new Problem('syntax-error', msg('This bracket is not closed.'), open);
    return value;
  }

  /** MAC puts the first of two characters in the low byte, and M80 in the high. */
  private characters(token: Token): number {
    const [first = 0, second, third] = stringBytes(token);
    if (third !== undefined) throw new Problem('constant-range', msg('A value holds at most two characters.'), token);
    if (second === undefined) return first;
    return this.scope.dialect === 'mac' ? first | (second << 8) : (first << 8) | second;
  }
}

export function evaluate(tokens: readonly Token[], scope: Scope): Value {
  return new Evaluation(tokens, scope).whole();
}
