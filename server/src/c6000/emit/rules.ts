import { diagnoser, type Rules } from '../../core/diagnostic';
import type { Message } from '../../core/message';
import { Refused } from '../../core/refusal';
import type { Span } from '../../core/source';

export const emitRules = {
  'missing-circ': {
    severity: 'warning',
    explanation:
      'The procedure turns on circular addressing, but no pointer is tied to a circular register, so none will wrap. Name the pointer with `.circ pointer/A4`.',
  },
  'not-verified': {
    severity: 'warning',
    explanation:
      'The source could not be run on valid arguments, so nothing was compared. Give a call that works in a `; @call` comment.',
  },
} as const satisfies Rules;

export const diagnose = diagnoser(emitRules);

export function refusal(span: Span, reason: Message): Refused {
  return new Refused(diagnose('cannot-compile', span, reason));
}
