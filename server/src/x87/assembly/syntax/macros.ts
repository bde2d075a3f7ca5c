import type { Span } from '../../../core/source';
import type { Arm } from './blocks';
import { type Definitions, instantiate } from './definitions';
import { type Assembler, keyOf } from './dialect';
import { isWord, type Line, lower, splitAt, type Token, textOf } from './tokens';

type Tokens = readonly Token[];

interface Parameter {
  readonly name: string;
  readonly fallback?: Tokens;
  /** Takes all the arguments that are left. */
  readonly greedy?: boolean;
}

/** A macro of the assembler, or the body of a repetition. */
export interface Macro {
  readonly parameters: readonly Parameter[];
  readonly body: readonly Line[];
  /** NASM tells macros of one name apart by how many arguments they take. */
  readonly arity?: { readonly least: number; readonly most: number };
}

/** GNU as also parts arguments at white space between two words. */
function splitAtGaps(tokens: Tokens): Token[][] {
  const parts: Token[][] = [[]];
  tokens.forEach((token, at) => {
    const gap = at > 0 && token.spaced && /[\w)"]$/.test(tokens[at - 1].text) && /^[\w%$."]/.test(token.text);
    if (gap) parts.push([]);
    parts[parts.length - 1].push(token);
  });
  return parts;
}

export function argumentsOf(tokens: Tokens, assembler: Assembler): Tokens[] {
  if (assembler === 'gas') return splitAt(tokens, ',').flatMap(splitAtGaps);
  const group = assembler === 'masm' ? '<>' : '{}';
  return splitAt(tokens, ',', `()[]${group}`).map((part) =>
    part[0]?.text === group[0] && part.at(-1)?.text === group[1] ? part.slice(1, -1) : part,
  );
}

function parameterOf(tokens: Tokens, assembler: Assembler): Parameter {
  const equals = tokens.findIndex(({ text }) => text === '=');
  return {
    name: keyOf(tokens[0]?.text ?? '', assembler),
    fallback: equals < 0 ? undefined : argumentsOf(tokens.slice(equals + 1), assembler)[0],
    greedy: lower(tokens[2]) === 'vararg',
  };
}

function nasmMacro(specification: Tokens, body: readonly Line[]): Macro {
  const gap = specification.findIndex(({ spaced }, at) => at > 0 && spaced);
  const counts = textOf(gap < 0 ? specification : specification.slice(0, gap));
  const [, least = '0', most = least, greedy] = /^(\d{1,3})(?:-(\d{1,3}|\*))?(\+)?/.exec(counts) ?? [];
  const fallbacks = gap < 0 ? [] : argumentsOf(specification.slice(gap), 'nasm');
  const count = most === '*' ? Number(least) + fallbacks.length : Number(most);
  const parameters = Array.from({ length: count }, (_, at) => ({
    name: `${at + 1}`,
    fallback: fallbacks[at - Number(least)],
    greedy: greedy !== undefined && at === count - 1,
  }));
  return { parameters, body, arity: { least: Number(least), most: greedy || most === '*' ? Infinity : count } };
}

export function readMacro({ head: { tokens }, body }: Arm, assembler: Assembler): { name?: Token; macro: Macro } {
  const name = tokens[assembler === 'masm' ? 0 : 1];
  const rest = tokens.slice(tokens[2]?.text === ',' ? 3 : 2);
  if (assembler === 'nasm') return { name, macro: nasmMacro(rest, body) };
  const parameters = argumentsOf(rest, assembler).map((part) => parameterOf(part, assembler));
  return { name, macro: { parameters, body } };
}

/** A repetition as a macro, with the arguments of each pass. Undefined where the passes cannot be counted. */
export function readRepetition(
  { head: { tokens }, body }: Arm,
  assembler: Assembler,
  definitions: Definitions,
): { macro: Macro; passes: number; argumentsAt(pass: number): Tokens[] } | undefined {
  const word = lower(tokens[0]);
  if (/rep/.test(word)) {
    const passes = definitions.valueOf(tokens.slice(1));
    return passes === undefined ? undefined : { macro: { parameters: [], body }, passes, argumentsAt: () => [] };
  }
  if (word === 'while') return undefined;
  const [name = [], ...given] = argumentsOf(definitions.substitute(tokens.slice(1)), assembler);
  const items = word.endsWith('c')
    ? Array.from(textOf(given[0] ?? []), (text) => [{ ...tokens[0], text }])
    : given.flatMap((part) => argumentsOf(part, assembler));
  const macro = { parameters: [parameterOf(name, assembler)], body };
  return { macro, passes: items.length, argumentsAt: (pass) => [items[pass]] };
}

function bind({ parameters }: Macro, given: readonly Tokens[], assembler: Assembler): Map<string, Tokens> {
  const bound = new Map<string, Tokens>();
  if (assembler === 'nasm') for (const [at, tokens] of given.entries()) bound.set(`${at + 1}`, tokens);
  const isNamed = (tokens: Tokens): boolean => assembler === 'gas' && tokens[1]?.text === '=';
  const positional = given.filter((tokens) => !isNamed(tokens));
  const commaBefore = (tokens: Tokens): Tokens => (tokens.length > 0 ? [{ ...tokens[0], text: ',' }, ...tokens] : []);
  parameters.forEach(({ name, fallback = [], greedy }, at) => {
    const tokens = greedy ? positional.slice(at).flatMap(commaBefore).slice(1) : (positional[at] ?? []);
    bound.set(name, tokens.length > 0 ? tokens : fallback);
  });
  for (const tokens of given.filter(isNamed)) bound.set(tokens[0].text, tokens.slice(2));
  return bound;
}

const pastes: Readonly<Record<Assembler, readonly string[]>> = { gas: ['\\()'], nasm: [], masm: ['&'] };

export interface Call {
  readonly span: Span;
  readonly given: readonly Tokens[];
  /** Makes the labels of this expansion differ from those of any other. */
  readonly serial: number;
}

export function expand(macro: Macro, call: Call, assembler: Assembler, definitions: Definitions): Line[] {
  const { span, given, serial } = call;
  const bound = bind(macro, given, assembler);
  const isLocal = ({ tokens }: Line): boolean => assembler === 'masm' && lower(tokens[0]) === 'local';
  for (const name of macro.body.filter(isLocal).flatMap(({ tokens }) => tokens.slice(1).filter(isWord))) {
    bound.set(lower(name), [{ ...name, text: `??${serial}${name.text}` }]);
  }

  function lookUp(token: Token): Tokens | undefined {
    const { text } = token;
    if (assembler === 'masm') return bound.get(text.toLowerCase());
    if (text === '\\@') return [{ ...token, text: `${serial}` }];
    if (assembler === 'gas') return text[0] === '\\' ? bound.get(text.slice(1)) : undefined;
    // NASM's repetitions have no parameters of their own.
    if (!macro.arity || text[0] !== '%') return undefined;
    if (text === '%0')
      return [
        { ...token, text: `${Math.max(given.length, macro.parameters.findLastIndex(({ fallback }) => fallback) + 1)}` },
      ];
    if (text.startsWith('%%')) return [{ ...token, text: `..@${serial}.${text.slice(2)}` }];
    const position = /^%\{?(\d+)\}?$/.exec(text)?.[1];
    return position === undefined ? undefined : (bound.get(position) ?? []);
  }
  function argumentFor(token: Token): Tokens | undefined {
    const tokens = lookUp(token);
    definitions.charge(tokens?.length ?? 1, span);
    return tokens;
  }

  return macro.body
    .filter((line) => !isLocal(line))
    .map((line) => ({
      tokens: instantiate(line.tokens, argumentFor, pastes[assembler]),
      span: { ...line.span, expandedFrom: span },
    }))
    .filter(({ tokens }) => tokens.length > 0);
}
