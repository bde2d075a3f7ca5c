import { c6000 } from '../../../server/src/c6000/language';
import { words } from '../../../server/src/core/message';
import { applyEdits } from '../../../server/src/core/source';
import type { Block } from '../../../server/src/core/view';
import { annotate, contextOf, cursor, sourceOf } from '../../support/language';

export const analysisOf = (text: string, cpu = 'c674x') =>
  c6000.analyze(sourceOf(text), contextOf({ cpu: cpu as never }));

export const carets = async (text: string, cpu?: string) =>
  `\n${annotate(text, (await analysisOf(text, cpu)).diagnostics)}\n`;

/** Each diagnostic as `line severity code`, lines from 1. */
export async function found(text: string, cpu?: string) {
  const { diagnostics } = await analysisOf(text, cpu);
  return diagnostics.map(({ span, severity, code }) => `${span.line + 1} ${severity} ${code}`).sort();
}

/** The text after each fix of the first diagnostic. */
export async function fixed(text: string, cpu?: string) {
  const [{ fixes = [] }] = (await analysisOf(text, cpu)).diagnostics;
  return fixes.map(({ edits }) => applyEdits(sourceOf(text), edits));
}

function textOf(block: Block): string {
  const parts = block.kind === 'paragraph' ? block.parts : block.kind === 'list' ? block.items : [];
  return parts.map((part) => words(typeof part === 'object' && 'text' in part ? part.text : part)).join(' ');
}

export async function hoverText(marked: string, cpu?: string) {
  const { text, at } = cursor(marked);
  return (await analysisOf(text, cpu)).hover(at)?.blocks.map(textOf).join('\n');
}

/** `|` ends a line, so that a test's few instructions fit on one. `||` starts a parallel one. */
export const lines = (text: string) => ` ${text}`.replaceAll(' || ', '\n|| ').replaceAll(' | ', '\n ');
