import { limits } from '../../core/limits';
import { msg } from '../../core/message';
import type { Span } from '../../core/source';
import type { Assembly } from './assembly';
import { keyOf } from './dialect';
import type { Expander } from './expander';
import { refuse } from './input';
import type { Statement } from './statement';
import { tokenize, type Word } from './tokens';

/** Whether the condition of an IF, of any kind, is true. */
export function holds({ key, start, end }: Statement, whole: Word, assembly: Assembly, expander: Expander): boolean {
  const { names, line, dialect } = assembly;
  const tokens = tokenize(line.text, start, end);
  switch (key) {
    case 'IF1':
    case 'IF2':
      return (names.pass === 1) === (key === 'IF1');
    case 'IFDEF':
    case 'IFNDEF': {
      const name = tokens[0]?.text ?? '';
      return (names.definedSoFar(name) || expander.isMacro(keyOf(name, dialect))) === (key === 'IFDEF');
    }
    case 'IFB':
    case 'IFNB':
      return !expander.argumentsAt(line.text, start, whole).join('').trim() === (key === 'IFB');
    case 'IFIDN':
    case 'IFDIF': {
      const [first, second] = expander.argumentsAt(line.text, start, whole);
      return (first === second) === (key === 'IFIDN');
    }
    default: {
      const { value = 0 } = assembly.operand(tokens, whole);
      // ASM and MAC look only at the lowest bit.
      const isTrue = (key === 'IF' && dialect === 'mac' ? value & 1 : value) !== 0;
      return isTrue !== (key === 'IFE' || key === 'IFF');
    }
  }
}

interface Conditional {
  readonly span: Span;
  /** Whether the code around it is assembled, and whether this branch of it is. */
  readonly reached: boolean;
  holds: boolean;
  /** IF1, whose macros and names must outlast the first pass. */
  readonly firstPassOnly: boolean;
}

/** The IF blocks that are open. */
export class Conditionals {
  readonly open: Conditional[] = [];

  get depth(): number {
    return this.open.length;
  }

  get assembling(): boolean {
    const innermost = this.open.at(-1);
    return !innermost || (innermost.reached && innermost.holds);
  }

  get firstPassOnly(): boolean {
    return this.open.some(({ firstPassOnly }) => firstPassOnly);
  }

  /** The test is made only where the block is reached, as its names may be undefined elsewhere. */
  begin(span: Span, test: () => boolean, firstPassOnly: boolean): void {
    const limit = limits.nesting;
    if (this.open.length >= limit) refuse(span, msg('Conditionals are nested past the limit of {limit}.', { limit }));
    const reached = this.assembling;
    this.open.push({ span, reached, holds: reached && test(), firstPassOnly });
  }

  /** False if no block is open. */
  flip(): boolean {
    const innermost = this.open.at(-1);
    if (innermost) innermost.holds = !innermost.holds;
    return innermost !== undefined;
  }

  unwind(depth: number): void {
    this.open.length = Math.min(this.open.length, depth);
  }

  end(): boolean {
    return this.open.pop() !== undefined;
  }
}
