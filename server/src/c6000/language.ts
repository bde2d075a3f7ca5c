import type { Language } from '../core/language';
import { analyzeChecks } from './check/analysis';
import { checkRules } from './check/rules';
import { analyzeText } from './editor/analysis';
import { analyzeProcedures } from './emit/analysis';
import { compile, syntaxes } from './emit/compile';
import { emitRules } from './emit/rules';
import { emitTasks, verify } from './emit/verify';
import { analyzeParts, type Part } from './parts';
import { syntaxRules } from './rules';
import { analyzeLoops } from './schedule/analysis';
import { scheduleRules } from './schedule/rules';
import { scheduleTasks } from './schedule/tasks';
import { analyzeRuns } from './sim/analysis';
import { simulatorRules } from './sim/rules';
import { run } from './sim/run';
import { runTask } from './sim/runner';
import { fileOptions, recognises } from './syntax/dialect';
import { parse } from './syntax/parse';

/** Their hovers are joined in this order. */
const parts: readonly Part[] = [analyzeText, analyzeChecks, analyzeLoops, analyzeRuns, analyzeProcedures];

export const c6000: Language = {
  id: 'c6000',
  name: 'C6000 assembly',
  suffixes: ['.sa', '.s62', '.s64', '.s64p', '.s67', '.s674', '.c6x'],
  comments: [[';'], ['*']],
  rules: {
    ...syntaxRules,
    ...scheduleRules,
    ...checkRules,
    ...emitRules,
    ...simulatorRules,
  },
  syntaxes,
  compile,
  verify,
  run,
  tasks: [...scheduleTasks, runTask, ...emitTasks],
  recognises,
  fileOptions,
  analyze: async (source, context) => analyzeParts(parts, await parse(source, context), source, context),
};
