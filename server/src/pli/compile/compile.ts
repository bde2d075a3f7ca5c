import { type Compiled, type CompileRequest, type Context, UsageError } from '../../core/language';
import { msg } from '../../core/message';
import type { Source } from '../../core/source';
import type { Step } from '../../x87/code/steps';
import { diagnose } from '../../x87/rules';
import { obstaclesOf } from '../checks';
import { excerpt } from '../excerpt';
import { pliLimits } from '../limits';
import type { Procedure, Program } from '../program/code';
import { lower } from '../program/lower';
import { parse } from '../syntax/parse';
import { dialects } from './dialects';
import type { Line, Target } from './emitter';
import { Module } from './module';
import { bodyOf } from './procedure';
import { Storage, sizeOf } from './storage';

function stepComment({ parsed }: Program, step: Step): string {
  const point = step.point ? `${step.point}: ` : '';
  const verb = step.op === 'spill' ? 'spill ' : step.reloads ? 'reload, for ' : '';
  return `${point}${step.op === 'load' && step.reloads ? 'reload ' : verb}${excerpt(parsed, step.node.span, 40)}`;
}

export async function compile(source: Source, request: CompileRequest, context: Context): Promise<Compiled> {
  if (request.unroll !== undefined) throw new UsageError(msg('PL/I loops are not unrolled.'));
  const program = lower(await parse(source, context));
  const obstacles = obstaclesOf(program);
  if (obstacles.length > 0) return { diagnostics: obstacles };

  const storage = new Storage(program);
  const target: Target = { storage, budget: context.options, describe: (step) => stepComment(program, step) };
  const bodies = new Map<Procedure, Line[]>();
  for (const procedure of program.procedures.values()) {
    bodies.set(procedure, bodyOf(procedure, program, target));
    if (bodies.size % 100 === 0) await context.host.pause(context.signal);
  }

  const limit = pliLimits.storageBytes;
  const staticBytes = [...storage.statics].reduce((sum, variable) => sum + sizeOf(variable), 0);
  const oversized = [...program.procedures.keys()].find((block) => storage.frameOf(block).size + staticBytes > limit);
  if (oversized) {
    const problem = msg('The variables take more than {limit} bytes.', { limit });
    return { diagnostics: [diagnose('limit-exceeded', oversized.heading, problem)] };
  }

  const { order, registers, spill } = context.options;
  const dialect = dialects[request.syntax ?? 'gnu'];
  const title = `x86-64 System V, from Slotwise with order=${order} registers=${registers} spill=${spill}`;
  return {
    diagnostics: [],
    output: { content: new Module(program, storage, dialect).text(title, bodies), suffix: dialect.suffix },
  };
}
