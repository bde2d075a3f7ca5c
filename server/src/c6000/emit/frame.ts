import { msg } from '../../core/message';
import type { Span } from '../../core/source';
import type { Register } from '../isa/registers';
import { fitsHalfword, instruction } from '../linear/instructions';
import { type Code, type Routine, writesOf } from './code';
import { isCalleeSaved, stackPointer } from './convention';
import { refusal } from './rules';
import { loadSlot, storeSlot } from './slots';

export interface Frame {
  readonly bytes: number;
  readonly saved: readonly Register[];
}

/** Adds the code that makes room for spills, and that saves and restores what the caller expects to be kept. */
export function addFrame(routine: Routine): Frame {
  const { blocks, procedure, slots } = routine;
  if (procedure.kind !== 'cproc') return { bytes: 0, saved: [] };
  const written = blocks.flatMap(({ code, leaving }) => [...code.flatMap(writesOf), ...(leaving?.writes ?? [])]);
  const saved = [...new Set(written)].filter((register) => isCalleeSaved(register) && register !== stackPointer).sort();
  const bytes = Math.ceil((slots + saved.length) / 2) * 8;
  if (bytes === 0) return { bytes, saved };
  if (!fitsHalfword(bytes)) throw refusal(procedure.span, msg('The spilled values need more than 32 KB of stack.'));

  const adjust = (by: number, span: Span): Code =>
    routine.code(instruction('ADDK', by, stackPointer), { span, purpose: 'frame' });
  const saves = saved.map((register, at) =>
    routine.code(storeSlot(register, slots + at), { span: procedure.span, purpose: 'frame', slot: slots + at }),
  );
  blocks[0].code = [adjust(-bytes, procedure.span), ...saves, ...blocks[0].code];
  for (const block of blocks) {
    const span = block.returns;
    if (!span) continue;
    const restores = saved.map((register, at) =>
      routine.code(loadSlot(slots + at, register), { span, purpose: 'frame', slot: slots + at }),
    );
    block.code = [...block.code.slice(0, -1), ...restores, adjust(bytes, span), ...block.code.slice(-1)];
  }
  return { bytes, saved };
}
