import { limits } from '../../../core/limits';
import { isWord, lower, type Token } from './tokens';

type Binary = (a: number, b: number) => number | boolean;

/** Loosest first, as in C. MASM's words stand beside the signs. */
const levels: readonly Readonly<Record<string, Binary>>[] = [
  { '||': (a, b) => a !== 0 || b !== 0 },
  { '&&': (a, b) => a !== 0 && b !== 0 },
  { '| or': (a, b) => a | b },
  { '^ xor': (a, b) => a ^ b },
  { '& and': (a, b) => a & b },
  { '== = eq': (a, b) => a === b, '!= <> ne': (a, b) => a !== b },
  { '< lt': (a, b) => a < b, '<= le': (a, b) => a <= b, '> gt': (a, b) => a > b, '>= ge': (a, b) => a >= b },
  { '<< shl': (a, b) => a * 2 ** b, '>> shr': (a, b) => Math.floor(a / 2 ** b) },
  { '+': (a, b) => a + b, '-': (a, b) => a - b },
  { '*': (a, b) => a * b, '/': (a, b) => Math.trunc(a / b), '% mod': (a, b) => a % b },
];

const binaries = new Map(
  levels.flatMap((operators, level) =>
    Object.entries(operators).flatMap(([names, apply]) => names.split(' ').map((name) => [name, { level, apply }])),
  ),
);

const unaries = new Map<string, (a: number) => number>([
  ['+', (a) => a],
  ['-', (a) => -a],
  ['~', (a) => ~a],
  ['!', (a) => Number(a === 0)],
  ['not', (a) => Number(a === 0)],
]);

function literal(text: string): number {
  if (/^\d[\da-f]*h$/.test(text)) return Number.parseInt(text, 16);
  if (/^[01]+b$/.test(text)) return Number.parseInt(text, 2);
  return /^\d/.test(text) ? Number(text.replace(/[ul]+$/, '')) : Number.NaN;
}

/** The value of a condition or a count. Undefined where it cannot be worked out. */
export function evaluate(tokens: readonly Token[], named: (name: Token) => number | undefined): number | undefined {
  let at = 0;
  function operand(depth: number): number {
    const token = tokens[at++];
    const text = lower(token);
    if (depth > limits.nesting) return Number.NaN;
    const unary = unaries.get(text);
    if (unary) {
      const value = operand(depth + 1);
      return Number.isNaN(value) ? value : unary(value);
    }
    if (text !== '(') return isWord(token) ? (named(token) ?? Number.NaN) : literal(text);
    const value = expression(0, depth + 1);
    return tokens[at++]?.text === ')' ? value : Number.NaN;
  }
  function expression(loosest: number, depth: number): number {
    let value = operand(depth);
    while (!Number.isNaN(value)) {
      const binary = binaries.get(lower(tokens[at]));
      if (!binary || binary.level < loosest) break;
      at++;
      const right = expression(binary.level + 1, depth);
      value = Number.isNaN(right) ? right : Number(binary.apply(value, right));
    }
    return value;
  }
  const value = expression(0, 0);
  return at === tokens.length && Number.isSafeInteger(value) ? value : undefined;
}
