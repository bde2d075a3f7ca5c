import { expect, test } from 'vitest';
import { selectedAmong } from '../../client/webview/selection';
import { lineSpan } from '../../server/src/core/source';

const span = (line, column, end = column) => lineSpan('main', line, column, end);
const [whole, inner, next] = [span(3, 4, 30), span(3, 10, 20), span(4, 4, 12)];
const selected = (selection, spans = [whole, inner, next, undefined]) => [...selectedAmong(spans, selection)];

test('of nested spans, the innermost that holds the selection lights up', () => {
  expect(selected(span(3, 12))).toEqual([inner]);
  expect(selected(span(3, 25))).toEqual([whole]);
  expect(selected(span(3, 8, 15))).toEqual([whole]);
});

test('in the margin or over several lines, all on those lines light up', () => {
  expect(selected(span(4, 0))).toEqual([next]);
  expect(selected({ ...span(3, 0), endLine: 4, endColumn: 5 })).toEqual([whole, inner, next]);
  expect(selected(span(9, 0))).toEqual([]);
});

test('expanded text lights up from its definition and from its use, and not from another file', () => {
  const expanded = { ...lineSpan('macros', 1, 2, 9), expandedFrom: next };
  expect(selected(span(4, 6), [expanded])).toEqual([expanded]);
  expect(selected(lineSpan('macros', 1, 3, 3), [expanded])).toEqual([expanded]);
  expect(selected(span(1, 3), [expanded])).toEqual([]);
});
