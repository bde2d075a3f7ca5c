import type { Diagnostic } from '../../core/diagnostic';
import { msg } from '../../core/message';
import type { Span } from '../../core/source';
import { diagnose } from '../rules';
import { type Dialect, keyOf } from './dialect';
import type { Definition } from './program';

/** The symbol table. It lasts from pass to pass, so a forward reference finds the value of the pass before. */
export class Names {
  readonly definitions = new Map<string, Definition>();
  readonly used = new Set<string>();
  pass = 0;
  /** What is defined now will not be defined again, as it is inside IF1. */
  lasting = false;
  /** The first name that this pass gave a new value. */
  unsettled?: Definition;

  constructor(readonly dialect: Dialect) {}

  startPass(): void {
    this.pass++;
    this.unsettled = undefined;
  }

  find(name: string): Definition | undefined {
    return this.definitions.get(keyOf(name, this.dialect));
  }

  definedSoFar(name: string): boolean {
    return (this.find(name)?.pass ?? 0) >= this.pass;
  }

  use(name: string): Definition | undefined {
    this.used.add(keyOf(name, this.dialect));
    return this.find(name);
  }

  /** Gives an error if the name is taken. The assemblers let it be given the same value again. */
  define(name: string, span: Span, meaning: Pick<Definition, 'kind' | 'value' | 'symbolic'>): Diagnostic | undefined {
    const earlier = this.find(name);
    const definition = { name, span, pass: this.lasting ? Number.POSITIVE_INFINITY : this.pass, ...meaning };
    const { kind, value } = meaning;
    if (earlier?.pass === this.pass && earlier.kind !== 'external') {
      if (kind === 'external') return undefined;
      if (kind !== 'variable' || earlier.kind !== 'variable') {
        if (value === earlier.value || value === undefined || earlier.value === undefined) return undefined;
        const related = [{ span: earlier.span, message: msg('The first definition.') }];
        return diagnose('duplicate-symbol', span, msg('{name} is already defined.', { name }), { related });
      }
    }
    // A name that is both declared external and defined here is this module's own.
    if (kind === 'external' && earlier && earlier.kind !== 'external') return undefined;
    if (!earlier || (kind !== 'variable' && earlier.value !== value)) this.unsettled ??= definition;
    this.definitions.set(keyOf(name, this.dialect), definition);
    return undefined;
  }
}
