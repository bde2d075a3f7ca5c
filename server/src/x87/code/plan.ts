import type { Expression } from './expression';
import { hasRepeats, type Labelled, label } from './need';
import { evictions, withParked } from './pressure';
import { check } from './replay';
import { type Budget, type Event, Schedule } from './schedule';
import { Stack } from './stack';
import type { Plan } from './steps';

/** Each round gives up the shared values that did not fit. The last gives up all, which always fits. */
const sharingRounds = 4;
/** An 80-bit store and its reload take about as long as this many other steps. */
const spillCost = 8;

function planOf(events: readonly Event[], slots: number): Plan {
  const { steps, depth } = new Stack(events);
  return { steps, depth, slots, spills: steps.filter((step) => step.op === 'spill').length };
}

function unshared(root: Labelled, budget: Budget): Plan {
  const { events, slots } = new Schedule(root, budget, () => false);
  return planOf(events, slots);
}

/** Computes every value once, and spills those for which there is no register. */
function sharingAll(root: Labelled, budget: Budget): { plan: Plan; fits: boolean } {
  const schedule = new Schedule(root, { ...budget, registers: Number.POSITIVE_INFINITY }, () => true);
  const parked = evictions(schedule.events, budget.registers, () => true);
  const events = withParked(schedule.events, parked, () => schedule.newSpillSlot());
  return { plan: planOf(events, schedule.slots), fits: parked.size === 0 };
}

/** Computes a repeated value again, where there is no register to keep it in. */
function recomputing(root: Labelled, budget: Budget): Plan {
  const givenUp = new Set<number>();
  for (let round = 0; round < sharingRounds; round++) {
    const { events, slots } = new Schedule(root, budget, (value) => !givenUp.has(value));
    const crowding = evictions(events, budget.registers, ({ uses }) => uses > 1);
    for (const { of } of crowding) givenUp.add(of.value);
    if (crowding.size > 0) continue;
    const planned = planOf(events, slots);
    if (planned.depth <= budget.registers) return planned;
  }
  return unshared(root, budget);
}

export function plan(root: Expression, budget: Budget): Plan {
  const labelled = label(root, budget.order);
  if (budget.order === 'source' || !hasRepeats(labelled)) return unshared(labelled, budget);
  const shared = sharingAll(labelled, budget);
  if (shared.fits) return shared.plan;
  const other = recomputing(labelled, budget);
  const cost = ({ steps, spills }: Plan): number => steps.length + spillCost * spills;
  return cost(shared.plan) < cost(other) ? shared.plan : other;
}

/** A plan that a replay on a symbolic stack has shown to compute the expression. */
export function checkedPlan(root: Expression, budget: Budget): Plan {
  const planned = plan(root, budget);
  check(root, planned.steps, budget.registers);
  return planned;
}

/** The fewest registers in which best order need spill nothing. Sharing may save some, as in `(a+b)*(a+b)`. */
export function bestDepth(root: Expression): number {
  const labelled = label(root, 'best');
  const { need } = labelled;
  if (need === 1 || !hasRepeats(labelled)) return need;
  const shared = sharingAll(labelled, { order: 'best', registers: need, spill: 80 });
  return shared.fits ? shared.plan.depth : need;
}
