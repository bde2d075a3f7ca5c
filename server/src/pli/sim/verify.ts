import type { Diagnostic } from '../../core/diagnostic';
import { type Context, type Outcome, UsageError, type VerifyRequest } from '../../core/language';
import { msg } from '../../core/message';
import { Random } from '../../core/random';
import type { Source } from '../../core/source';
import { paragraph } from '../../core/view';
import { evaluate } from '../../x87/code/evaluate';
import type { Call, Operand } from '../../x87/code/expression';
import { checkedPlan } from '../../x87/code/plan';
import { numbers, replay } from '../../x87/code/replay';
import { isApproximate } from '../../x87/code/routines';
import type { Budget } from '../../x87/code/schedule';
import { divide, type Extended, floatText, fromInteger, fromNumber, identical } from '../../x87/extended';
import { type Format, heldAs, isInteger } from '../../x87/format';
import { diagnose } from '../../x87/rules';
import { obstaclesOf } from '../checks';
import { excerpt } from '../excerpt';
import type { Root } from '../program/code';
import { lower } from '../program/lower';
import { type Parsed, parse } from '../syntax/parse';
import { approximateNote } from '../views/summary';

type Leaf = Operand | Call;

const runsPerExpression = 200;
/** FPU steps for a whole file. A large file gets fewer runs of each expression, and never none. */
const stepsPerFile = 400_000;
const awkward = [0, -0, Infinity, -Infinity, Number.NaN, 5e-324, 1e-40, Number.MAX_VALUE].map(fromNumber);

/** Every fourth run mixes in zeros, infinities, NaN and subnormals. */
function randomValue(format: Format, random: Random, run: number): Extended {
  if (isInteger(format)) return fromInteger(BigInt(random.below(41) - 20));
  if (run % 4 === 3 && random.below(4) === 0) return heldAs(random.pick(awkward), format);
  const whole = (): Extended => fromInteger(BigInt(random.word()) + 1n);
  const size = divide(whole(), whole());
  return heldAs({ ...size, negative: run % 2 === 1 && random.below(2) === 0 }, format);
}

const shown = (value: Extended, format: Format): string => floatText(value, isInteger(format) ? 'extended' : format);

/** Compares the expression's meaning with a replay of its code, until they differ. */
function compare(root: Root, most: number, parsed: Parsed, budget: Budget): { runs: number; mismatch?: Diagnostic } {
  const { float, format } = root;
  const { steps } = checkedPlan(float, budget);
  const random = new Random(steps.length);
  const runs = Math.max(1, Math.min(runsPerExpression, Math.floor(most / steps.length)));
  for (let run = 0; run < runs; run++) {
    const inputs = new Map<string | Leaf, { leaf: Leaf; value: Extended }>();
    const read = (leaf: Leaf): Extended => {
      const key = leaf.kind === 'operand' ? leaf.identity : leaf;
      const input = inputs.get(key) ?? { leaf, value: randomValue(leaf.format, random, run) };
      inputs.set(key, input);
      return input.value;
    };
    const expected = heldAs(evaluate(float, read), format);
    const found = heldAs(replay(steps, budget.registers, numbers(read)), format);
    if (identical(expected, found)) continue;
    const given = [...inputs.values()].map(
      ({ leaf, value }) => `${excerpt(parsed, leaf.span, 20)} = ${shown(value, leaf.format)}`,
    );
    const message = msg('With {bits}-bit spills the code gives {found}, and the source {expected}, for {given}.', {
      bits: budget.spill,
      found: shown(found, format),
      expected: shown(expected, format),
      given: given.length > 12 ? [...given.slice(0, 12), '…'] : given,
    });
    return { runs: run + 1, mismatch: diagnose('verify-mismatch', float.span, message) };
  }
  return { runs };
}

export async function verify(source: Source, { against, call }: VerifyRequest, context: Context): Promise<Outcome> {
  if (against)
    throw new UsageError(msg('PL/I is verified only against its generated code. Use check for your own x87.'));
  if (call !== undefined) throw new UsageError(msg('PL/I is verified expression by expression, and takes no call.'));
  const program = lower(await parse(source, context));
  const roots = program.statements.flatMap((statement) => statement.roots);
  const obstacles = obstaclesOf(program);
  if (obstacles.length > 0) return { ok: false, diagnostics: obstacles, json: { runs: 0 }, summary: [] };

  const diagnostics: Diagnostic[] = [];
  let runs = 0;
  for (const root of roots) {
    const compared = compare(root, stepsPerFile / roots.length, program.parsed, context.options);
    runs += compared.runs;
    if (compared.mismatch) diagnostics.push(compared.mismatch);
    await context.host.pause(context.signal);
  }
  const ok = diagnostics.length === 0;
  const count = roots.length;
  const verdict = ok
    ? msg('The code of {count} float {count|expression|expressions} equals the source to the bit in {runs} runs.', {
        count,
        runs,
      })
    : msg('The code differs from the source in {failed} float {failed|expression|expressions} of {count}.', {
        failed: diagnostics.length,
        count,
      });
  const approximate = roots.some(({ float }) => isApproximate(float));
  const summary = [
    paragraph({ text: verdict, tone: ok ? 'good' : 'error' }, ...(approximate ? [approximateNote] : [])),
  ];
  return { ok, diagnostics, json: { runs, expressions: count, approximate }, summary };
}
