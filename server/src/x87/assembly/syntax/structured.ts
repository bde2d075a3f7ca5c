import { newLabel } from './labels';
import type { Label } from './program';
import { type Line, lower } from './tokens';

export interface Emitter {
  place(label: Label): void;
  go(kind: 'jump' | 'branch', to: Label, line: Line): void;
}

interface Open {
  /** The next arm of an `.IF`, or the test of a loop. */
  next?: Label;
  readonly end: Label;
  readonly top?: Label;
  /** The innermost loop, which may be this. */
  loop?: Open;
}

/** Turns MASM's `.IF`, `.WHILE` and `.REPEAT` into the branches that they stand for. */
export class StructuredFlow {
  private readonly open: Open[] = [];

  constructor(private readonly emitter: Emitter) {}

  /** False where the line is none of these. */
  read(line: Line): boolean {
    const { emitter, open } = this;
    const word = lower(line.tokens[0]);
    const fresh = (): Label => newLabel(word, line.span);
    const constant = line.tokens.length === 2 ? lower(line.tokens[1]) : '';
    const inner = open.at(-1);

    if (word === '.if') {
      const next = fresh();
      open.push({ next, end: fresh(), loop: inner?.loop });
      emitter.go('branch', next, line);
    } else if (word === '.while' || word === '.repeat') {
      const loop = { top: fresh(), next: fresh(), end: fresh() } satisfies Open;
      open.push({ ...loop, loop });
      emitter.place(loop.top);
      if (word === '.while' && constant !== '1' && constant !== 'true') emitter.go('branch', loop.end, line);
    } else if (word === '.break' || word === '.continue') {
      const to = word === '.break' ? inner?.loop?.end : inner?.loop?.next;
      if (to) emitter.go(line.tokens.length > 1 ? 'branch' : 'jump', to, line);
    } else if (inner && (word === '.else' || word === '.elseif')) {
      emitter.go('jump', inner.end, line);
      if (inner.next) emitter.place(inner.next);
      inner.next = word === '.elseif' ? fresh() : undefined;
      if (inner.next) emitter.go('branch', inner.next, line);
    } else if (inner && /^\.(?:endif|endw|until|untilcxz)$/.test(word)) {
      open.pop();
      if (inner.next) emitter.place(inner.next);
      const always = word === '.endw' || constant === '0' || constant === 'false';
      if (inner.top) emitter.go(always ? 'jump' : 'branch', inner.top, line);
      emitter.place(inner.end);
    } else return false;
    return true;
  }
}
