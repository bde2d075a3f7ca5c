import type { Hover } from '../../core/analysis';
import { type Message, msg } from '../../core/message';
import { comparePositions, contains, type Position, type Span } from '../../core/source';
import { type Block, paragraph } from '../../core/view';
import { type Expression, postorder } from '../../x87/code/expression';
import { type Labelled, label } from '../../x87/code/need';
import { bestDepth, plan } from '../../x87/code/plan';
import { isApproximate } from '../../x87/code/routines';
import type { Budget } from '../../x87/code/schedule';
import { excerpt } from '../excerpt';
import { figuresOf, isSpill } from '../figures';
import type { FloatStatement, Program, Root } from '../program/code';
import type { Variable } from '../program/scopes';
import { isScalar } from '../program/types';
import { approximateNote, figuresParagraph } from './summary';

/** The character at the position is in the span, and the span in the user's own file. */
const covers = (span: Span, at: Position): boolean =>
  !span.expandedFrom && contains(span, at) && !(span.endLine === at.line && span.endColumn === at.column);

const endOf = ({ endLine, endColumn }: Span): Position => ({ line: endLine, column: endColumn });
const inside = (a: Span, b: Span): boolean => comparePositions(a, b) >= 0 && comparePositions(endOf(a), endOf(b)) <= 0;

/** Of the nodes that a builtin makes for one span, the last is the whole of it. */
function innermost({ roots }: FloatStatement, at: Position): { root: Root; found: Labelled } | undefined {
  let best: { root: Root; found: Labelled } | undefined;
  for (const root of roots.filter(({ float }) => covers(float.span, at))) {
    for (const found of postorder(label(root.float, 'source'))) {
      const { span } = found.node;
      if (covers(span, at) && (!best || inside(span, best.found.node.span))) best = { root, found };
    }
  }
  return best;
}

const formatNames = {
  single: msg('single precision, 32 bits'),
  double: msg('double precision, 64 bits'),
  extended: msg('extended precision, 80 bits'),
};

function declarationOf({ name, type, bounds, made }: Variable): Block[] {
  if (!isScalar(type) && type.kind !== 'other' && type.kind !== 'complex') return [];
  const shape = bounds?.length ? `(${bounds.map(({ lower, upper }) => `${lower}:${upper}`).join(', ')})` : '';
  const notes = [
    ...(type.kind === 'float' && !type.tooPrecise ? [formatNames[type.format]] : []),
    ...(made === 'implicit' ? [msg('undeclared, so typed by its first letter')] : []),
  ];
  const declared = { text: `${name.text}${shape} ${type.name}`, code: true };
  return [notes.length > 0 ? paragraph(declared, msg('({notes})', { notes })) : paragraph(declared)];
}

function spillNotes(node: Expression, { float }: Root, budget: Budget): Message[] {
  const spills = plan(float, budget).steps.filter(isSpill);
  const within = new Set<Expression>(postorder(node));
  const own = spills.find((spill) => spill.node === node);
  const count = spills.filter((spill) => spill !== own && within.has(spill.node)).length;
  const bits = budget.spill;
  const notes = count > 0 ? [msg('{count} {count|value|values} in it {count|is|are} spilled.', { count })] : [];
  if (own?.reason === 'call') notes.push(msg('It waits in {bits} bits on the CPU stack during a call.', { bits }));
  if (own?.reason === 'overflow') notes.push(msg('It is spilled to the CPU stack, in {bits} bits.', { bits }));
  return notes;
}

function depthOf({ node, need, inMemory }: Labelled, root: Root, budget: Budget): Block[] {
  const depth = msg('FPU depth {need}', { need });
  const detail =
    node.kind === 'operation'
      ? msg('as written, {best} if reordered, of {registers} registers.', {
          best: bestDepth(node),
          registers: budget.registers,
        })
      : inMemory
        ? msg('if loaded. As a memory operand it takes no register.')
        : msg('because arithmetic cannot take it from memory.');
  const notes = spillNotes(node, root, budget);
  if (node.kind === 'call') notes.unshift(msg('Nothing stays on the FPU stack during this call.'));
  if (isApproximate(node)) notes.push(approximateNote);
  return [paragraph({ text: depth, strong: true }, detail), ...(notes.length > 0 ? [paragraph(...notes)] : [])];
}

export function hoverAt({ statements, scopes, parsed }: Program, at: Position, budget: Budget): Hover | undefined {
  const nameOf = ({ name, references }: Variable): Span | undefined =>
    covers(name.span, at) ? name.span : references.find((span) => covers(span, at));
  const variable = scopes.variables.find((each) => each.made !== 'temporary' && nameOf(each));
  const declared = variable ? declarationOf(variable) : [];
  const statement = statements.find(({ span }) => covers(span, at));
  const chosen = statement && innermost(statement, at);
  if (chosen) {
    const { span } = chosen.found.node;
    const code = paragraph({ text: excerpt(parsed, span), code: true });
    const isVariable = chosen.found.node.kind === 'operand' && declared.length > 0;
    return {
      span,
      blocks: [...(isVariable ? declared : [code, ...declared]), ...depthOf(chosen.found, chosen.root, budget)],
    };
  }
  const named = variable && declared.length > 0 && nameOf(variable);
  const assigned = statement?.roots.some(({ target }) => target && covers(target, at));
  const figures =
    statement && !statement.incomplete && (!named || assigned)
      ? [figuresParagraph(figuresOf(statement, budget), budget)]
      : [];
  const span = named || statement?.span;
  return span && declared.length + figures.length > 0 ? { span, blocks: [...declared, ...figures] } : undefined;
}
