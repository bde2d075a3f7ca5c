import type { Cursor } from './cursor';
import { readArgument, readExpression, readReference } from './expressions';
import type { Token } from './tokens';
import type { Attributes, Dimension, Expression, InitialItem } from './tree';

const fullNames: Readonly<Record<string, string>> = {
  BIN: 'BINARY',
  DEC: 'DECIMAL',
  CHAR: 'CHARACTER',
  CPLX: 'COMPLEX',
  CTL: 'CONTROLLED',
  AUTO: 'AUTOMATIC',
  DEF: 'DEFINED',
  DIM: 'DIMENSION',
  EXT: 'EXTERNAL',
  INT: 'INTERNAL',
  INIT: 'INITIAL',
  PIC: 'PICTURE',
  PREC: 'PRECISION',
  PTR: 'POINTER',
  VAR: 'VARYING',
  CONN: 'CONNECTED',
  NONASGN: 'NONASSIGNABLE',
  ASGN: 'ASSIGNABLE',
  UNAL: 'UNALIGNED',
  PARM: 'PARAMETER',
};

/** Attributes whose brackets hold a language of their own. */
const skipped = new Set(['ENVIRONMENT', 'ENV', 'GENERIC']);

export const noAttributes = (): Attributes => ({ words: new Map() });

function readDimensions(cursor: Cursor): Dimension[] {
  const bound = (): Expression => {
    const value = readArgument(cursor);
    if (cursor.accept('REFER')) cursor.skipGroup();
    return value;
  };
  return cursor.list(() => {
    const first = bound();
    return cursor.accept(':') ? { lower: first, upper: bound() } : { upper: first };
  });
}

function readInitial(cursor: Cursor): InitialItem[] {
  return cursor.list((): InitialItem => {
    // `(3)0` and `(2)(1,2)` repeat. `(1/5)` is just a value, and so is `(3)-1` unless its sign touches the digits.
    const length = cursor.afterGroup(0);
    const after = cursor.peek(length);
    const signed = length === 3 && /^[+-]$/.test(after.word) && cursor.peek(4).span.column === after.span.endColumn;
    const repeats = length > 0 && (after.kind !== 'symbol' || after.word === '(' || signed);
    if (!repeats) return { value: readArgument(cursor) };
    const [repeat] = cursor.list(() => readArgument(cursor));
    // In `(3)(1)'ab'` the second bracket repeats the string, and opens no list.
    const isList = cursor.is('(') && cursor.peek(cursor.afterGroup(0)).kind !== 'string';
    return { repeat, value: isList ? readInitial(cursor) : readExpression(cursor) };
  });
}

/** An ENTRY's parameter, or its RETURNS. */
function readDescriptor(cursor: Cursor): Attributes {
  const attributes = noAttributes();
  if (cursor.accept('*') || cursor.peek().kind === 'number') attributes.words.set('*', []);
  if (cursor.peek().kind === 'number') cursor.next();
  if (cursor.is('(')) attributes.dimensions = readDimensions(cursor);
  return readAttributes(cursor, attributes);
}

export function readAttributes(cursor: Cursor, attributes = noAttributes()): Attributes {
  while (cursor.peek().kind === 'name') {
    const written = cursor.next().word;
    const word = fullNames[written] ?? written;
    const bracketed = cursor.is('(');
    let list: readonly Expression[] = [];
    if (word === 'LIKE' || word === 'TYPE') {
      attributes.like = (bracketed ? cursor.list(() => readReference(cursor))[0] : readReference(cursor))?.names;
    } else if (word === 'PICTURE') cursor.next();
    else if (word === 'DEFINED' && !bracketed) list = [readReference(cursor)];
    else if (bracketed) {
      if (word === 'DIMENSION') attributes.dimensions = readDimensions(cursor);
      else if (word === 'INITIAL' || word === 'VALUE') attributes.initial = readInitial(cursor);
      else if (word === 'ENTRY') attributes.parameters = cursor.list(() => readDescriptor(cursor));
      else if (word === 'RETURNS') [attributes.returns] = cursor.list(() => readDescriptor(cursor));
      else if (word === 'OPTIONS') readOptions(cursor, attributes);
      else if (skipped.has(word)) cursor.skipGroup();
      else list = readDimensions(cursor).map((dimension) => dimension.upper);
    }
    attributes.words.set(word, list);
  }
  return attributes;
}

/** What OPTIONS lists counts as attributes, as some of it changes the calling convention. */
function readOptions(cursor: Cursor, attributes: Attributes): void {
  cursor.list(() => readAttributes(cursor, attributes));
}

interface Declared {
  readonly name: Token;
  level: number;
  readonly attributes: Attributes;
}

/** One name, or a factored list whose level, dimensions and attributes go to every name in it. */
export function readDeclared(cursor: Cursor): Declared[] {
  const level = cursor.peek().kind === 'number' ? Number(cursor.next().text) : 0;
  const declared = cursor.is('(')
    ? cursor.list(() => readDeclared(cursor)).flat()
    : [{ name: cursor.is('*') ? cursor.next() : cursor.name(), level, attributes: noAttributes() }];
  const shared = noAttributes();
  if (cursor.is('(')) shared.dimensions = readDimensions(cursor);
  const { words, ...rest } = readAttributes(cursor, shared);
  for (const each of declared) {
    each.level ||= level;
    Object.assign(each.attributes, rest);
    for (const [word, list] of words) each.attributes.words.set(word, list);
  }
  return declared;
}
