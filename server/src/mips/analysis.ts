import type { Analysis, Lens } from '../core/analysis';
import type { Context } from '../core/language';
import { msg } from '../core/message';
import type { Source } from '../core/source';
import { aliasDiagnostics, check } from './checks';
import type { Setting } from './pipeline/body';
import { pipelinedParts } from './pipeline/expand';
import { stagesOf } from './pipeline/kernel';
import { findLoops, type Loop } from './pipeline/loops';
import { type Best, planOf, settingOf } from './pipeline/plan';
import { parse } from './syntax/parse';
import { endsProgram, type Instruction, type Program } from './syntax/program';
import { type Stall, steadyPass, straightCycles, takenPenalty } from './timing';
import { completionsAt, selectionCycles, signatureAt, symbolsOf } from './views/editing';
import { hoverOf } from './views/hover';
import { figuresOf, lensTitle, type Study } from './views/loop';
import { loopPanel } from './views/panel';
import { stallHints, stallsOf } from './views/stalls';

/** What the code that `compile` writes takes for some trips. */
function totalCycles(
  loop: Loop,
  { scheduled, kernel, cycles }: Best,
  serial: number,
  trips: number,
  setting: Setting,
): number {
  const { model } = setting;
  if (cycles >= serial) return serial * trips - takenPenalty(model);
  const parts = pipelinedParts(loop, scheduled, kernel, (kind) => kind, setting);
  const stages = stagesOf(kernel);
  const timed = (code: readonly Instruction[]): number => straightCycles(code, model.latency);
  const codeOf = (kind: string): Instruction[] =>
    parts.find((part) => part.kind === kind)?.lines.map(({ instruction }) => instruction) ?? [];
  if (trips < stages) {
    const guard = codeOf('guard');
    const exit = guard.flatMap(({ form }, at) => (form.kind === 'branch' ? [at] : []))[trips - 1];
    return timed(guard.slice(0, exit + (model.delaySlot ? 2 : 1))) + serial * trips;
  }
  // The first passes of the kernel may wait for the prologue, so they are timed with it.
  const passes = trips - stages + 1;
  const first = Math.min(passes, 3);
  const run = [
    ...codeOf('guard'),
    ...codeOf('prologue'),
    ...Array.from({ length: first }, () => codeOf('kernel')).flat(),
    ...codeOf('epilogue'),
  ];
  return timed(run) + (passes - first) * cycles + (stages > 1 ? first : first - 1) * takenPenalty(model);
}

async function studyOf(loop: Loop, setting: Setting, context: Context): Promise<Study> {
  const serialCycles = loop.path && steadyPass(loop.path, setting.model).cycles;
  if (!loop.block || serialCycles === undefined) return { loop, serialCycles };
  const plan = await planOf(loop.block, setting, context);
  const trips = plan.best.body.trips ?? context.options.trips;
  return {
    loop,
    serialCycles,
    plan,
    total: { trips, cycles: totalCycles(loop, plan.best, serialCycles, trips, setting) },
  };
}

function runLenses({ instructions, dataSize }: Program): Lens[] {
  const first = instructions.find(({ span }) => !span.expandedFrom);
  const whole = first && (dataSize > 0 || instructions.some(endsProgram));
  return whole ? [{ kind: 'run', span: first.span, title: msg('Run'), action: { kind: 'run' } }] : [];
}

const panelId = ({ label }: Loop): string => `loop:${label}`;

function loopLenses(study: Study): Lens[] {
  const { span } = study.loop;
  const figures: Lens = {
    kind: 'loop',
    span,
    title: lensTitle(study),
    action: { kind: 'panel', id: panelId(study.loop) },
  };
  if (!study.plan) return [figures];
  return [
    figures,
    { kind: 'compile', span, title: msg('Pipeline'), action: { kind: 'compile' } },
    { kind: 'verify', span, title: msg('Check my answer'), action: { kind: 'verify' } },
  ];
}

export async function analyze(source: Source, context: Context): Promise<Analysis> {
  const program = await parse(source, context);
  const setting = settingOf(program, context);
  const { model } = setting;
  const all = findLoops(program, model);
  const loops = all.filter(({ start }) => !program.instructions[start].span.expandedFrom);
  const diagnostics = check(program, all, context);
  let timed: Map<Instruction, Stall | undefined> | undefined;
  const stalls = (): Map<Instruction, Stall | undefined> => {
    timed ??= stallsOf(program, loops, model);
    return timed;
  };

  const withStudies = (studies: readonly Study[]): Analysis => ({
    diagnostics: [...diagnostics, ...studies.flatMap(({ plan }) => (plan ? aliasDiagnostics(plan) : []))],
    loops: () => studies.map(figuresOf),
    lenses: () => [...runLenses(program), ...studies.flatMap(loopLenses)],
    hints: () => stallHints(stalls(), loops, model),
    panels: () =>
      studies.map((study) => ({
        id: panelId(study.loop),
        span: study.loop.span,
        view: (state) => loopPanel(study, program, setting, state),
      })),
    hover: hoverOf(program, studies, stalls, model),
    selectionCycles: (selection) => selectionCycles(program, selection, model),
    symbols: () => symbolsOf(program, loops),
    completions: (at) => completionsAt(program, at),
    signatureHelp: (at) => signatureAt(program, at),
  });

  if (loops.length === 0) return withStudies([]);
  return {
    ...withStudies([]),
    async refine() {
      const studies: Study[] = [];
      for (const loop of loops) {
        studies.push(await studyOf(loop, setting, context));
        await context.host.pause(context.signal);
      }
      return withStudies(studies);
    },
  };
}
