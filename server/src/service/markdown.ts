import type { Block, Cell, Item } from '../core/view';
import { blocksText } from './plain-text';
import { itemsOf } from './wording';

/** Escapes only what could be markup, links and icons included, so that the raw text stays readable. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>&|~#$@]|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/^( ?\d*)([-+=]|(?<=\d)[.)](?= |$))/, '$1\\$2');
}

function fence(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), least));
}

function codeSpan(raw: string, inTable: boolean): string {
  const text = raw.replace(/\s+/g, ' ').trim();
  // A backslash before a bar would unescape it, and end the table's cell.
  if (text === '' || (inTable && text.includes('\\'))) return escapeMarkdown(text);
  const ticks = fence(text, 1);
  const padding = text.includes('`') ? ' ' : '';
  return ticks + padding + (inTable ? text.replaceAll('|', '\\|') : text) + padding + ticks;
}

function itemMarkdown({ text, code, strong, subscript }: Item<string>, inTable: boolean): string {
  const full = subscript ? `${text}[${subscript}]` : text;
  const body = code ? codeSpan(full, inTable) : escapeMarkdown(full).trim();
  return strong && body ? `**${body}**` : body;
}

function blockMarkdown(block: Block<string>): string {
  const inline = (cell: Cell<string>): string =>
    itemsOf(cell)
      .map((item) => itemMarkdown(item, block.kind === 'table'))
      .join(', ');
  switch (block.kind) {
    case 'paragraph':
      return block.parts.map(inline).join(' ');
    case 'list':
      return block.items.map((item) => `- ${inline(item)}`).join('\n');
    case 'table': {
      const width = block.rows.reduce((most, row) => Math.max(most, row.cells.length), block.columns.length);
      const line = (cells: readonly Cell<string>[]): string =>
        `| ${Array.from({ length: width }, (_, column) => inline(cells[column] ?? '')).join(' | ')} |`;
      return [line(block.columns), `|${':--|'.repeat(width)}`, ...block.rows.map((row) => line(row.cells))].join('\n');
    }
    default: {
      const text = blocksText([block]);
      const ticks = fence(text, 3);
      return `${ticks}text\n${text}\n${ticks}`;
    }
  }
}

export function blocksMarkdown(blocks: readonly Block<string>[]): string {
  return blocks.map(blockMarkdown).join('\n\n');
}
