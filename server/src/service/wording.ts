import { type Argument, type Message, type Translations, words } from '../core/message';
import { origin, type Span } from '../core/source';
import type { Block, Cell, Item, Panel } from '../core/view';

/** Turns messages, and the views made of them, into one human language. */
export class Wording {
  constructor(
    readonly locale = 'en',
    private readonly translations: Translations = {},
  ) {}

  text(text: Argument): string {
    return words(text, this.translations);
  }

  blocks(blocks: readonly Block[]): Block<string>[] {
    return this.data(blocks) as Block<string>[];
  }

  panel(panel: Panel): Panel<string> {
    return this.data(panel) as Panel<string>;
  }

  /** A copy in which each message is a string, and each span lies in the user's own document. */
  data(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      return Array.from(value as unknown[], (item) => this.data(item));
    }
    if (typeof (value as Message).template === 'string') return this.text(value as Message);
    if ('endColumn' in value && 'uri' in value) return origin(value as Span);
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, this.data(field)]));
  }
}

/** Whatever a cell, a list or a paragraph holds, as items. */
export function itemsOf(cell: Cell<string>): readonly Item<string>[] {
  return typeof cell === 'string' ? [{ text: cell }] : 'text' in cell ? [cell] : cell;
}
