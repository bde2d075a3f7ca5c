import type { Message } from '../../core/message';
import type { Code } from '../rules';
import type { Word } from './tokens';

/** Thrown to give up on a statement. It is not an Error, as a stack trace for each typo would be slow. */
export class Problem {
  constructor(
    readonly code: Code,
    readonly message: Message,
    readonly where?: Pick<Word, 'start' | 'end'>,
  ) {}
}
