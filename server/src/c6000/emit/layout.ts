import { Refused } from '../../core/refusal';
import { type Block, isBranch, type Packet, type Routine } from './code';
import { addFrame, type Frame } from './frame';
import { type BlockSchedule, type Issue, scheduleBlock } from './list-schedule';
import { dropDeadCode } from './liveness';
import { assignSides } from './sides';
import { allocate } from './spill';
import { splitWebs } from './webs';

/* From lowered blocks to execute packets: sides, a first schedule, registers, the frame, and the final schedule. */

export interface Layout {
  readonly packets: readonly Packet[];
  readonly frame: Frame;
  readonly spills: number;
}

/** How far ahead the first schedule may reach, tried in turn while the registers run short. */
const windows = [Number.POSITIVE_INFINITY, 48, 12, 1];

function packetsOf(block: Block, { issues, length }: BlockSchedule): Packet[] {
  const cycles = Array.from({ length }, (_, cycle): Packet => {
    const lines = issues
      .filter((issue) => issue.cycle === cycle)
      .map(({ code: { shape, registers, span, purpose }, choice, mask }) => ({
        placed: shape.place(choice, mask, registers),
        span,
        purpose,
      }));
    return { lines };
  });
  return [{ labels: block.labels, comments: block.comments }, ...cycles, ...(block.packets ?? [])];
}

/** A schedule on variables decides their order, so that registers are shared only where it costs no time. */
function attempt(routine: Routine, window: number): Layout & { roomy: boolean; cost: number } {
  if (window > 1) {
    for (const block of routine.blocks) {
      const { issues } = scheduleBlock(block, routine, window);
      const time = ({ code, cycle }: Issue): number => (isBranch(code) ? Number.MAX_SAFE_INTEGER : cycle);
      block.code = [...issues].sort((a, b) => time(a) - time(b)).map(({ code }) => code);
    }
  }
  const roomy = allocate(routine);
  const frame = addFrame(routine);
  const schedules = routine.blocks.map((block) => scheduleBlock(block, routine));
  return {
    packets: routine.blocks.flatMap((block, at) => packetsOf(block, schedules[at])),
    frame,
    spills: routine.slots,
    roomy,
    cost: routine.blocks.reduce((sum, { weight }, at) => sum + weight * schedules[at].length, 0),
  };
}

export function layOut(routine: Routine): Layout {
  splitWebs(routine);
  assignSides(routine);
  dropDeadCode(routine.blocks);
  let best: ReturnType<typeof attempt> | undefined;
  let refused: unknown;
  for (const window of windows) {
    try {
      const next = attempt(routine.fork(), window);
      if (!best || next.cost < best.cost) best = next;
      if (next.roomy) break;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      refused = error;
    }
  }
  if (!best) throw refused;
  return best;
}
