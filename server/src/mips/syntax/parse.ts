import type { Diagnostic } from '../../core/diagnostic';
import { readInclude } from '../../core/include';
import type { Context } from '../../core/language';
import { limits } from '../../core/limits';
import { msg } from '../../core/message';
import type { Source, Span } from '../../core/source';
import { fromDouble, fromSingle } from '../floats';
import { diagnose } from '../rules';
import { type Statement, splitLine, type Token } from './lines';
import { parseConstant, parseInstruction, type Scope } from './operands';
import type { Datum, Label, Program } from './program';

const integerSizes: Readonly<Record<string, number>> = {
  '.byte': 1,
  '.half': 2,
  '.word16': 2,
  '.word32': 4,
  '.word': 8,
  '.word64': 8,
  '.dword': 8,
};
const stringDirectives = ['.ascii', '.asciiz'];
const layoutDirectives = ['.data', '.text', '.code', '.org', '.align', '.space', '.equ', '.double', '.float'];
export const directives = [...layoutDirectives, ...stringDirectives, ...Object.keys(integerSizes)];
/** They matter to a linker alone. */
const ignored = /^\.(?:globa?l|extern|proc|endproc|ent|end|set|type|size|file)$/;

const floatPattern = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
/** EduMIPS64's names. */
const specialFloats = new Map([
  ['positiveinfinity', Infinity],
  ['negativeinfinity', -Infinity],
  ['positivezero', 0],
  ['negativezero', -0],
  ['qnan', NaN],
  ['snan', NaN],
]);
const escapes: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', 0: '\0' };
/** Undeclared arrays are laid this far apart, so that a simulated loop keeps them distinct. */
const externalSpacing = 0x2000;

async function readStatements(main: Source, context: Context, diagnostics: Diagnostic[]): Promise<Statement[]> {
  const statements: Statement[] = [];
  let included = 0;
  const read = async (source: Source, open: readonly string[], from?: Span): Promise<void> => {
    for (const [number, line] of source.lines.entries()) {
      let statement = splitLine(line, source.uri, number, from);
      // EduMIPS64 lets a section's first statement share its line.
      const section = /^\s*\.(?:data|text|code)\s+(?=[.a-z_])/i.exec(line)?.[0];
      if (section) {
        statements.push({ ...statement, operands: [] });
        statement = splitLine(line.slice(section.length).padStart(line.length), source.uri, number, from);
      }
      const { head } = statement;
      if (head?.text.toLowerCase() !== '#include') {
        if (head || statement.labels.length > 0) statements.push(statement);
        continue;
      }
      if (included > limits.expandedLines) return;
      const name = line.slice(head.span.endColumn, statement.end).trim().replaceAll('"', '');
      const file = name ? await readInclude(name, source.uri, context) : undefined;
      included += file?.lines.length ?? 0;
      if (!file) {
        diagnostics.push(diagnose('missing-include', head.span, msg('Cannot find {name}.', { name })));
      } else if (open.includes(file.uri) || open.length > limits.includeDepth || included > limits.expandedLines) {
        const message = msg('{name} includes itself, or includes go too deep or add too many lines.', { name });
        diagnostics.push(diagnose('limit-exceeded', head.span, message));
      } else await read(file, [...open, file.uri], head.span);
    }
  };
  await read(main, [main.uri]);
  return statements;
}

/** DLX and 32-bit MIPS have words of 4 bytes, packed. The MIPS64 simulators have 8, and start each line on one. */
function isNarrow(statements: readonly Statement[]): boolean {
  const has = (pattern: RegExp): boolean => statements.some(({ head }) => head && pattern.test(head.text));
  if (has(/^(?:d(?:add|sub|s[lr]|mul|div)\w*|\.code|\.word\d\d|halt)$/i)) return false;
  const dollars = statements.some(({ operands }) => operands[0]?.text.startsWith('$'));
  return dollars || has(/^(?:(?:add|sub|mult|div)[df]|[ls]f|subu?i|lhi|trap|movi2fp|s(?:eq|ne|gt|ge|le)i?)$/i);
}

class Assembler implements Scope {
  readonly labels: Label[] = [];
  readonly data: Datum[] = [];
  readonly code: { head: Token; operands: readonly Token[] }[] = [];
  readonly directives: Span[] = [];
  dataSize = 0;
  /** Values may name labels further down, so they are read once all is laid out. */
  private readonly later: { address: number; bytes: number; token: Token }[] = [];
  private readonly exact = new Map<string, Label[]>();
  private readonly folded = new Map<string, Label[]>();
  private waiting: Token[] = [];
  private inData = false;
  private address = 0;
  private externals = 0;
  private readonly incomplete: boolean;

  constructor(
    readonly diagnostics: Diagnostic[],
    private readonly narrow: boolean,
  ) {
    this.incomplete = diagnostics.length > 0;
  }

  report(diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic);
  }

  defines(name: string): boolean {
    return this.folded.has(name.toLowerCase());
  }

  resolve({ text: name, span }: Token, inCode: boolean): Label | undefined {
    // Code and data may each have a label of one name. Letter case matters only where it tells two labels apart.
    const known = [...(this.exact.get(name) ?? []), ...(this.folded.get(name.toLowerCase()) ?? [])];
    let label = known.find(({ section }) => (section === 'code') === inCode) ?? (inCode ? undefined : known[0]);
    if (!label && !inCode && this.dataSize === 0 && !this.inData && !this.incomplete) {
      label = this.add({ name, section: 'external', value: ++this.externals * externalSpacing, span, references: [] });
    }
    label?.references.push(span);
    if (label || this.incomplete) return label;
    this.report(diagnose('undefined-symbol', span, msg('No label is named {name}.', { name })));
    return undefined;
  }

  add(label: Label): Label {
    const { name, section, span } = label;
    const twin = this.exact.get(name)?.find((other) => (other.section === 'code') === (section === 'code'));
    if (twin) {
      const related = [{ span: twin.span, message: msg('The first definition.') }];
      this.report(diagnose('duplicate-symbol', span, msg('{name} is defined twice.', { name }), { related }));
      return twin;
    }
    this.labels.push(label);
    this.exact.set(name, [...(this.exact.get(name) ?? []), label]);
    this.folded.set(name.toLowerCase(), [...(this.folded.get(name.toLowerCase()) ?? []), label]);
    return label;
  }

  private placeLabels(inData: boolean): void {
    for (const { text: name, span } of this.waiting) {
      const value = inData ? this.address : this.code.length * 4;
      this.add({ name, section: inData ? 'data' : 'code', value, span, references: [] });
    }
    this.waiting = [];
  }

  take({ labels, head, operands }: Statement): void {
    for (const label of labels) this.waiting.push(label);
    if (!head) return;
    if (head.text.startsWith('.')) {
      this.directives.push(head.span);
      this.directive(head, operands);
    } else if (this.inData && floatPattern.test(head.text.replace(/,.*/, ''))) {
      this.report(diagnose('syntax-error', head.span, msg('Each line of data needs its own directive.')));
    } else {
      this.placeLabels(false);
      this.code.push({ head, operands });
    }
  }

  finish(): void {
    this.placeLabels(this.inData);
    for (const { address, bytes, token } of this.later) {
      const value = parseConstant(token, this)?.value ?? 0n;
      const bits = bytes * 8;
      if (value !== BigInt.asIntN(bits, value) && value !== BigInt.asUintN(bits, value)) {
        const message = msg('{text} does not fit in {bits} bits.', { text: token.text, bits });
        this.report(diagnose('constant-range', token.span, message));
      }
      this.data.push({ address, bytes, value });
    }
  }

  private size(head: Token, token: Token | undefined): number {
    const value = Number(parseConstant(token ?? { ...head, text: '' }, this)?.value ?? 0);
    if (value >= 0 && value < 2 ** 31) return value;
    const message = msg('{text} is outside the range {least} to {greatest}.', {
      text: token?.text ?? '',
      least: 0,
      greatest: 2 ** 31 - 1,
    });
    this.report(diagnose('constant-range', (token ?? head).span, message));
    return 0;
  }

  private align(bytes: number): void {
    this.address = Math.ceil(this.address / bytes) * bytes;
  }

  private startData(alignment: number): void {
    this.align(this.narrow ? alignment : 8);
    this.placeLabels(true);
  }

  /** Gives the address of the next `bytes`. */
  private reserve(bytes: number): number {
    this.address += bytes;
    this.dataSize = Math.max(this.dataSize, this.address);
    return this.address - bytes;
  }

  private directive(head: Token, written: readonly Token[]): void {
    const name = head.text.toLowerCase();
    const operands = written.at(-1)?.text === '' ? written.slice(0, -1) : written;
    if (name === '.data' || name === '.text' || name === '.code') {
      this.placeLabels(this.inData);
      this.inData = name === '.data';
      if (this.inData && operands[0]) this.address = this.size(head, operands[0]);
    } else if (name === '.org' || name === '.align') {
      const value = this.size(head, operands[0]);
      if (!this.inData) return;
      if (name === '.org') this.address = value;
      else this.align(this.narrow ? 2 ** Math.min(value, 16) : value || 1);
    } else if (name === '.equ' && operands.length === 2) {
      const value = Number(parseConstant(operands[1], this)?.value ?? 0);
      this.add({ name: operands[0].text, section: 'constant', value, span: operands[0].span, references: [] });
    } else if (name === '.space') {
      this.startData(8);
      this.reserve(this.size(head, operands[0]));
    } else if (name === '.double' || name === '.float') {
      this.floats(operands, name === '.double' ? 8 : 4);
    } else if (stringDirectives.includes(name)) {
      this.strings(operands, name === '.asciiz' ? '\0' : '');
    } else if (name in integerSizes) {
      const bytes = name === '.word' && this.narrow ? 4 : integerSizes[name];
      this.startData(bytes);
      for (const token of operands) this.later.push({ address: this.reserve(bytes), bytes, token });
    } else if (!ignored.test(name)) {
      this.report(diagnose('syntax-error', head.span, msg('Cannot read the directive {name}.', { name: head.text })));
    }
  }

  private floats(operands: readonly Token[], bytes: number): void {
    this.startData(bytes);
    for (const { text, span } of operands) {
      const number = floatPattern.test(text) ? Number(text) : specialFloats.get(text.toLowerCase());
      if (number === undefined) this.report(diagnose('syntax-error', span, msg('A number is due here.')));
      const value = (bytes === 8 ? fromDouble : fromSingle)(number ?? 0);
      this.data.push({ address: this.reserve(bytes), bytes, value, float: true });
    }
  }

  private strings(operands: readonly Token[], terminator: string): void {
    this.startData(1);
    for (const { text, span } of operands) {
      if (!/^".*"$/.test(text)) this.report(diagnose('syntax-error', span, msg('A string in quotes is due here.')));
      const content = text.slice(1, -1).replace(/\\(.)/g, (_, char: string) => escapes[char] ?? char);
      for (const byte of new TextEncoder().encode(content + terminator)) {
        this.data.push({ address: this.reserve(1), bytes: 1, value: BigInt(byte) });
      }
    }
  }
}

/** A text with no data of its own may use the data labels of `outer`. */
export async function parse(source: Source, context: Context, outer?: Program): Promise<Program> {
  const diagnostics: Diagnostic[] = [];
  const statements = await readStatements(source, context, diagnostics);
  const assembler = new Assembler(diagnostics, isNarrow(statements));
  for (const statement of statements) assembler.take(statement);
  assembler.finish();
  const inherited = assembler.dataSize === 0 ? outer : undefined;
  for (const label of inherited?.labels ?? []) {
    if (label.section !== 'code' && !assembler.defines(label.name)) assembler.add({ ...label, references: [] });
  }
  const instructions = assembler.code.map(({ head, operands }) => parseInstruction(head, operands, assembler));
  const { data, dataSize } = inherited ?? assembler;
  return {
    source,
    instructions,
    labels: assembler.labels,
    data,
    dataSize,
    directives: assembler.directives,
    diagnostics,
  };
}
