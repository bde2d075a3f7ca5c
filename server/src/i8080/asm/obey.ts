import { msg } from '../../core/message';
import type { Operand } from './assembly';
import type { DirectiveKind } from './directives';
import { encodeBytes, encodeWords, type Operands, reserve } from './encode';
import { includedName } from './includes';
import type { Pass } from './pass';
import { Problem } from './problem';
import type { Statement } from './statement';
import type { Token, Word } from './tokens';

/** A directive where it is used. */
interface Use {
  readonly statement: Statement;
  readonly whole: Word;
  /** What follows the directive: as text, as a list, and as one value. */
  readonly text: string;
  readonly operands: Operands;
  operand(): Operand;
}

type Handler = (pass: Pass, use: Use) => void;

const namesIn = (operands: Operands): Token[] => operands.flatMap(([first]) => (first?.kind === 'name' ? first : []));

const assign =
  (kind: 'constant' | 'variable'): Handler =>
  ({ assembly }, { statement, operand }) => {
    const label = statement.labels.at(-1);
    if (!label)
      throw new Problem('syntax-error', msg('{directive} needs a name before it.', { directive: statement.key }));
    const { value, addresses } = operand();
    assembly.define(label, { kind, value, symbolic: addresses.length > 0 });
  };

/** What each directive does. The conditionals are not here, as they count even where nothing is assembled. */
export const handlers: Readonly<Record<Exclude<DirectiveKind, 'if' | 'else' | 'endif'>, Handler>> = {
  equate: assign('constant'),
  variable: assign('variable'),
  bytes: ({ assembly }, { operands, whole }) => encodeBytes(assembly, operands, whole),
  marked: ({ assembly }, { operands, whole }) => encodeBytes(assembly, operands, whole, { markLast: true }),
  words: ({ assembly }, { operands, whole }) => encodeWords(assembly, operands, whole),
  space: ({ assembly }, { operands, whole }) => reserve(assembly, operands, whole),

  macro: ({ expander }, { statement, whole }) => expander.define(statement, whole),
  rept: ({ expander }, { operand, whole }) => expander.repeat(operand().value ?? 0, whole),
  irp: ({ expander }, { statement, whole }) => expander.iterate(statement, whole),
  irpc: ({ expander }, { statement, whole }) => expander.iterate(statement, whole),
  local: ({ expander }, { statement }) => expander.declareLocals(statement),
  exitm: ({ expander }) => expander.exit(),
  endm: (pass, { whole }) => pass.reportStray(whole, 'MACRO'),

  origin(pass, { statement, operand, whole }) {
    const { layout, dialect } = pass.assembly;
    layout.moveTo(operand().value ?? layout.location);
    const label = statement.labels.at(-1);
    if (label && dialect === 'mac') pass.defineLabel(label, whole);
  },
  phase({ assembly: { layout } }, { operand }) {
    layout.shift += (operand().value ?? layout.location) - layout.location;
  },
  dephase({ assembly }) {
    assembly.layout.shift = 0;
  },
  segment(pass, { statement: { key }, whole }) {
    if (key !== 'ASEG') pass.relocatable ??= pass.assembly.span(whole);
    pass.assembly.layout.enter(key === 'ASEG' ? 'absolute' : key === 'CSEG' ? 'code' : 'data');
  },
  public(pass, { operands, whole }) {
    const { assembly } = pass;
    pass.relocatable ??= assembly.span(whole);
    for (const name of namesIn(operands)) assembly.expose(assembly.operand([name], whole));
  },
  external(pass, { operands, whole }) {
    pass.relocatable ??= pass.assembly.span(whole);
    for (const name of namesIn(operands)) pass.assembly.declareExternal(name);
  },

  include(pass, { text, whole }) {
    pass.wanted = { name: includedName(text), span: pass.assembly.span(whole) };
  },
  end({ assembly, input }, { operands, operand }) {
    if (operands.length > 0) assembly.entry = operand().value;
    // A library may have an END of its own.
    if (input.inMainFile || input.bindings) input.close();
    else input.leave();
  },
  radix({ assembly }, { operand }) {
    // The new base is always written in decimal.
    assembly.radix = 10;
    const { value = 10 } = operand();
    if (value < 2 || value > 16) throw new Problem('constant-range', msg('A base is from 2 to 16.'));
    assembly.radix = value;
  },
  comment(pass, { statement }) {
    const text = pass.assembly.line.text.slice(statement.start).trim();
    if (text && !text.includes(text[0], 1)) pass.commentDelimiter = text[0];
  },
  processor(pass, { whole }) {
    pass.inZ80 = /z1?80/i.test(whole.text);
  },
  error(_, { text }) {
    throw new Problem('assembly-error', msg('The source reports an error: {text}', { text }));
  },
  listing() {},
};
