import type { Message } from '../../core/message';
import type { Span } from '../../core/source';

export type FaultCode =
  'run-fault' | 'limit-exceeded' | 'write-conflict' | 'unit-conflict' | 'cross-path-conflict' | 'data-path-conflict';

/** Ends a run. Where the thrower does not know the statement, a caller fills it in. */
export class Stop {
  constructor(
    readonly message: Message,
    readonly code: FaultCode = 'run-fault',
    public statement?: { readonly span: Span },
    /** The other party to a conflict. */
    readonly other?: { readonly span: Span },
  ) {}
}

export function hex(word: number): string {
  return `0x${(word >>> 0).toString(16).toUpperCase().padStart(8, '0')}`;
}
