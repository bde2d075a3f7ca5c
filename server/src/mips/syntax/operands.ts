import type { Diagnostic } from '../../core/diagnostic';
import { msg } from '../../core/message';
import { joinSpans, type Span } from '../../core/source';
import { nearest } from '../../core/spelling';
import { type Form, formsOf, isUnmodelled, mnemonics, type Role } from '../isa';
import { FCC, isFloat, isInteger, parseRegister } from '../registers';
import { diagnose } from '../rules';
import { namePattern, type Token } from './lines';
import { type Constant, createInstruction, type Instruction, type Label, type Operand } from './program';

export interface Scope {
  /** Notes the reference. A name that is missing has been reported. */
  resolve(name: Token, inCode: boolean): Label | undefined;
  defines(name: string): boolean;
  report(diagnostic: Diagnostic): void;
}

const termPattern = new RegExp(
  String.raw`\s*([-+*]?)\s*(-?)(?:(0x[\da-f]{1,32}|0b[01]{1,64}|\d{1,40})(?![\w.])|'(.)'|(${namePattern}))`,
  'iuy',
);

function part(token: Token, start: number, text: string): Token {
  const column = token.span.column + start;
  return { text, span: { ...token.span, column, endColumn: column + text.length } };
}

/** A sum of products of numbers and labels. */
export function parseConstant(token: Token, scope: Scope, inCode = false): Constant | undefined {
  const { text } = token;
  const labels: Label[] = [];
  const start = text.startsWith('#') ? 1 : 0;
  let sum = 0n;
  let product = 0n;
  let at = start;
  do {
    termPattern.lastIndex = at;
    const term = termPattern.exec(text);
    if (!term || (at === start ? term[1] === '*' : !term[1])) {
      const message = text ? msg('Cannot read {text} as an operand.', { text }) : msg('An operand is missing.');
      scope.report(diagnose('syntax-error', token.span, message));
      return undefined;
    }
    const [whole, operator, minus, digits, char, name] = term;
    at += whole.length;
    const label = name ? scope.resolve(part(token, at - name.length, name), inCode) : undefined;
    if (name && !label) return undefined;
    if (label) labels.push(label);
    const value = BigInt(label?.value ?? digits ?? char.charCodeAt(0)) * (minus ? -1n : 1n);
    if (operator === '*') product = BigInt.asIntN(64, product * value);
    else [sum, product] = [sum + product, operator === '-' ? -value : value];
  } while (at < text.length);
  return { kind: 'constant', value: BigInt.asIntN(64, sum + product), text, labels };
}

function parseOperand(token: Token, scope: Scope, inCode: boolean): Operand | undefined {
  const { text } = token;
  const register = parseRegister(text);
  if (register !== undefined && !inCode && !(/^r[a-z]$/i.test(text) && scope.defines(text))) {
    return { kind: 'register', register, text };
  }
  const open = text.endsWith(')') ? text.lastIndexOf('(') : -1;
  const name = open < 0 ? text : text.slice(open + 1, -1).trim();
  const base = parseRegister(name);
  if (open < 0 ? /^(?:\$\w+|[rf]\d+)$/i.test(text) && !scope.defines(text) : base === undefined || !isInteger(base)) {
    scope.report(diagnose('invalid-operand', token.span, msg('{name} is not a register that fits here.', { name })));
    return undefined;
  }
  if (open < 0 || base === undefined) return parseConstant(token, scope, inCode);
  const before = text.slice(0, open).trimEnd();
  const offset: Constant | undefined = before
    ? parseConstant(part(token, 0, before), scope)
    : { kind: 'constant', value: 0n, text: '', labels: [] };
  return offset && { kind: 'address', offset, base: { kind: 'register', register: base, text: name } };
}

/** The operand as the role takes it, if it does. */
function asRole(operand: Operand, role: Role): Operand | undefined {
  if (operand.kind === 'address') return role === 'm' ? operand : undefined;
  if (operand.kind === 'register') {
    const fits = isFloat(operand.register) ? 'DS' : 'dsx';
    return fits.includes(role) ? operand : undefined;
  }
  if (role === 'm') return { kind: 'address', offset: operand };
  if ('cC'.includes(role) && operand.value >= 0n && operand.value < 8n) {
    return { kind: 'register', register: FCC + Number(operand.value), text: operand.text };
  }
  return 'ixl'.includes(role) ? operand : undefined;
}

const roleNames: Record<Role, string> = {
  d: 'rd',
  s: 'rs',
  D: 'fd',
  S: 'fs',
  C: 'cc',
  c: 'cc',
  i: 'imm',
  x: 'rt',
  m: 'offset(base)',
  l: 'label',
};

export function parameterNames({ roles }: Form): string[] {
  return roles.map((role, at) => (roles.indexOf(role) < at ? `${roleNames[role][0]}t` : roleNames[role]));
}

export const usage = (mnemonic: string, form: Form): string => `${mnemonic} ${parameterNames(form).join(',')}`.trim();

function reportMnemonic({ text: name, span }: Token, scope: Scope): void {
  if (isUnmodelled(name)) {
    scope.report(diagnose('not-modelled', span, msg('{name} is not modelled.', { name })));
    return;
  }
  const near = nearest(name, mnemonics);
  if (!near) {
    scope.report(diagnose('unknown-instruction', span, msg('Unknown instruction {name}.', { name })));
    return;
  }
  const text = name === name.toLowerCase() ? near.toLowerCase() : near;
  const fixes = [{ title: msg('Change to {text}', { text }), edits: [{ span, text }] }];
  const message = msg('Unknown instruction {name}. Did you mean {text}?', { name, text });
  scope.report(diagnose('unknown-instruction', span, message, { fixes }));
}

function checkRanges({ form, operands }: Instruction, tokens: readonly Token[], scope: Scope): void {
  // The simulators take 16 bits whether they are written signed or unsigned.
  const [least, greatest] = form.range ?? [-0x8000, 0xffff];
  operands.forEach((operand, at) => {
    const constant = operand.kind === 'address' ? operand.offset : operand;
    if (constant.kind !== 'constant' || constant.labels.length > 0 || form.roles[at] === 'l') return;
    if (constant.value >= least && constant.value <= greatest) return;
    const message = msg('{text} is outside the range {least} to {greatest}.', { text: constant.text, least, greatest });
    scope.report(diagnose('constant-range', tokens[at].span, message));
  });
}

function resolve(head: Token, tokens: readonly Token[], span: Span, scope: Scope): Instruction | undefined {
  const forms = formsOf(head.text);
  if (forms.length === 0) {
    reportMnemonic(head, scope);
    return undefined;
  }
  const branches = forms[0].roles.includes('l');
  const written = tokens.map((token, at) => parseOperand(token, scope, branches && at === tokens.length - 1));
  if (!written.every((operand) => operand !== undefined)) return undefined;
  for (const form of forms) {
    if (form.roles.length !== written.length) continue;
    const operands = written.map((operand, at) => asRole(operand, form.roles[at]));
    if (!operands.every((operand) => operand !== undefined)) continue;
    const instruction = createInstruction(head.text, form, operands, span);
    checkRanges(instruction, tokens, scope);
    return instruction;
  }
  const expected = forms.map((form) => usage(head.text, form)).join(' | ');
  scope.report(diagnose('invalid-operand', span, msg('The operands do not fit: {expected}', { expected })));
  return undefined;
}

export function parseInstruction(head: Token, tokens: readonly Token[], scope: Scope): Instruction {
  const span = joinSpans(head.span, (tokens.at(-1) ?? head).span);
  return (
    resolve(head, tokens, span, scope) ?? {
      ...createInstruction(head.text, formsOf('NOP')[0], [], span),
      unknown: true,
    }
  );
}
