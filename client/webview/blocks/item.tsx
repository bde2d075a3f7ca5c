import type { Span } from '../../../server/src/core/source';
import type { Item } from '../../../server/src/core/view';
import { selectedAmong } from '../selection';
import { useSurface } from '../surface';

/** As many as styles/theme.css defines. */
const seriesColours = 10;

export function classes(...names: (string | false | undefined)[]): string | undefined {
  return names.filter(Boolean).join(' ') || undefined;
}

export function asItem(part: string | Item<string>): Item<string> {
  return typeof part === 'string' ? { text: part } : part;
}

export function looksOf({ tone, series, code, strong }: Partial<Item<string>>): string | undefined {
  const colour = series !== undefined && `series series-${Math.abs(series) % seriesColours}`;
  return classes(tone, colour, code && 'code', strong && 'strong');
}

/** Gives an element its classes and, if it has a span, all that makes it selectable. */
export interface Picker {
  attributes(span: Span | undefined, className?: string): { class?: string };
  has(span: Span | undefined): boolean;
}

export function usePicker(spans: readonly (Span | undefined)[]): Picker {
  const { selection, select } = useSurface();
  const selected = selectedAmong(spans, selection);
  const has = (span: Span | undefined) => span !== undefined && selected.has(span);
  return {
    has,
    attributes(span, className) {
      if (!span || !select) return { class: className };
      const choose = (event: Event, focus: boolean) => {
        event.stopPropagation();
        // Dragging over text to copy it is not a click.
        if (focus || !(event as MouseEvent).detail || getSelection()?.isCollapsed) select(span, focus);
      };
      return {
        class: classes(className, 'pick', has(span) && 'selected'),
        tabindex: -1,
        'aria-current': has(span) || undefined,
        onClick: (event: MouseEvent) => choose(event, false),
        onDblClick: (event: MouseEvent) => choose(event, true),
        onKeyDown: (event: KeyboardEvent) => event.key === 'Enter' && choose(event, true),
      };
    },
  };
}

export function ItemView({ item, picker }: { item: Item<string>; picker: Picker }) {
  return (
    <span {...picker.attributes(item.span, classes('item', looksOf(item)))} title={item.tooltip}>
      {item.text}
      {item.subscript && <sub>{item.subscript}</sub>}
    </span>
  );
}
