import type { Span } from '../../core/source';
import type { Token } from './tokens';

export interface Reference {
  readonly kind: 'reference';
  readonly span: Span;
  /** `a.b.c`, outermost first. */
  readonly names: readonly Token[];
  /** Subscripts or arguments, gathered from after every name. Absent where there are no brackets. */
  readonly list?: readonly Expression[];
  /** The `p` of `p->x`. */
  readonly locators: readonly Expression[];
}

export type Expression =
  | Reference
  | { readonly kind: 'number' | 'string' | 'asterisk'; readonly span: Span; readonly text: string }
  /** Brackets are the operator `(`. */
  | { readonly kind: 'operator'; readonly span: Span; readonly operator: string; readonly operands: Expression[] };

export interface Dimension {
  readonly lower?: Expression;
  readonly upper: Expression;
}

export interface InitialItem {
  readonly repeat?: Expression;
  readonly value: Expression | readonly InitialItem[];
}

export interface Attributes {
  /** Each attribute's full name, with what follows it in brackets. */
  readonly words: Map<string, readonly Expression[]>;
  dimensions?: readonly Dimension[];
  initial?: readonly InitialItem[];
  /** What LIKE or TYPE names. */
  like?: readonly Token[];
  parameters?: readonly Attributes[];
  returns?: Attributes;
}

interface Declaration {
  readonly name: Token;
  readonly level: number;
  readonly attributes: Attributes;
  /** The whole DECLARE statement. */
  readonly statement: Span;
}

export interface Block {
  readonly kind: 'file' | 'package' | 'procedure' | 'begin';
  readonly parent?: Block;
  readonly children: Block[];
  /** The procedure's names. */
  readonly names: readonly Token[];
  readonly heading: Span;
  span: Span;
  parameters: readonly Token[];
  attributes: Attributes;
  readonly declarations: Declaration[];
  readonly labels: Token[];
  body: readonly Statement[];
  /** What it may change, and every name in its expressions: enough to tell whether a call has side effects. */
  readonly assigned: Reference[];
  readonly mentioned: Token[];
  hasOtherEffects: boolean;
  /** Whether some RETURN in it has a value. */
  returnsValue?: boolean;
}

/** The block whose frame a BEGIN block shares. */
export function procedureOf(block: Block): Block {
  let at = block;
  while (at.kind === 'begin' && at.parent) at = at.parent;
  return at;
}

export interface Iteration {
  from?: Expression;
  to?: Expression;
  by?: Expression;
  repeat?: Expression;
  while?: Expression;
  until?: Expression;
}

/** A branch of IF or SELECT. */
export interface Arm {
  readonly span: Span;
  readonly tests: readonly Expression[];
  readonly unit: Statement;
}

export type Form =
  | { readonly kind: 'null' }
  | { readonly kind: 'assign'; readonly targets: Reference[]; readonly operator: string; readonly value: Expression }
  | { readonly kind: 'if'; readonly arms: Arm[]; readonly otherwise?: Statement }
  | { readonly kind: 'select'; readonly subject?: Expression; readonly arms: Arm[]; readonly otherwise?: Statement }
  | { readonly kind: 'do'; readonly control?: Reference; readonly iterations: Iteration[]; readonly body: Statement[] }
  | { readonly kind: 'block'; readonly block: Block }
  | { readonly kind: 'call'; readonly target: Reference }
  | { readonly kind: 'return'; readonly value?: Expression }
  | { readonly kind: 'goto' | 'leave' | 'iterate'; readonly target?: Token }
  /** Outside what `compile` handles, yet its expressions are analysed. */
  | { readonly kind: 'other'; readonly keyword: string; readonly expressions: Expression[]; readonly unit?: Statement };

/** The span of a compound statement is that of its first line, up to the semicolon or THEN. */
export type Statement = Form & { readonly span: Span; readonly labels: readonly Token[] };
