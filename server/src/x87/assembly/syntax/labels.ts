import type { Span } from '../../../core/source';
import type { Assembler } from './dialect';
import type { Label } from './program';
import type { Token } from './tokens';

/** A use of a name, to be looked up once the whole file is read. */
export interface Reference {
  readonly token: Token;
  /** The nearest scope first. */
  readonly keys: readonly string[];
}

export const newLabel = (name: string, span: Span, local = true): Label => ({
  name,
  span,
  local,
  references: [],
  table: [],
});

const localSpellings: Readonly<Record<Assembler, RegExp>> = {
  gas: /^(?:\.L|\d)/,
  nasm: /^\./,
  masm: /^(?:@@|\?\?|\$L)/,
};

/** Each assembler's scopes: numbered labels and `@@`, NASM's `.name`, and MASM's procedures. */
export class Labels {
  readonly all: Label[] = [];
  /** MASM's open procedure. */
  procedure = '';
  private parent = '';
  /** A name defined twice has scopes that are not known here, and stands for neither. */
  private readonly byKey = new Map<string, Label | undefined>();
  private readonly counts = new Map<string, number>();

  constructor(private readonly assembler: Assembler) {}

  define(name: Token, span: Span): Label {
    const label = newLabel(name.text, span, localSpellings[this.assembler].test(name.text));
    if (/^(?:\d+|@@)$/.test(name.text)) this.counts.set(name.text, (this.counts.get(name.text) ?? 0) + 1);
    if (!label.local) this.parent = name.text;
    for (const key of this.keysOf(name.text)) this.byKey.set(key, this.byKey.has(key) ? undefined : label);
    this.all.push(label);
    return label;
  }

  refer(token: Token): Reference {
    const [, number = '@@', direction] = /^(?:(\d+)|@)([bf])$/i.exec(token.text) ?? [];
    if (!direction) return { token, keys: this.keysOf(token.text) };
    return { token, keys: [this.numbered(number, direction.toLowerCase() === 'f' ? 1 : 0)] };
  }

  resolve({ keys }: Reference): Label | undefined {
    return this.byKey.get(keys.find((key) => this.byKey.has(key)) ?? '');
  }

  private numbered(name: string, ahead: number): string {
    return `${name} ${(this.counts.get(name) ?? 0) + ahead}`;
  }

  private keysOf(name: string): string[] {
    if (/^(?:\d+|@@)$/.test(name)) return [this.numbered(name, 0)];
    if (this.assembler === 'gas') return [name];
    if (this.assembler === 'nasm') return [/^\.(?!\.)/.test(name) ? this.parent + name : name.replace(/^\$/, '')];
    // Case counts in MASM only with an option, so the exact spelling comes first.
    const spellings = [name, `~${name.toLowerCase()}`];
    const scope = this.procedure || (name.startsWith('@@') ? this.parent : '');
    return scope ? [...spellings.map((spelling) => `${scope} ${spelling}`), ...spellings] : spellings;
  }
}
