import type { Message } from '../../core/message';

/** Ends a run, for a reason that the user is told. */
export class Fault extends Error {
  constructor(
    readonly problem: Message,
    readonly code: 'run-fault' | 'limit-exceeded' = 'run-fault',
  ) {
    super(problem.template);
  }
}
