import type { Diagnostic } from '../../core/diagnostic';
import type { Context } from '../../core/language';
import { msg } from '../../core/message';
import type { Source } from '../../core/source';
import { nearest } from '../../core/spelling';
import { forms } from '../isa/forms';
import { i8080Limits } from '../limits';
import { diagnose } from '../rules';
import { type Dialect, keyOf, likelyDialect } from './dialect';
import { Includes } from './includes';
import { firstBases } from './layout';
import { Names } from './names';
import { Pass, type Shared } from './pass';
import type { Program } from './program';

const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

/** Reads the source until no name changes its value, and gives the last pass. */
async function settle(shared: Shared): Promise<Pass> {
  const { names } = shared;
  for (let bases = firstBases(names.dialect); ; ) {
    const pass = new Pass(shared, bases);
    await pass.run();
    const nextBases = pass.relocatable ? pass.assembly.layout.nextBases : bases;
    const moved = Object.values(nextBases).join() !== Object.values(bases).join();
    if (names.pass > 1 && !names.unsettled && !moved) return pass;
    if (names.pass === i8080Limits.passes) {
      const { name = '', span } = names.unsettled ?? {};
      const message = msg('The value of {name} changes from pass to pass.', { name });
      if (span) pass.assembly.diagnostics.push(diagnose('assembly-error', span, message));
      return pass;
    }
    bases = nextBases;
  }
}

function loneLabelWarnings({ loneLabels }: Pass, { used, dialect }: Names): Diagnostic[] {
  return loneLabels
    .filter(({ name }) => !used.has(keyOf(name, dialect)))
    .map(({ name, span }) => {
      const meant = nearest(name, forms.keys());
      const message = meant
        ? msg('{name} is taken for a label. Did you mean {meant}?', { name, meant })
        : msg('{name} is taken for a label.', { name });
      return diagnose('lone-label', span, message);
    });
}

function programOf(pass: Pass, { source, names, missing }: Shared): Program {
  const { assembly, spelt } = pass;
  const { layout, external, unresolved } = assembly;
  // With no sign of Intel's spelling, two signs of the Z80 are enough: a greeting has only two LDs.
  const signs = spelt.zilog + Number(pass.foreign !== undefined);
  const wholeZ80 = spelt.intel === 0 ? signs > 1 : spelt.zilog > Math.max(2, spelt.intel);
  const foreign = (wholeZ80 && pass.firstZilog) || pass.foreign;
  const foreignNote =
    foreign &&
    diagnose('not-modelled', foreign, msg('This is code for a Z80 or an 8085, which Slotwise does not model.'));
  // With statements unread, names and macros are missing, and the errors that follow from that are not the user's.
  const partial = missing.size > 0 || foreign !== undefined;
  const diagnostics = [...missing.values()];
  if (missing.size === 0 && !wholeZ80) diagnostics.push(...assembly.diagnostics, ...loneLabelWarnings(pass, names));
  if (foreignNote) diagnostics.push(foreignNote);
  else if (pass.relocatable) {
    const message = msg(
      'This is relocatable code. Slotwise reads it as if linked on its own at 100H, and takes other modules to read every flag.',
    );
    diagnostics.push(diagnose('not-modelled', pass.relocatable, message));
  }
  if (unresolved && !partial && !external && !diagnostics.some(isError)) diagnostics.push(unresolved);

  const unknown = diagnostics.find(
    ({ code, span }) => code === 'missing-include' || (code === 'not-modelled' && span !== pass.relocatable),
  );
  return {
    source,
    dialect: names.dialect,
    diagnostics,
    obstacle: unknown ? diagnose('cannot-compile', unknown.span, unknown.message) : external,
    partial,
    instructions: wholeZ80 ? [] : assembly.instructions,
    exposed: assembly.exposed,
    origin: layout.low,
    bytes: layout.memory.subarray(layout.low, layout.high),
    entry: assembly.entry,
    definitions: names.definitions,
    macros: pass.expander.macros,
  };
}

/** A file need not say which assembler it is for. If the likelier finds errors and the other fewer, the other is right. */
export async function assemble(source: Source, context: Context): Promise<Program> {
  const includes = new Includes(context);
  const assembleAs = async (dialect: Dialect): Promise<Program> => {
    const shared: Shared = {
      source,
      context,
      includes,
      names: new Names(dialect),
      lastingMacros: new Map(),
      missing: new Map(),
    };
    return programOf(await settle(shared), shared);
  };
  const errors = ({ diagnostics }: Program): number => diagnostics.filter(isError).length;
  const likely = await assembleAs(likelyDialect(source));
  if (errors(likely) === 0) return likely;
  const other = await assembleAs(likely.dialect === 'mac' ? 'm80' : 'mac');
  return errors(other) < errors(likely) ? other : likely;
}
