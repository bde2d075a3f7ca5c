import type { Analysis } from '../../core/analysis';
import type { Context } from '../../core/language';
import type { Source } from '../../core/source';
import type { Program } from '../syntax/program';
import { calleeSavedWarnings } from './callee-saved';
import { earlyReads } from './early-read';
import { checkProcedure } from './linear';
import { scheduleOf } from './schedule';

export function analyzeChecks(program: Program, source: Source, { options }: Context): Analysis {
  const schedule = scheduleOf(program, options.cpu);
  return {
    diagnostics: [
      ...schedule.diagnostics,
      ...earlyReads(schedule.flow, source),
      ...calleeSavedWarnings(schedule.flow, program.globals),
      ...program.procedures.flatMap((procedure) => checkProcedure(procedure, options)),
    ],
  };
}
