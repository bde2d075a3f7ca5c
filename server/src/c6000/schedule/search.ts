import { type Candidate, tryInterval } from './heuristic';
import { type LoopSchedule, openIntervals } from './result';

/** Looks for a smaller interval, or a proof that there is none, until `deadline` on the clock of `Date.now`. */
export async function improve(
  candidates: readonly Candidate[],
  start: LoopSchedule,
  deadline: number,
  update: (better: LoopSchedule) => void,
): Promise<LoopSchedule> {
  let best = start;
  for (let round = 1; Date.now() < deadline; round++) {
    const open = openIntervals(best);
    if (open.length === 0) break;
    const ii = open[round % 2 === 0 ? 0 : open.length - 1];
    const { kernel } = tryInterval(candidates, ii, 40_000, round, 100 * 2 ** (round % 3));
    if (!kernel) continue;
    best = { ...best, kernel, failed: best.failed.filter((each) => each.ii < ii) };
    update(best);
  }
  return best;
}
