import { type Message, msg } from '../../core/message';
import type { Span } from '../../core/source';
import type { Chart, Item, Row, Table } from '../../core/view';
import type { Expression } from '../../x87/code/expression';
import { plan } from '../../x87/code/plan';
import { inNasm, printStep, storeTo } from '../../x87/code/print';
import { replay } from '../../x87/code/replay';
import type { Budget } from '../../x87/code/schedule';
import type { Memory, Step } from '../../x87/code/steps';
import { excerpt } from '../excerpt';
import type { FloatStatement, Root } from '../program/code';
import type { Parsed } from '../syntax/parse';

/** One step, with the stack that it leaves. */
interface Entry {
  readonly code: readonly string[];
  readonly span: Span;
  readonly step?: Step;
  /** ST0 first. */
  readonly stack: readonly Expression[];
  /** The most registers in use during the step. */
  readonly peak: number;
}

export interface Trace {
  readonly statement: FloatStatement;
  readonly entries: readonly Entry[];
}

/** Stands for a name while a line is respelled, as a name may hold anything. */
const placeholder = '\0';
const spelled = (line: string, name: string): string => inNasm(line).replace(placeholder, () => name);

function codeOf(step: Step, parsed: Parsed): string[] {
  const nameOf = (memory: Memory): string =>
    memory.kind === 'slot'
      ? `temp${memory.index + 1}`
      : (memory.constant ? '=' : '') + excerpt(parsed, memory.span, 16);
  if (step.op === 'copy') return [`mov [${nameOf(step.to)}], [${nameOf(step.from)}]`];
  if (step.op === 'call')
    return [`call ${excerpt(parsed, step.call.span, 20)}${step.to ? ` → ${nameOf(step.to)}` : ''}`];
  let name = '';
  const lines = printStep(step, (memory) => {
    name = nameOf(memory);
    return placeholder;
  });
  return lines.map((line) => spelled(line.replace('@', '.'), name));
}

function entriesOf({ float, format, target }: Root, parsed: Parsed, budget: Budget): Entry[] {
  const entries: Entry[] = [];
  replay<Expression>(plan(float, budget).steps, budget.registers, {
    read: (leaf) => leaf,
    apply: (_operator, _operands, _exponent, step) => step.node,
    after(step, stack, peak) {
      // A comparison leaves only flags.
      const left = step.op === 'builtin' && step.builtin === 'compare' ? [] : [...stack];
      entries.push({ code: codeOf(step, parsed), span: step.node.span, step, stack: left, peak });
    },
  });
  if (target) {
    const code = spelled(storeTo(format, placeholder), excerpt(parsed, target, 16));
    entries.push({ code: [code], span: target, stack: [], peak: 0 });
  }
  return entries;
}

export function traceOf(statement: FloatStatement, parsed: Parsed, budget: Budget): Trace {
  return { statement, entries: statement.roots.flatMap((root) => entriesOf(root, parsed, budget)) };
}

const toneOf = (step?: Step): Item['tone'] => (step?.op === 'spill' ? 'warning' : step?.reloads ? 'good' : undefined);

function remarkOn(step?: Step): Message | string {
  if (step?.op === 'spill' && step.reason === 'call') return msg('spill for a call');
  const remark = step?.op === 'spill' ? msg('spill') : step?.reloads ? msg('reload') : '';
  return step?.point ? msg('{point}: {remark}', { point: step.point, remark }) : remark;
}

/** Rows that a panel is sent. */
export const mostRows = 2000;

export function listingOf(traces: readonly Trace[], parsed: Parsed): Table {
  const named = (span: Span): Item => ({
    text: excerpt(parsed, span, 10),
    tooltip: excerpt(parsed, span, 200),
    code: true,
    span,
  });
  const rows: Row[] = [];
  for (const { statement, entries } of traces) {
    const { span } = statement;
    if (traces.length > 1 && rows.length < mostRows) {
      const heading = { text: `${span.line + 1}: ${excerpt(parsed, span, 17)}`, code: true, strong: true };
      rows.push({ cells: [heading], span, tone: 'muted' });
    }
    for (const { code, span, step, stack } of entries.slice(0, Math.max(0, mostRows - rows.length))) {
      const tone = toneOf(step);
      const instructions = code.map((text): Item => ({ text, code: true }));
      const remark: Item = { text: remarkOn(step), tone, strong: true };
      rows.push({ cells: [instructions, remark, ...stack.map((node) => named(node.span))], span, tone });
    }
  }
  const registers = Array.from({ length: 8 }, (_, index) => `ST${index}`);
  return { kind: 'table', columns: [msg('Instruction'), '', ...registers], rows, rowHeaders: true };
}

export function chartOf(traces: readonly Trace[], { registers }: Budget): Chart {
  const bars = traces
    .flatMap(({ entries }) => entries)
    .filter(({ step }) => step)
    .slice(0, 10 * mostRows)
    .map(({ code, span, step, peak }) => ({
      text: code[0] ?? '',
      value: peak,
      span,
      tone: toneOf(step),
      mark: step?.point,
    }));
  const limit = { value: registers, label: msg('{registers} registers', { registers }) };
  return { kind: 'chart', axis: msg('FPU registers in use, step by step'), bars, limit };
}
