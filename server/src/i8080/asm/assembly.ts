import type { Diagnostic } from '../../core/diagnostic';
import { type Message, msg } from '../../core/message';
import type { Span } from '../../core/source';
import { nearest } from '../../core/spelling';
import { type Code, diagnose } from '../rules';
import type { Dialect } from './dialect';
import { evaluate, type Scope, type Value } from './expression';
import { type Line, spanIn } from './input';
import type { Layout } from './layout';
import type { Names } from './names';
import { Problem } from './problem';
import type { Definition, Instruction } from './program';
import type { Token, Word } from './tokens';

/** Looking for the name that was meant takes time in proportion to the whole table. */
const mostSuggestions = 50;

export interface Operand {
  readonly value: Value;
  /** The values of the labels in it, and of `$`. */
  readonly addresses: readonly number[];
}

/** What one pass has made so far, and the scope that its expressions are worked out in. */
export class Assembly implements Scope {
  readonly dialect: Dialect;
  readonly diagnostics: Diagnostic[] = [];
  readonly instructions: Instruction[] = [];
  readonly exposed = new Set<number>();
  radix = 10;
  entry: Value;
  /** The first use of an external, and of a name whose value is not known for some other reason. */
  external?: Diagnostic;
  unresolved?: Diagnostic;
  private addresses: number[] = [];
  private overflowed = false;

  constructor(
    readonly names: Names,
    readonly layout: Layout,
    /** The line being assembled. */
    public line: Line,
  ) {
    this.dialect = names.dialect;
  }

  get suggests(): boolean {
    return this.diagnostics.length < mostSuggestions;
  }

  span({ start, end }: Pick<Word, 'start' | 'end'>): Span {
    return spanIn(this.line, start, end);
  }

  report(code: Code, where: Pick<Word, 'start' | 'end'>, message: Message): void {
    this.diagnostics.push(diagnose(code, this.span(where), message));
  }

  define(name: Word, meaning: Pick<Definition, 'kind' | 'value' | 'symbolic'>): void {
    const clash = this.names.define(name.text, this.span(name), meaning);
    if (clash) this.diagnostics.push(clash);
  }

  /** A bad expression is reported and has no value, so that its statement keeps its size. */
  operand(tokens: readonly Token[], whole: Pick<Word, 'start' | 'end'>): Operand {
    this.addresses = [];
    try {
      return { value: evaluate(tokens, this), addresses: this.addresses };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.report(error.code, error.where ?? whole, error.message);
      return { value: undefined, addresses: this.addresses };
    }
  }

  expose({ value, addresses }: Operand): void {
    if (value !== undefined && addresses.length > 0) this.exposed.add(value);
    for (const address of addresses) this.exposed.add(address);
  }

  put(bytes: ArrayLike<number>, where: Word): void {
    if (this.layout.put(bytes) || this.overflowed) return;
    this.overflowed = true;
    this.report('constant-range', where, msg('The code runs past the end of memory, at 0FFFFH.'));
  }

  defines(name: string): boolean {
    return this.names.find(name) !== undefined;
  }

  valueOf(token: Token): Value {
    const name = token.text;
    const definition =
      name === '$' ? { value: this.layout.location, symbolic: true, kind: 'label' } : this.names.use(name);
    if (!definition) return this.undefinedName(token);
    const { value, symbolic, kind } = definition;
    if (value !== undefined && symbolic) this.addresses.push(value);
    if (kind === 'external') {
      const message = msg('{name} is in another module, and Slotwise does not link.', { name });
      this.external ??= diagnose('cannot-compile', this.span(token), message);
    } else if (value === undefined) {
      this.unresolved ??= diagnose(
        'assembly-error',
        this.span(token),
        msg('The value of {name} depends on itself.', { name }),
      );
    }
    return value;
  }

  declareExternal(name: Word): void {
    this.define(name, { kind: 'external', value: undefined, symbolic: false });
  }

  typeOf({ kind, text }: Token): number {
    const [defined, external] = [0x20, 0x80];
    const definition = this.names.find(text);
    if (kind === 'name' && !definition) return 0;
    return definition?.kind === 'external' ? external : defined;
  }

  private undefinedName(token: Token): Value {
    const name = token.text;
    // Cross-assemblers write hexadecimal so.
    if (/^\$[\dA-F]{1,4}$/i.test(name)) return Number.parseInt(name.slice(1), 16);
    // The first pass has yet to see what lies ahead.
    if (this.names.pass === 1) return undefined;
    const known = this.suggests ? [...this.names.definitions.values()] : [];
    const meant = /^[A-F][\dA-F]*H$/i.test(name)
      ? `0${name}`
      : nearest(
          name,
          known.map((definition) => definition.name),
        );
    const message = meant
      ? msg('{name} is not defined. Did you mean {meant}?', { name, meant })
      : msg('{name} is not defined.', { name });
    const span = this.span(token);
    const fixes =
      meant && !span.expandedFrom
        ? [{ title: msg('Change to {meant}', { meant }), edits: [{ span, text: meant }] }]
        : [];
    this.diagnostics.push(diagnose('undefined-symbol', span, message, { fixes }));
    return undefined;
  }
}
