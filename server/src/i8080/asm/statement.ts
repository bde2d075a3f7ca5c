import { forms } from '../isa/forms';
import { type Dialect, keyOf } from './dialect';
import { type Directive, directives, namesLabel } from './directives';
import { operatorWords } from './expression';
import { foreignOperations } from './foreign';
import { namePart, nameStart, quoted, splitOperands, type Token, tokenize, type Word } from './tokens';

export interface Label extends Word {
  readonly colons: number;
}

export interface Statement {
  readonly labels: readonly Label[];
  /** An instruction, a directive or a macro, or a word that stands where one should. */
  readonly operation?: Word;
  /** The operation's key, or else empty. */
  readonly key: string;
  readonly directive?: Directive;
  /** Where the operands start, and where they end: at a comment, a `!` or the end of the line. */
  readonly start: number;
  readonly end: number;
  /** Where the next statement of the line starts, if there is one. */
  readonly next?: number;
  /** It follows a `!` in a comment. */
  readonly inComment?: boolean;
}

export interface Vocabulary {
  readonly dialect: Dialect;
  isMacro(key: string): boolean;
}

/** In a macro's body, `&` joins a parameter to the rest of a word. */
const word = new RegExp(String.raw`[\s\0- ]*(&?${nameStart}(?:${namePart}|&)*|=)(:{0,2})`, 'uy');
const code = { mac: new RegExp(`(?:[^;!'"]+|${quoted})*`, 'y'), m80: new RegExp(`(?:[^;'"]+|${quoted})*`, 'y') };
/** What Processor Technology's editor left: `*` comments and line numbers. `$-PRINT` and its like are MAC's switches. */
const remark = /(?:\s*\d+\s)?\s*\*|\$[-+*]/y;
const lineNumber = { mac: /\s*\d+(?=\s|$)/y, m80: /\d+(?=\s|$)/y };

function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

function wordAt(text: string, at: number): Label | undefined {
  word.lastIndex = at;
  const match = word.exec(text);
  if (!match) return undefined;
  const end = word.lastIndex - match[2].length;
  return { text: match[1], start: end - match[1].length, end, colons: match[2].length };
}

/** Whether a word with no colon is a label. ASM and MAC allow that anywhere, so only the words tell. */
function isBareLabel(first: Word, text: string, { dialect, isMacro }: Vocabulary): boolean {
  const known = (key: string): boolean => forms.has(key) || directives.has(key) || isMacro(key);
  const second = wordAt(text, first.end);
  const [key, nextKey] = [first, second].map((each) => (each ? keyOf(each.text, dialect) : ''));
  const atMargin = first.start === 0;
  if (!known(key)) {
    if (second) return known(nextKey) || (atMargin && !/^\s*,/.test(text.slice(second.end)));
    const mayStandAlone = atMargin || (dialect === 'mac' && !foreignOperations.has(key));
    return mayStandAlone && /^[\s\0- ]*(?:[;!]|$)/.test(text.slice(first.end));
  }
  if (!second) return false;
  // A word that one assembler reserves, such as PAGE or NAME, is a fine name to another.
  const [kind, nextKind] = [key, nextKey].map((each) => directives.get(each)?.kind);
  if (namesLabel(nextKind)) {
    const hasValue = /^\s*[^\s,;!]/.test(text.slice(second.end));
    if (kind === 'listing') return nextKind === 'equate' || atMargin;
    return kind !== 'if' && (nextKind === 'macro' || (hasValue && (atMargin || nextKind === 'equate' || isMacro(key))));
  }
  const makesBytes = forms.has(nextKey) || nextKind === 'bytes' || nextKind === 'words' || nextKind === 'space';
  return atMargin && makesBytes && ['listing', 'public', 'external', 'error', 'local', 'segment'].includes(kind ?? '');
}

/** Most that follows a `!` in a comment is more comment. It is code only if it has the very shape of code. */
function looksLikeCode({ labels, key, directive, start, end }: Statement, text: string): boolean {
  const wanted = forms.get(key)?.operands.length ?? directive?.parameters.length;
  const operands = splitOperands(tokenize(text, start, end));
  const isValue = ({ kind, text }: Token): boolean => kind !== 'sign' && !operatorWords.includes(text.toUpperCase());
  const isProse = (tokens: readonly Token[]): boolean =>
    tokens.length === 0 ||
    tokens.some((token, at) => token.text.endsWith('.') || (at > 0 && isValue(token) && isValue(tokens[at - 1])));
  const fits = directive ? operands.length > 0 === (wanted !== 0) : operands.length === wanted;
  return fits && !operands.some(isProse) && labels.every(({ colons }) => colons > 0);
}

/** The statement that starts at a column. In ASM and MAC a `!` starts another, even inside a comment. */
export function readStatement(text: string, from: number, vocabulary: Vocabulary): Statement {
  const { dialect } = vocabulary;
  const after = (end: number): number | undefined => (dialect === 'mac' && text.indexOf('!', end) + 1) || undefined;
  const comment = (): Statement => ({ labels: [], key: '', start: from, end: from, next: after(from) });
  if (skip(remark, text, from) > from) return comment();

  const labels: Label[] = [];
  let start = from === 0 ? skip(lineNumber[dialect], text, 0) : from;
  let operation = wordAt(text, start);
  while (operation && (operation.colons > 0 || (labels.length === 0 && isBareLabel(operation, text, vocabulary)))) {
    labels.push(operation);
    start = operation.end + operation.colons;
    operation = wordAt(text, start);
  }
  start = operation?.end ?? start;
  const key = operation ? keyOf(operation.text, dialect) : '';
  const end = skip(code[dialect], text, start);
  // A macro takes the rest of its line.
  const isMacro = vocabulary.isMacro(key);
  const statement = {
    labels,
    operation,
    key,
    start,
    end,
    directive: isMacro ? undefined : directives.get(key),
    next: isMacro ? undefined : after(end),
  };
  if (from === 0 || (skip(remark, text, 0) === 0 && skip(code.m80, text, 0) >= from)) return statement;
  return looksLikeCode(statement, text) ? { ...statement, inComment: true } : comment();
}

export function statementsOf(text: string, vocabulary: Vocabulary): Statement[] {
  const statements: Statement[] = [];
  for (let at: number | undefined = 0; at !== undefined; at = statements[statements.length - 1].next) {
    statements.push(readStatement(text, at, vocabulary));
  }
  return statements;
}
