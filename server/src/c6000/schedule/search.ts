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
    const kernel = tryInterval(candidates, ii, {
      steps: 40_000,
      polish: 0,
      seed: round,
      patience: 100 * 2 ** (round % 3),
    });
    if (typeof kernel === 'string') continue;
    best = { ...best, kernel, failed: best.failed.filter((each) => each.ii < ii) };
    update(best);
  }
  return best;
}
