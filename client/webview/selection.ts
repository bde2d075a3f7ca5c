import { contains, type Span } from '../../server/src/core/source';

/** The text itself, then each macro call or include that brought it in. */
function placesOf(span: Span): Span[] {
  return span.expandedFrom ? [span, ...placesOf(span.expandedFrom)] : [span];
}

function covers(place: Span, selection: Span): boolean {
  return contains(place, selection) && contains(place, { line: selection.endLine, column: selection.endColumn });
}

function withinLines(place: Span, selection: Span): boolean {
  return place.line >= selection.line && place.endLine <= selection.endLine;
}

function size(span: Span): number {
  return (span.endLine - span.line) * 1e6 + span.endColumn - span.column;
}

/**
 * Which of a block's spans light up: the innermost that hold the editor's selection, as subexpressions nest.
 * Where none does, as in the margin or over several lines, all on the selected lines.
 */
export function selectedAmong(spans: readonly (Span | undefined)[], selection: Span | undefined): Set<Span> {
  if (!selection) return new Set();
  const candidates = spans.flatMap((span) =>
    span ? placesOf(span).flatMap((place) => (place.uri === selection.uri ? { span, place } : [])) : [],
  );
  const covering = candidates.filter(({ place }) => covers(place, selection));
  const smallest = covering.reduce((least, { place }) => Math.min(least, size(place)), Infinity);
  const chosen = covering.length
    ? covering.filter(({ place }) => size(place) === smallest)
    : candidates.filter(({ place }) => withinLines(place, selection));
  return new Set(chosen.map(({ span }) => span));
}
