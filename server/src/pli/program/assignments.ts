import { msg } from '../../core/message';
import { through } from '../syntax/cursor';
import type { Form, Reference } from '../syntax/tree';
import type { Builder } from './builder';
import { constant, type Integer, isPlain, type Location, operation } from './code';
import { Operators } from './operators';
import type { Bounds } from './scopes';
import { integerType, precisionIn } from './types';
import { loadOf } from './values';

/** Subscripts that need the FPU or a call are computed first, so that storing a result needs neither. */
export function targetOf(builder: Builder, reference: Reference): Location | undefined {
  const { expressions, convert } = builder;
  const variable = expressions.resolve(reference);
  const location = variable && expressions.location(variable, reference);
  if (!location) {
    if (!variable) for (const argument of reference.list ?? []) expressions.mention(argument);
    convert.refuse(reference.span, msg('Assignment to {name} is not compiled.', { name: reference.names[0].text }));
    return undefined;
  }
  const subscripts = location.subscripts.map((integer) =>
    isPlain(integer) ? integer : convert.integer(builder.kept({ type: 'integer', integer, span: reference.span })),
  );
  return { ...location, subscripts };
}

/** Wraps `body` in a loop for each of the bounds. */
function sweeping(builder: Builder, bounds: readonly Bounds[], body: () => void): void {
  const loops = bounds.map(({ lower, upper }) => {
    const target = builder.temporary(integerType);
    const index: Integer = { kind: 'load', location: target };
    const top = {};
    builder.emit({ op: 'assign', target, value: { type: integerType, integer: constant(lower) } });
    builder.emit({ op: 'label', label: top });
    return { target, index, top, upper };
  });
  builder.expressions.sweep = loops.length > 0 ? { bounds, subscripts: loops.map(({ index }) => index) } : undefined;
  body();
  builder.expressions.sweep = undefined;
  for (const { target, index, top, upper } of loops.reverse()) {
    builder.emit({ op: 'assign', target, value: { type: integerType, integer: operation('+', index, constant(1)) } });
    builder.emit({ op: 'jump', label: top, unless: operation('>', index, constant(upper)) });
  }
}

/** Plain, multiple and compound assignment, to elements or to whole arrays. */
export function lowerAssignment(builder: Builder, assignment: Form & { kind: 'assign' }): void {
  const { expressions, convert } = builder;
  const { targets: references, operator, value: expression } = assignment;
  const [{ names, list }] = references;
  const bounds = builder.scopes.find(names, builder.block)?.bounds ?? [];
  const swept = bounds.filter((_, index) => !list || list[index]?.kind === 'asterisk');
  sweeping(builder, swept, () => {
    const targets = references.map((reference) => targetOf(builder, reference));
    const wanted = targets.map((target) => target && precisionIn(target.type)).find((precision) => precision);
    let value = expressions.value(expression, wanted);
    if (!targets[0]) convert.drop(value);
    else if (targets.length > 1) value = builder.kept(value);
    for (const [index, target] of targets.entries()) {
      if (!target) continue;
      const written = references[index].span;
      const store = (): void => {
        const span = through(written, expression.span);
        const operators = new Operators(convert, wanted);
        const result = operator ? operators.infix(operator, span, loadOf(target, written), value) : value;
        builder.assign(target, result, written);
      };
      if (targets.length > 1 && (index > 0 || value.type !== 'constant')) builder.quietly(store);
      else store();
    }
  });
}
