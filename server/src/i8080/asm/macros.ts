import { type Dialect, keyOf } from './dialect';
import { namePart, nameStart, quoted } from './tokens';

/** What each parameter and local name stands for, by its key. */
export type Bindings = Map<string, string>;

const string = new RegExp(quoted, 'y');

/** `evaluate` gives the digits for an argument that starts with `%`. */
export interface ArgumentRules {
  readonly dialect: Dialect;
  evaluate(expression: string): string;
}

/**
 * The arguments of a macro, from a column to the comment. One level of angle brackets comes off, and `^` (MAC) or
 * `!` (M80) takes the next character as it is. MAC makes capitals of all but strings; M80 also parts at a space.
 */
export function splitArguments(text: string, from: number, { dialect, evaluate }: ArgumentRules): string[] {
  const escaper = dialect === 'mac' ? '^' : '!';
  const ends = (at: number): boolean => at >= text.length || text[at] === ';' || (text[at] === '!' && escaper !== '!');
  const pastSpaces = (at: number): number => at + text.slice(at).search(/\S|$/);
  const all: string[] = [];
  let at = pastSpaces(from);
  if (ends(at)) return all;
  for (;;) {
    const computed = text[at] === '%';
    let argument = '';
    for (let depth = 0; at < text.length && (depth > 0 || !(ends(at) || text[at] === ',')); at++) {
      const character = text[at];
      string.lastIndex = at;
      const literal = (character === "'" || (character === '"' && dialect === 'm80')) && string.exec(text)?.[0];
      if (literal) {
        argument += dialect === 'mac' ? `'${literal.slice(1).replaceAll("''", "'")}` : literal;
        at += literal.length - 1;
      } else if (character === escaper) argument += text[++at] ?? '';
      else if (character === '<' && !computed) argument += depth++ > 0 ? character : '';
      else if (character === '>' && depth > 0) argument += --depth > 0 ? character : '';
      else if (depth === 0 && /\s/.test(character)) {
        const resumed = pastSpaces(at);
        if ((dialect === 'm80' && !computed) || ends(resumed) || text[resumed] === ',') break;
        argument += ' ';
        at = resumed - 1;
      } else argument += dialect === 'mac' ? character.toUpperCase() : character;
    }
    all.push(computed ? evaluate(argument.slice(1)) : argument);
    at = pastSpaces(at);
    if (ends(at)) return all;
    if (text[at] === ',') at = pastSpaces(at + 1);
  }
}

const name = `${nameStart}${namePart}*`;
const piece = new RegExp(String.raw`(${quoted})|\d\w*|${name}`, 'gu');
/** MAC's names end at `$`, and in a string it sees only capitals. */
const macPart = /[^$._]+/g;
const inString = { mac: /[A-Z?@][A-Z\d?@]*/g, m80: new RegExp(name, 'gu') };

/** Marks a parameter's place, until the `&` signs beside it have gone. No source holds a NUL. */
const mark = (argument: string): string => `\0${argument}\0`;

/** Puts the arguments into a line of a macro's body. An `&` beside a parameter goes; in a string one must be there. */
export function substitute(text: string, bindings: Bindings, dialect: Dialect): string {
  if (bindings.size === 0) return text;
  const bound = (word: string): string | undefined => {
    const argument = bindings.get(keyOf(word, dialect));
    return argument === undefined ? undefined : mark(argument);
  };
  const marked = text.replace(piece, (word, literal?: string) => {
    if (literal === undefined)
      return bound(word) ?? (dialect === 'mac' ? word.replace(macPart, (part) => bound(part) ?? part) : word);
    return literal.replace(inString[dialect], (part, at: number) => {
      const joined = literal[at - 1] === '&' || (dialect === 'mac' && literal[at + part.length] === '&');
      return (joined && bound(part)) || part;
    });
  });
  return marked.replace(/&?\0([^\0]*)\0&?/g, '$1');
}
