import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Random } from '../../server/src/core/random';
import { decodeSource } from '../../server/src/core/source';
import { pli } from '../../server/src/pli/language';
import { lower } from '../../server/src/pli/program/lower';
import { parse } from '../../server/src/pli/syntax/parse';
import { assembly, nestedQuotients } from '../pli/programs';
import { analyze, contextOf } from '../support/language';

const range = (length: number, from = 0) => Array.from({ length }, (_, at) => at + from);
const operatorAt = (at: number) => '+*-/'[at % 4];
const leaf = (at: number) => `a(${at})`;

const balanced = (height: number, first = 0, term = leaf): string =>
  height === 0
    ? term(first)
    : `(${balanced(height - 1, first, term)} ${operatorAt(height)} ${balanced(height - 1, first + 2 ** (height - 1), term)})`;
const quotient = (at: number) => `(a(${2 * at}) / a(${2 * at + 1}))`;
const leftChain = (terms: number, term = quotient) =>
  range(terms)
    .map((at) => term(at))
    .join(' + ');
const rightChain = (terms: number, term = quotient) =>
  range(terms - 1)
    .map((at) => `${term(at)} ${operatorAt(at)} (`)
    .join('') +
  term(terms - 1) +
  ')'.repeat(terms - 1);
const horner = (degree: number) =>
  range(degree, 1)
    .map((at) => `a(${at}) + a(0) * (`)
    .join('') +
  leaf(degree + 1) +
  ')'.repeat(degree);

function randomTree(random: Random, size: number, calls: boolean): string {
  if (size === 1) return calls && random.below(5) === 0 ? `g(${leaf(random.below(12))})` : leaf(random.below(12));
  const left = 1 + random.below(size - 1);
  const [x, y] = [left, size - left].map((part) => randomTree(random, part, calls));
  return `(${x} ${random.pick([...'+-*/'])} ${y})`;
}

const randomTrees = (calls: boolean) => range(100).map((seed) => randomTree(new Random(seed), 4 + (seed % 60), calls));

const families: Record<string, string[]> = {
  'balanced trees, 2 to 2,048 leaves': range(11, 1).map((height) => balanced(height)),
  'balanced trees over 3 to 16 variables': [3, 5, 8, 16].flatMap((count) =>
    range(9, 3).map((height) => balanced(height, 0, (at) => leaf(at % count))),
  ),
  'balanced trees over 6 variables at random': range(8, 3).map((height) => {
    const random = new Random(height);
    return balanced(height, 0, () => leaf(random.below(6)));
  }),
  'left-leaning chains': range(15, 2).map((terms) => leftChain(terms)),
  'right-leaning chains': [
    nestedQuotients.replace(/x(\d)/g, 'a($1)'),
    ...range(15, 2).map((terms) => rightChain(terms)),
  ],
  'Horner polynomials': range(16, 1).map(horner),
  'repeated subexpressions': range(8, 2).map((terms) => rightChain(2 * terms, (at) => quotient(at % terms))),
  calls: [
    ...range(8, 2).map((terms) => leftChain(terms, (at) => `${quotient(at)} * g(a(${at}))`)),
    ...range(5, 1).map((height) => balanced(height, 0, (at) => `g(a(${at}))`)),
  ],
  'random trees': randomTrees(false),
  'random trees with calls': randomTrees(true),
};

const procedure = (expression: string, name = 'f') => `${name}: proc (a) returns (float bin(53));
  dcl a(0:99999) float bin(53), g entry (float bin(53)) returns (float bin(53));
  return (${expression});
end;\n`;

/** For each function, its x87 instructions and its 80-bit stores, which only a spill makes here. */
function counts(text: string) {
  return text
    .split(/^(?:pli_)?f\d+:/m)
    .slice(1)
    .map((code) => ({
      instructions: code.match(/^\s+f\w+/gm)?.length ?? 0,
      spills: code.match(/^\s+(?:fstpt|fstp tbyte)/gm)?.length ?? 0,
    }));
}

async function againstGcc() {
  console.log(
    '| Expressions | Count | Spills | gcc | x87 instructions | gcc | Spill more than gcc |\n|---|--:|--:|--:|--:|--:|--:|',
  );
  const totals = [0, 0, 0, 0, 0, 0];
  for (const [name, expressions] of Object.entries(families)) {
    const inC = (text: string) => text.replace(/a\((\d+)\)/g, 'a[$1]').replaceAll('g(', 'g(&');
    const c = `double g(double *);\n${expressions.map((text, n) => `double f${n}(double *a) { return ${inC(text)}; }`).join('\n')}`;
    const flags = ['-O2', '-mfpmath=387', '-fexcess-precision=standard', '-S', '-x', 'c', '-o', '-', '-'];
    const theirs = counts(execFileSync('gcc', flags, { input: c, encoding: 'utf8', maxBuffer: 2 ** 28 }));
    const text = expressions.map((expression, n) => procedure(expression, `f${n}`)).join('');
    const ours = counts(await assembly(text, { order: 'best', registers: 8 }));
    const sums = ['spills', 'instructions'].flatMap((key) =>
      [ours, theirs].map((all) => all.reduce((sum, each) => sum + each[key], 0)),
    );
    const row = [expressions.length, ...sums, ours.filter(({ spills }, n) => spills > theirs[n].spills).length];
    for (const [at, figure] of row.entries()) totals[at] += figure;
    console.log(`| ${name} | ${row.join(' | ')} |`);
  }
  console.log(`| All | ${totals.join(' | ')} |\n`);
}

/** CPU time also counts the threads that collect garbage and compile. */
async function milliseconds(work: () => Promise<unknown>) {
  const [started, used] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(used);
  return `${Math.round(performance.now() - started)} (${Math.round((user + system) / 1000)})`;
}

async function longExpressions() {
  console.log('| 10,000 terms, ms (CPU ms) | Compile, source order | Best order | Analyse |\n|---|--:|--:|--:|');
  const shapes = {
    sum: leftChain(10_000, leaf),
    'right-leaning chain': rightChain(10_000, leaf),
    'right-leaning chain of 5,000 quotients': rightChain(5000),
    'random tree': randomTree(new Random(1), 10_000, false),
    'random tree with calls': randomTree(new Random(2), 10_000, true),
  };
  for (const [name, expression] of Object.entries(shapes)) {
    const text = procedure(expression);
    const times = [
      await milliseconds(() => assembly(text)),
      await milliseconds(() => assembly(text, { order: 'best' })),
      await milliseconds(async () => (await analyze(pli, text)).statements()),
    ];
    console.log(`| ${name} | ${times.join(' | ')} |`);
  }
}

async function corpusShare(folder: string) {
  const tally = {
    files: 0,
    errors: 0,
    warnings: 0,
    overflows: 0,
    analysed: 0,
    withoutDepth: 0,
    unreadable: 0,
    deepest: 0,
    compiled: 0,
  };
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.pli'))) {
    const source = decodeSource(`file:///${name}`, readFileSync(path.join(folder, name)));
    const { diagnostics, statements } = await pli.analyze(source, contextOf());
    const program = lower(await parse(source, contextOf()));
    const count = (test: (diagnostic) => boolean) => diagnostics.filter(test).length;
    tally.files++;
    tally.errors += count(({ severity }) => severity === 'error');
    tally.warnings += count(({ severity }) => severity === 'warning');
    tally.overflows += count(({ code }) => code === 'fpu-stack-overflow');
    tally.unreadable += count(({ message }) => /cannot be read|unfinished/.test(message.template));
    tally.analysed += statements().length;
    tally.withoutDepth += program.statements.filter(({ incomplete }) => incomplete).length;
    tally.deepest = Math.max(tally.deepest, ...statements().map(({ depth }) => depth));
    tally.compiled += Number(!!(await pli.compile(source, {}, contextOf())).output);
  }
  const share = (100 * tally.analysed) / (tally.analysed + tally.withoutDepth + tally.unreadable);
  console.log(
    `\ncorpus: ${JSON.stringify(tally)}; ${share.toFixed(1)}% of float or unreadable statements have a depth`,
  );
}

export async function bench({ corpus }) {
  await longExpressions();
  console.log();
  await againstGcc();
  if (corpus) await corpusShare(path.join(corpus, 'pli'));
}
