import type { Analysis } from '../../server/src/core/analysis';
import { type Language, UsageError } from '../../server/src/core/language';
import { Random } from '../../server/src/core/random';
import { comparePositions, type Source } from '../../server/src/core/source';
import { folds, outline } from '../../server/src/service/navigation';
import { examplesOf, fileOf, surroundings } from '../support/examples';
import { programs } from '../support/programs';
import { mutate } from './mutate';

/** The input of a seed: one of the language's examples, mutated. */
export function fuzzInput(language: Language, seed: number) {
  const random = new Random(seed * 7919);
  const examples = [
    ...examplesOf(language),
    ...programs.filter(({ id }) => id === language.id).map(({ text }) => ({ uri: 'file:///main', text: text() })),
  ];
  const { uri, text } = random.pick(examples);
  return { uri, text: mutate(text, random.pick(examples).text, random), random };
}

/** Throws at a span outside its text, or at a message with a hole in it, anywhere in a result. */
function inspect(value, source: Source, path: string): void {
  if (typeof value !== 'object' || value === null) return;
  if ('column' in value && 'line' in value) {
    const end = { line: value.endLine ?? value.line, column: value.endColumn ?? value.column };
    const inside = ({ line, column }) =>
      Number.isInteger(column) && column >= 0 && column <= source.lines[line]?.length;
    const here = (value.uri ?? source.uri) === source.uri;
    if (here && !(inside(value) && inside(end) && comparePositions(value, end) <= 0)) {
      throw new Error(`Bad range in ${path} (${value.line}:${value.column}-${end.line}:${end.column})`);
    }
  }
  if (typeof value.template === 'string') {
    for (const [, name] of value.template.matchAll(/\{(\w+)\}/g)) {
      const argument = value.args?.[name];
      if (argument === undefined || Number.isNaN(argument)) throw new Error(`No ${name} in "${value.template}"`);
    }
  }
  if (Array.isArray(value)) for (const item of value) inspect(item, source, path);
  else for (const key in value) inspect(value[key], source, `${path}.${key}`);
}

function askEverything(analysis: Analysis, source: Source, random: Random): void {
  const somewhere = () => {
    const line = random.below(source.lines.length);
    return { line, column: random.below(source.lines[line].length + 1) };
  };
  for (const name of ['loops', 'statements', 'lenses', 'hints', 'panels', 'symbols', 'folds', 'sides', 'format']) {
    inspect(analysis[name]?.(), source, name);
  }
  inspect([outline(analysis, source.uri).map(({ extent }) => extent), folds(analysis, source.uri)], source, 'outline');
  for (let probes = 0; probes < 4; probes++) {
    const [start, end] = [somewhere(), somewhere()].sort(comparePositions);
    const selection = { uri: source.uri, ...start, endLine: end.line, endColumn: end.column };
    for (const name of ['hover', 'completions', 'signatureHelp']) inspect(analysis[name]?.(start), source, name);
    for (const name of ['fixes', 'selectionCycles']) inspect(analysis[name]?.(selection), source, name);
  }
  for (const { span } of analysis.lenses?.() ?? []) inspect(analysis.hover?.(span), source, 'hover');
}

/** How far an input is taken: the first wave; every function of it; or also the slow waves, panels and compile. */
const depthOf = (seed: number) => (seed % 50 === 0 ? 'all' : seed % 5 === 0 ? 'features' : 'parse');

/** Throws whatever goes wrong with one input. */
export async function fuzz(language: Language, seed: number): Promise<void> {
  const depth = depthOf(seed);
  const { uri, text, random } = fuzzInput(language, seed);
  const file = fileOf(language, uri, text);
  const { source } = file;
  language.recognises(source);
  const first = await file.analyze(surroundings);
  inspect(file.present(first.diagnostics), source, 'diagnostics');
  if (depth === 'parse') return;
  askEverything(first, source, random);
  if (depth === 'features') return;

  const last = await file.refine(first, surroundings);
  inspect(last.diagnostics, source, 'diagnostics');
  if (last !== first) askEverything(last, source, random);
  for (const { view, onDemand } of last.panels?.() ?? []) {
    if (!onDemand) inspect(await view({}, surroundings.signal), source, 'panel');
  }
  try {
    inspect((await file.compile({}, surroundings)).diagnostics, source, 'compile');
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
}
