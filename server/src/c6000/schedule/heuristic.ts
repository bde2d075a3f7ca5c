import { Random } from '../../core/random';
import { recurrenceBound } from '../../pipelining/bounds';
import { serialCycles } from '../linear/serial';
import { attempt } from './attempt';
import { type Body, timingOf } from './body';
import type { Effort, Obstacle } from './complete';
import { essentialDependences } from './dependences';
import { lengthOf } from './expand';
import type { Kernel } from './kernel';
import { TUNE } from './placement';
import { resourceBoundOf } from './resources';

/** A body, and the least interval that its resources and recurrences allow. */
export interface Candidate {
  readonly body: Body;
  readonly bound: number;
}

export function candidatesOf(bodies: readonly Body[]): Candidate[] {
  return bodies.map((body) => ({
    body,
    bound: Math.max(
      body.closing.leastInterval,
      resourceBoundOf(body),
      recurrenceBound(essentialDependences(body)).bound,
    ),
  }));
}

export interface Round {
  readonly kernel?: Kernel;
  /** What stopped the try that got furthest. */
  readonly obstacle?: Obstacle;
  readonly spent: number;
}

const progress: readonly Obstacle[] = ['lifetimes', 'partition', 'placement', 'registers'];

/** Tries one interval again and again, until `steps` are spent. The same seed gives the same answer. */
export function tryInterval(
  candidates: readonly Candidate[],
  ii: number,
  steps: number,
  seed: number,
  patience: number,
): Round {
  const open = candidates.filter(({ bound }) => bound <= ii);
  const random = new Random(seed * 1009 + ii);
  let obstacle: Obstacle = 'lifetimes';
  let best: Kernel | undefined;
  let spent = 0;
  // A small loop is cheap to schedule, so a few more tries may find a shorter prolog.
  for (let tries = 0; spent < (best ? Math.min(steps, polishSteps) : steps); tries++) {
    const round = Math.floor(tries / open.length);
    const { body } = open[tries % open.length];
    const hinted = body.nodes.some((node) => node.shape.pin.side);
    const effort: Effort = { random, patience, spent: 50 };
    const result = attempt(body, ii, effort, hinted && round % 2 === 0);
    spent += effort.spent;
    if (TUNE.log)
      console.log(ii, 'obstacle' in result ? result.obstacle : 'ok', hinted && round % 2 === 0, effort.spent);
    if (!('obstacle' in result)) best = best && lengthOf(best) <= lengthOf(result) ? best : result;
    else if (progress.indexOf(result.obstacle) > progress.indexOf(obstacle)) obstacle = result.obstacle;
  }
  return best ? { kernel: best, spent } : { obstacle, spent };
}

const polishSteps = 4_000;

/** Steps for the first interval tried. About a tenth of a second. */
const stepsPerInterval = 60_000;

export interface Attempted {
  readonly ii: number;
  readonly obstacle: Obstacle;
}

/** Climbs from the bound, in ever longer strides, until an interval works. It counts steps, so it repeats exactly. */
export function heuristicSchedule(candidates: readonly Candidate[]): { kernel?: Kernel; failed: Attempted[] } {
  const bound = Math.min(...candidates.map((candidate) => candidate.bound));
  const limit = Math.max(bound, serialCycles(candidates[0].body.nodes.map((node) => timingOf(node).operation))) * 2;
  const failed: Attempted[] = [];
  for (let ii = bound; ii <= limit; ii += Math.ceil(1.6 ** (failed.length - 3))) {
    const { kernel, obstacle } = tryInterval(
      candidates,
      ii,
      stepsPerInterval / (1 + failed.length / 2),
      0,
      TUNE.patience,
    );
    if (kernel) return { kernel, failed };
    failed.push({ ii, obstacle: obstacle ?? 'placement' });
  }
  return { failed };
}
