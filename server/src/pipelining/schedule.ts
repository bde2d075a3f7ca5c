/** When each operation of one iteration issues. The next iteration starts `ii` cycles later. */
export interface ModuloSchedule {
  readonly ii: number;
  readonly cycles: readonly number[];
}

export interface Issue {
  readonly node: number;
  readonly iteration: number;
}

export function modulo(cycle: number, ii: number): number {
  return ((cycle % ii) + ii) % ii;
}

export function stageOf(schedule: ModuloSchedule, node: number): number {
  return Math.floor(schedule.cycles[node] / schedule.ii);
}

export function stageCount(schedule: ModuloSchedule): number {
  return Math.floor(Math.max(0, ...schedule.cycles) / schedule.ii) + 1;
}

/** What issues in one cycle of a loop that runs `trips` iterations. */
export function issuesAt(schedule: ModuloSchedule, cycle: number, trips: number): Issue[] {
  return schedule.cycles
    .map((start, node) => ({ node, iteration: (cycle - start) / schedule.ii }))
    .filter(({ iteration }) => Number.isInteger(iteration) && iteration >= 0 && iteration < trips);
}
