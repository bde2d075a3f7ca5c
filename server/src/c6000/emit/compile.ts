import { type Diagnostic, hasErrors } from '../../core/diagnostic';
import type { Compiled, CompileRequest, Context } from '../../core/language';
import { Refused } from '../../core/refusal';
import type { Source } from '../../core/source';
import { parse } from '../syntax/parse';
import type { Program } from '../syntax/program';
import { fileLines, type Syntax } from './file';
import { Labels } from './labels';
import { type CompiledProcedure, compileProcedure } from './procedure';

export const syntaxes: readonly Syntax[] = ['ti', 'gnu'];

export interface Compilation {
  readonly diagnostics: readonly Diagnostic[];
  readonly procedures: readonly CompiledProcedure[];
  /** Absent where there are errors. */
  readonly text?: string;
}

/** One procedure that cannot be compiled does not hide the faults of the next. */
async function attempt<T>(diagnostics: Diagnostic[], work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    diagnostics.push(error.diagnostic);
    return undefined;
  }
}

export async function compileProgram(
  program: Program,
  source: Source,
  request: CompileRequest,
  context: Context,
): Promise<Compilation> {
  const diagnostics = [...program.diagnostics];
  const procedures: CompiledProcedure[] = [];
  if (hasErrors(diagnostics)) return { diagnostics, procedures };
  const labels = new Labels(program);
  for (const procedure of program.procedures) {
    const compiled = await attempt(diagnostics, () => compileProcedure(procedure, source, labels, context));
    if (compiled) procedures.push(compiled);
  }
  if (hasErrors(diagnostics)) return { diagnostics, procedures };

  const { cpu } = context.options;
  const bodies = new Map(procedures.map(({ procedure, lines }) => [procedure, lines]));
  const syntax = request.syntax === 'gnu' ? 'gnu' : 'ti';
  const lines = await attempt(diagnostics, () => fileLines(source, program, bodies, labels, cpu, syntax));
  return { diagnostics, procedures, text: lines && `${[`; slotwise: cpu=${cpu}`, ...lines].join('\n').trimEnd()}\n` };
}

export async function compile(source: Source, request: CompileRequest, context: Context): Promise<Compiled> {
  const { diagnostics, text } = await compileProgram(await parse(source, context), source, request, context);
  const suffix = request.syntax === 'gnu' ? '.s' : '.asm';
  return { diagnostics, output: text === undefined ? undefined : { content: text, suffix } };
}
