import { describe, expect, test } from 'vitest';
import { Random } from '../../server/src/core/random';
import { lineSpan } from '../../server/src/core/source';
import { type Expression, postorder } from '../../server/src/x87/code/expression';
import { label } from '../../server/src/x87/code/need';
import { bestDepth, checkedPlan } from '../../server/src/x87/code/plan';
import { check } from '../../server/src/x87/code/replay';
import type { Step } from '../../server/src/x87/code/steps';
import type { Format } from '../../server/src/x87/format';
import { budgets } from '../pli/programs';

const span = lineSpan('', 0, 0, 0);
const memory = {};
const variable = (name, format: Format = 'double'): Expression => ({
  kind: 'operand',
  span,
  format,
  identity: `${name} ${format}`,
  reads: [memory],
  place: name,
});
const call = (format: Format = 'double', writes = []): Expression => ({
  kind: 'call',
  span,
  format,
  writes,
  callee: 'f',
});
const op = (operator, ...operands: Expression[]): Expression => ({ kind: 'operation', span, operator, operands });
const [a, b, c] = ['a', 'b', 'c'].map((name) => variable(name));
const best = { order: 'best', registers: 8, spill: 80 } as const;

function tree(random: Random, size: number, leaf: () => Expression, operators = ['subtract', 'divide']): Expression {
  if (size === 1) return leaf();
  const operator = random.pick(operators);
  if (['sqrt', 'tan'].includes(operator)) return op(operator, tree(random, size - 1, leaf, operators));
  const left = random.pick([size >> 1, Math.min(2, size - 1), 1 + random.below(size - 1)]);
  return op(operator, tree(random, left, leaf, operators), tree(random, size - left, leaf, operators));
}

/** Tries every choice at every node: which side goes first, and whether it is spilled. */
function fewestSpills(node: Expression, free: number, reorder: boolean): number {
  if (free < 1) return Infinity;
  if (node.kind !== 'operation') return 0;
  const inOrder = (first: Expression, second: Expression) => {
    const [one, other] = [fewestSpills(first, free, reorder), fewestSpills(second, free, reorder)];
    if (first.kind === 'operand' || second.kind === 'operand') return one + other;
    return one + Math.min(fewestSpills(second, free - 1, reorder), free > 1 ? 1 + other : Infinity);
  };
  const [left, right] = node.operands;
  return Math.min(inOrder(left, right), reorder ? inOrder(right, left) : Infinity);
}

test('spills and depths are the least that an exhaustive search finds', () => {
  for (let seed = 0; seed < 150; seed++) {
    let names = 0;
    const root = tree(new Random(seed), 2 + (seed % 23), () => variable(names++));
    for (const budget of budgets.filter(({ registers }) => registers < 6)) {
      expect(checkedPlan(root, budget).spills).toBe(fewestSpills(root, budget.registers, budget.order === 'best'));
    }
    const least = (reorder: boolean) =>
      [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12].find((free) => fewestSpills(root, free, reorder) === 0);
    expect([label(root, 'source').need, bestDepth(root)]).toEqual([least(false), least(true)]);
  }
});

test('every plan passes the symbolic replay, with repeats, calls, builtins and all formats', () => {
  const operators = ['add', 'subtract', 'multiply', 'divide', 'add', 'multiply', 'sqrt', 'tan', 'min', 'power'];
  let plans = 0;
  for (let seed = 0; seed < 200; seed++) {
    const random = new Random(seed);
    const formats = seed % 2 ? (['double'] as const) : (['double', 'extended', 'int64', 'single'] as const);
    const leaf = () =>
      seed % 5 === 0 && random.below(6) === 0
        ? call(random.pick(formats), random.below(2) ? [memory] : [])
        : variable(random.below(1 + (seed % 3)), random.pick(formats));
    const root = tree(random, 2 + random.below(90), leaf, seed % 4 === 1 ? ['subtract'] : operators);
    for (const budget of budgets) {
      const { depth } = checkedPlan(root, { ...budget, spill: seed % 7 ? 80 : 64 });
      plans += Number(depth <= budget.registers);
    }
  }
  expect(plans).toBe(200 * budgets.length);
});

describe('best order', () => {
  const count = (steps: readonly Step[], operator: string) =>
    steps.filter((step) => step.op === 'arithmetic' && step.operator === operator).length;

  test('computes a repeated subexpression once, whichever way round a sum is written', () => {
    const root = op('divide', op('multiply', op('add', a, b), c), op('subtract', op('add', b, a), c));
    expect(count(checkedPlan(root, best).steps, 'add')).toBe(1);
    expect(count(checkedPlan(root, { ...best, order: 'source' }).steps, 'add')).toBe(2);
  });

  test('does not share across a call that may change an operand', () => {
    const across = (writes) => op('divide', op('multiply', op('add', a, b), call('double', writes)), op('add', a, b));
    expect(count(checkedPlan(across([]), best).steps, 'add')).toBe(1);
    expect(count(checkedPlan(across([memory]), best).steps, 'add')).toBe(2);
  });

  test('needs one register for a tree whose halves are always the same', () => {
    let root = op('add', a, b);
    for (let level = 0; level < 10; level++) root = op('multiply', root, root);
    expect(bestDepth(root)).toBe(1);
    expect(checkedPlan(root, { ...best, registers: 2 })).toMatchObject({ spills: 0, steps: { length: 12 } });
  });

  test('with no register to spare, recomputes a cheap value and spills a costly one', () => {
    const around = (shared: Expression) =>
      op('divide', op('subtract', shared, op('divide', op('subtract', a, c), op('subtract', b, c))), shared);
    const costly = Array.from({ length: 30 }).reduce<Expression>((product) => op('multiply', product, b), a);
    const tight = { ...best, registers: 2 };
    const wrap = (shared: Expression) =>
      op('subtract', op('divide', shared, c), op('add', around(shared), op('sqrt', shared)));
    expect(checkedPlan(around(op('multiply', a, b)), tight).spills).toBe(0);
    expect(count(checkedPlan(wrap(costly), tight).steps, 'multiply')).toBe(30);
  });
});

describe('the replay rejects', () => {
  const root = op('subtract', op('divide', a, call()), op('subtract', op('divide', b, call()), op('divide', a, c)));
  const { steps } = checkedPlan(root, { ...best, order: 'source' });

  test('code with any one step left out', () => {
    for (const gone of steps)
      expect(() =>
        check(
          root,
          steps.filter((step) => step !== gone),
          8,
        ),
      ).toThrow();
  });

  test('a reversed operation', () => {
    for (const turned of steps.filter((step) => step.op === 'arithmetic')) {
      const wrong = steps.map((step) => (step === turned ? { ...turned, reversed: !turned.reversed } : step));
      expect(() => check(root, wrong, 8)).toThrow('another expression');
    }
  });

  test('calls in another order, and too many registers', () => {
    const calls = postorder(root).filter((node) => node.kind === 'call');
    const swapped = steps.map((step) =>
      step.op === 'call' ? { ...step, call: calls[1 - calls.indexOf(step.call)] } : step,
    );
    expect(() => check(root, swapped, 8)).toThrow('reordered');
    expect(() => check(root, steps, 1)).toThrow('more registers');
  });
});
