import { words } from '../../../server/src/core/message';
import type { Options } from '../../../server/src/core/options';
import { origin } from '../../../server/src/core/source';
import { x87 } from '../../../server/src/x87/language';
import { analyze } from '../../support/language';

/** Statements with ` / ` between them, each on a line of its own. */
export const lines = (text: string): string => text.replaceAll(' / ', '\n');

export const analysisOf = (text: string, options: Partial<Options> = {}, files = {}) =>
  analyze(x87, lines(text), options, files);

/** Each diagnostic as `line severity code`, in the order of the file. */
export async function findings(text: string, options: Partial<Options> = {}, files = {}): Promise<string[]> {
  const { diagnostics } = await analysisOf(text, options, files);
  return diagnostics
    .map(({ span, severity, code }) => ({
      line: origin(span).line + 1,
      rest: `${severity} ${code.replace('fpu-stack-', '')}`,
    }))
    .sort((a, b) => a.line - b.line)
    .map(({ line, rest }) => `${line} ${rest}`);
}

export async function messages(text: string): Promise<string[]> {
  return (await analysisOf(text)).diagnostics.map(({ message }) => words(message));
}

export async function hints(text: string, options: Partial<Options> = {}, files = {}): Promise<string[]> {
  return (await analysisOf(text, options, files)).hints().map((hint) => words(hint.text));
}

/** The hint on the last instruction that has one. */
export const lastHint = async (text: string, options: Partial<Options> = {}, files = {}) =>
  (await hints(text, options, files)).at(-1);
