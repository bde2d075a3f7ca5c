import type { Diagnostic } from '../../core/diagnostic';
import type { Context } from '../../core/language';
import { msg } from '../../core/message';
import { lineSpan, type Source, type Span } from '../../core/source';
import { nearest } from '../../core/spelling';
import { forms } from '../isa/forms';
import { diagnose } from '../rules';
import { Assembly } from './assembly';
import { Conditionals, holds } from './conditionals';
import { directives, namesLabel, takesText } from './directives';
import { encodeBytes, encodeInstruction, type Operands } from './encode';
import { Expander } from './expander';
import { foreignOperations, intelSpellings, zilogSpellings } from './foreign';
import type { Includes } from './includes';
import { Input, type Line } from './input';
import { type Bases, Layout } from './layout';
import type { Names } from './names';
import { handlers } from './obey';
import { Problem } from './problem';
import type { Macro } from './program';
import { type Label, readStatement, type Statement } from './statement';
import { splitOperands, tokenize, type Word } from './tokens';

/** What the passes over one source have in common. */
export interface Shared {
  readonly source: Source;
  readonly context: Context;
  readonly names: Names;
  readonly includes: Includes;
  /** What IF1 hides from later passes: macros, and the includes that were missing. */
  readonly lastingMacros: Map<string, Macro>;
  readonly missing: Map<string, Diagnostic>;
}

const linesBetweenPauses = 20_000;

const mnemonics = [...forms.keys(), ...directives.keys()];

/** One reading of the source. */
export class Pass {
  readonly assembly: Assembly;
  readonly expander: Expander;
  /** The first sign of relocatable code, and of code for another processor. */
  relocatable?: Span;
  foreign?: Span;
  /** Statements in Zilog's spelling, and in what is only Intel's. */
  readonly spelt = { zilog: 0, intel: 0 };
  firstZilog?: Span;
  /** Indented words that were taken for labels. */
  readonly loneLabels: { readonly name: string; readonly span: Span }[] = [];
  readonly input: Input;
  private readonly conditionals = new Conditionals();
  /** A file to read before the next line. */
  wanted?: { readonly name: string; readonly span: Span };
  /** What will end the .COMMENT that is open. */
  commentDelimiter?: string;
  inZ80 = false;

  constructor(
    private readonly shared: Shared,
    bases: Bases,
  ) {
    const { names, source } = shared;
    names.startPass();
    const start: Line = { text: '', span: lineSpan(source.uri, 0, 0, 0) };
    this.assembly = new Assembly(names, new Layout(bases), start);
    this.input = new Input(names.dialect, this.conditionals);
    this.expander = new Expander(this.assembly, this.input, this.conditionals, shared.lastingMacros);
  }

  async run(): Promise<void> {
    const { source, context } = this.shared;
    for (const define of context.options.defines) this.predefine(define);
    this.input.openFile(source);
    for (let line = this.input.next(), count = 1; line; line = this.input.next(), count++) {
      this.readLine(line);
      if (this.wanted) await this.include(this.wanted);
      if (count % linesBetweenPauses === 0) await context.host.pause(context.signal);
    }
    this.expander.close();
    for (const { span } of this.conditionals.open) {
      this.assembly.diagnostics.push(diagnose('unclosed-block', span, msg('ENDIF is missing.')));
    }
  }

  /** `-D NAME` is true: all ones. */
  private predefine(define: string): void {
    const [name, value = '0FFFFH'] = define.split(/=(.*)/);
    const nowhere = { start: 0, end: 0 };
    const tokens = tokenize(value, 0, value.length).map((token) => ({ ...token, ...nowhere }));
    const meaning = { kind: 'constant', value: this.assembly.operand(tokens, nowhere).value, symbolic: false } as const;
    this.assembly.define({ text: name, ...nowhere }, meaning);
  }

  private async include({ name, span }: NonNullable<Pass['wanted']>): Promise<void> {
    this.wanted = undefined;
    const source = await this.shared.includes.find(name, span.uri);
    if (source) this.input.openFile(source, span);
    else this.shared.missing.set(name, diagnose('missing-include', span, msg('Cannot find {name}.', { name })));
  }

  private readLine(line: Line): void {
    const { assembly, expander } = this;
    assembly.line = line;
    if (this.commentDelimiter !== undefined) {
      if (line.text.includes(this.commentDelimiter)) this.commentDelimiter = undefined;
      return;
    }
    for (let at = expander.record(line, 0); at !== undefined; ) {
      const statement = readStatement(line.text, at, expander);
      if (statement.inComment && statement.operation && this.conditionals.assembling) {
        assembly.report('code-in-comment', statement.operation, msg('The ! ends the comment, so this is assembled.'));
      }
      this.read(statement);
      at = statement.next === undefined ? undefined : expander.record(line, statement.next);
    }
  }

  private read(statement: Statement): void {
    const { assembly, conditionals } = this;
    const { operation, directive, labels, start, end } = statement;
    const { text } = assembly.line;
    const from = operation?.start ?? tokenize(text, start, end)[0]?.start ?? end;
    const written = text.slice(from, end).trimEnd();
    const whole: Word = { text: written, start: from, end: from + written.length };
    const kind = directive?.kind;
    if (conditionals.assembling) {
      // MAC gives the label of an ORG the new address.
      const late = namesLabel(kind) || (kind === 'origin' && assembly.dialect === 'mac');
      for (const label of late ? labels.slice(0, -1) : labels) this.defineLabel(label, whole);
    }
    try {
      if (kind === 'if' || kind === 'else' || kind === 'endif') this.branch(statement, whole);
      else if (!conditionals.assembling || !written) return;
      else if (kind) this.obey(kind, statement, whole);
      else this.perform(statement, whole);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      assembly.report(error.code, error.where ?? whole, error.message);
      this.leaveGap(statement);
    }
  }

  private branch(statement: Statement, whole: Word): void {
    const { assembly, conditionals } = this;
    const kind = statement.directive?.kind;
    if (kind === 'if') {
      const test = (): boolean => holds(statement, whole, assembly, this.expander);
      conditionals.begin(assembly.span(whole), test, statement.key === 'IF1');
    } else if (!(kind === 'else' ? conditionals.flip() : conditionals.end())) this.reportStray(whole, 'IF');
    assembly.names.lasting = conditionals.firstPassOnly;
  }

  private obey(kind: keyof typeof handlers, statement: Statement, whole: Word): void {
    const { assembly } = this;
    const { start, end } = statement;
    const tokens = takesText(kind) ? [] : tokenize(assembly.line.text, start, end);
    const text = assembly.line.text.slice(start, end).trim();
    handlers[kind](this, {
      statement,
      whole,
      text,
      operands: splitOperands(tokens),
      operand: () => assembly.operand(tokens, whole),
    });
  }

  defineLabel(label: Label, whole: Word): void {
    const { assembly } = this;
    const { location } = assembly.layout;
    assembly.define(label, { kind: 'label', value: location, symbolic: true });
    if (label.colons === 2) assembly.exposed.add(location);
    if (label.colons === 0 && label.start > 0 && !whole.text)
      this.loneLabels.push({ name: label.text, span: assembly.span(label) });
  }

  /** What could not be assembled becomes data, at which flow is unknown, and may lead to any label that it names. */
  private leaveGap({ start, end }: Statement): void {
    const { assembly } = this;
    assembly.layout.skip(1);
    for (const { text } of tokenize(assembly.line.text, start, end)) {
      const { value, symbolic } = assembly.names.use(text) ?? {};
      if (symbolic && value !== undefined) assembly.exposed.add(value);
    }
  }

  reportStray(whole: Word, opener: string): void {
    this.assembly.report('unclosed-block', whole, msg('No {opener} is open here.', { opener }));
  }

  /** An instruction or a macro. */
  private perform(statement: Statement, whole: Word): void {
    const { assembly, expander } = this;
    const { key, operation, start, end } = statement;
    const operandsFrom = (column: number): Operands => splitOperands(tokenize(assembly.line.text, column, end));
    const [macro, form] = [expander.macros.get(key), forms.get(key)];
    if (intelSpellings.has(key)) this.spelt.intel++;
    if (macro) expander.call(macro, statement, whole);
    else if (this.inZ80 || foreignOperations.has(key)) {
      this.foreign ??= assembly.span(whole);
      this.leaveGap(statement);
    } else if (form) encodeInstruction(assembly, form, operandsFrom(start), whole);
    else if (assembly.dialect === 'm80' && (!operation || assembly.defines(operation.text))) {
      // To M80, a list of values needs no DB.
      encodeBytes(assembly, operandsFrom(whole.start), whole);
    } else if (operation) throw this.unknown(operation, key);
    else throw new Problem('syntax-error', msg('A statement starts with a label or an instruction.'));
  }

  private unknown(operation: Word, key: string): Problem {
    const name = operation.text;
    if (zilogSpellings.has(key)) {
      this.spelt.zilog++;
      this.firstZilog ??= this.assembly.span(operation);
      return new Problem('unknown-instruction', msg("{name} is Zilog's mnemonic, not Intel's.", { name }), operation);
    }
    const meant = this.assembly.suggests ? nearest(name, [...this.expander.macros.keys(), ...mnemonics]) : undefined;
    const message = meant
      ? msg('{name} is not an 8080 instruction or a macro. Did you mean {meant}?', { name, meant })
      : msg('{name} is not an 8080 instruction or a macro.', { name });
    return new Problem('unknown-instruction', message, operation);
  }
}
