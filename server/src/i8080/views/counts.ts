import { msg, type Text } from '../../core/message';
import { origin, type Span } from '../../core/source';
import { type Block, type Cell, type Panel, type PanelState, paragraph, type Row } from '../../core/view';
import type { Program } from '../asm/program';
import { flagTable } from '../cpu/flags';
import { discardRate, type FlagMeter, type FlagUse, share } from '../cpu/meter';
import { explainer } from './explainer';

/* What a run did with its flags. */

export interface LineUse {
  readonly span: Span;
  readonly text: string;
  readonly use: FlagUse;
}

/** What a macro's or an included file's instructions did goes to the line that brought them in. */
export function usesByLine({ instructions, source }: Program, meter: FlagMeter): LineUse[] {
  const lines = new Map<number, { span: Span; addresses: number[] }>();
  const taken = new Set<number>();
  for (const { address, span: written } of instructions) {
    if (taken.has(address)) continue;
    taken.add(address);
    const span = origin(written);
    const line = lines.get(span.line) ?? { span, addresses: [] };
    line.addresses.push(address);
    if (span.endLine === line.span.endLine)
      line.span = { ...line.span, endColumn: Math.max(span.endColumn, line.span.endColumn) };
    lines.set(span.line, line);
  }
  return [...lines.values()]
    .map(({ span, addresses }) => ({
      span,
      text: source.lines[span.line].slice(span.column, span.endColumn).replace(/\s+/g, ' '),
      use: meter.use(addresses),
    }))
    .filter(({ use }) => use.set + use.read > 0);
}

const allValues = ({ values }: FlagUse) =>
  values.reduce((sum, { set, read }) => ({ set: sum.set + set, read: sum.read + read }));

export function useJson(use: FlagUse): Record<string, unknown> {
  const ofValues = ({ set, read }: FlagUse['values'][number]) => ({ set, read, neverRead: share(set - read, set) });
  return {
    set: use.set,
    read: use.read,
    discardRate: discardRate(use),
    settersNeverRead: share(use.unread, use.set),
    valuesNeverRead: ofValues(allValues(use)).neverRead,
    byFlag: Object.fromEntries(flagTable.map(({ name }, index) => [name, ofValues(use.values[index])])),
  };
}

const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;
const grouped = (count: number): string => count.toLocaleString('en-US');

export function useSummary({ instructions, cycles }: { instructions: number; cycles: number }, use: FlagUse): Block[] {
  const totals = paragraph(
    msg('{instructions} instructions, {cycles} cycles.', {
      instructions: grouped(instructions),
      cycles: grouped(cycles),
    }),
  );
  if (use.set === 0) return [totals, paragraph(msg('No instruction set a flag.'))];
  const sets = [...use.values, allValues(use)];
  const row = (title: Text, cell: (values: (typeof sets)[number]) => string): Row => ({
    cells: [title, ...sets.map(cell)],
  });
  return [
    totals,
    paragraph(
      msg('s = {set} set flags and r = {read} read them, so the discard rate (s − r)/s is {rate}.', {
        set: grouped(use.set),
        read: grouped(use.read),
        rate: percent(discardRate(use)),
      }),
      msg('In truth {share} of the setters were never read.', { share: percent(share(use.unread, use.set)) }),
    ),
    {
      kind: 'table',
      columns: [msg('Values'), ...flagTable.map(({ name }) => name), msg('All')],
      rows: [
        row(msg('Set'), ({ set }) => grouped(set)),
        row(msg('Read'), ({ read }) => grouped(read)),
        row(msg('Never read'), ({ set, read }) => (set === 0 ? '' : percent(share(set - read, set)))),
      ],
      rowHeaders: true,
    },
  ];
}

function lineRow({ span, text, use }: LineUse): Row {
  const unread = (never: number, set: number): Cell =>
    set === 0
      ? ''
      : {
          text: percent(share(never, set)).replace('.0%', '%'),
          tone: never === set ? 'muted' : 'accent',
          strong: never < set,
          tooltip: msg('{read} of {set} were read', { read: grouped(set - never), set: grouped(set) }),
        };
  const count = (times: number): string => (times === 0 ? '' : grouped(times));
  return {
    span,
    cells: [
      String(span.line + 1),
      { text, code: true },
      count(use.set),
      count(use.read),
      unread(use.unread, use.set),
      ...use.values.map(({ set, read }) => unread(set - read, set)),
    ],
  };
}

export function runPanel(summary: readonly Block[], lines: readonly LineUse[], state: PanelState): Panel {
  const table: Block = {
    kind: 'table',
    groups: [
      { title: '', columns: 2 },
      { title: msg('Times'), columns: 2 },
      { title: msg('Never read'), columns: 1 + flagTable.length },
    ],
    columns: [
      msg('Line'),
      msg('Instruction'),
      msg('Set'),
      msg('Read'),
      msg('Setter'),
      ...flagTable.map(({ name }) => name),
    ],
    rows: lines.map(lineRow),
  };
  const byLine = lines.length > 0 ? [{ title: msg('Flags set and read, by line'), blocks: [table] }] : [];
  return { title: msg('8080 flags in a run'), summary, sections: [...byLine, explainer(state)] };
}
