import type { Context } from '../../core/language';
import { origin, type Source } from '../../core/source';
import { flowOf } from '../linear/flow';
import type { Procedure } from '../syntax/program';
import { Builder } from './builder';
import { Routine } from './code';
import type { Labels } from './labels';
import { type Layout, layOut } from './layout';
import type { Binding, Bindings } from './linkage';
import { comment, type Listing, listingOf } from './listing';
import { Lowering } from './lower';

export interface CompiledProcedure extends Listing, Bindings {
  readonly procedure: Procedure;
}

function headerOf(procedure: Procedure, bindings: Bindings, { frame, spills }: Layout, bytes: number): string[] {
  const bound = (title: string, list: readonly Binding[]): string[] =>
    list.length > 0
      ? [
          `${title}: ${list.map(([name, register]) => (name === register ? name : `${name} in ${register}`)).join(', ')}`,
        ]
      : [];
  const saved = frame.saved.length > 0 ? `, saving ${frame.saved.join(' ')}` : '';
  return [
    '='.repeat(76),
    `${procedure.name || 'Linear code'}, from line ${origin(procedure.span).line + 1}: ${bytes} bytes of code`,
    ...bound('On entry', bindings.inputs),
    ...bound('On exit', bindings.outputs),
    ...(frame.bytes > 0 ? [`Frame: ${frame.bytes} bytes${saved}${spills > 0 ? `, ${spills} spilled` : ''}`] : []),
    '='.repeat(76),
  ].map(comment);
}

/** Throws `Refused` where no correct code can be written. */
export async function compileProcedure(
  procedure: Procedure,
  source: Source,
  labels: Labels,
  context: Context,
): Promise<CompiledProcedure> {
  const { options, host, signal } = context;
  await host.pause(signal);
  const routine = new Routine(procedure, options);
  const lowering = new Lowering(new Builder(routine, labels.create), flowOf(procedure, options.cpu), labels.referenced);
  const bindings = lowering.run(new Map());
  const layout = layOut(routine);
  const named = procedure.name !== '' && !lowering.flow.labels.has(procedure.name);
  const { lines, bytes } = listingOf([{ labels: named ? [procedure.name] : [] }, ...layout.packets], source, labels);
  return { procedure, ...bindings, bytes, lines: [...headerOf(procedure, bindings, layout, bytes), ...lines] };
}
