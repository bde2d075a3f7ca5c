import type { Span } from '../core/source';
import { label } from '../x87/code/need';
import { bestDepth, plan } from '../x87/code/plan';
import type { Budget } from '../x87/code/schedule';
import type { Step } from '../x87/code/steps';
import type { FloatStatement, Program, Root } from './program/code';
import { type Block, procedureOf } from './syntax/tree';

export interface Figures {
  /** What source order needs, with memory operands and no limit. */
  readonly depth: number;
  readonly bestDepth: number;
  /** In the order and the registers chosen: for want of registers, and around calls. */
  readonly spills: number;
}

export const isSpill = (step: Step): step is Step & { op: 'spill' } => step.op === 'spill';

export function combined(all: readonly Figures[]): Figures {
  return all.reduce(
    (sum, each) => ({
      depth: Math.max(sum.depth, each.depth),
      bestDepth: Math.max(sum.bestDepth, each.bestDepth),
      spills: sum.spills + each.spills,
    }),
    { depth: 0, bestDepth: 0, spills: 0 },
  );
}

export function rootFigures({ float }: Root, budget: Budget): Figures {
  const { need, hasCall } = label(float, 'source');
  const fits = need <= budget.registers && !hasCall;
  return { depth: need, bestDepth: bestDepth(float), spills: fits ? 0 : plan(float, budget).spills };
}

export const figuresOf = ({ roots }: FloatStatement, budget: Budget): Figures =>
  combined(roots.map((root) => rootFigures(root, budget)));

/** A procedure with the statements that are its own, and not those of a procedure inside it. */
export interface Group {
  /** Such as `outer/inner`. Empty for statements outside any procedure. */
  readonly path: string;
  readonly block: Block;
  readonly heading: Span;
  readonly statements: readonly FloatStatement[];
}

function pathOf({ parent, names }: Block): string {
  return [parent ? pathOf(parent) : '', names[0]?.text].filter(Boolean).join('/');
}

/** An incomplete statement has no figures, as they would stand for only part of it. */
export function groupsOf({ procedures, statements }: Program): Group[] {
  const groups = new Map<Block, FloatStatement[]>([...procedures.keys()].map((block) => [block, []]));
  for (const statement of statements) {
    const block = procedureOf(statement.block);
    if (!statement.incomplete && !groups.get(block)?.push(statement)) groups.set(block, [statement]);
  }
  return Array.from(groups, ([block, own]) => ({
    path: pathOf(block),
    block,
    heading: block.parent ? block.heading : own[0].span,
    statements: own,
  }));
}
