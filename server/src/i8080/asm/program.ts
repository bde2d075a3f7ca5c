import type { Diagnostic } from '../../core/diagnostic';
import type { Source, Span } from '../../core/source';
import type { Operation } from '../isa/opcodes';
import type { Dialect } from './dialect';
import type { Value } from './expression';
import type { Line } from './input';

export interface Instruction {
  /** Where it runs, which after .PHASE is not where it is loaded. */
  readonly address: number;
  readonly operation: Operation;
  /** The data or address after the opcode. */
  readonly value: Value;
  /** Whether the value comes from a label or from `$`. */
  readonly symbolic: boolean;
  /** As assembled, with a macro's arguments put in. */
  readonly text: string;
  readonly span: Span;
}

export interface Definition {
  readonly name: string;
  readonly kind: 'label' | 'constant' | 'variable' | 'external';
  readonly span: Span;
  readonly value: Value;
  readonly symbolic: boolean;
  /** The last pass for which it is known to be defined. */
  readonly pass: number;
}

export interface Macro {
  readonly name: string;
  readonly span: Span;
  readonly parameters: readonly string[];
  readonly body: readonly Line[];
}

/** A source, assembled. */
export interface Program {
  readonly source: Source;
  readonly dialect: Dialect;
  readonly diagnostics: readonly Diagnostic[];
  /** Why the bytes are not all known, even with no error: a missing include, an external, Z80 code. */
  readonly obstacle?: Diagnostic;
  /** Code that was not read may call any of this. */
  readonly partial: boolean;
  readonly instructions: readonly Instruction[];
  /** Addresses that data, other modules or unread statements may lead to. */
  readonly exposed: ReadonlySet<number>;
  /** From the lowest address that was filled to the highest. */
  readonly origin: number;
  readonly bytes: Uint8Array;
  /** What END names. */
  readonly entry: Value;
  readonly definitions: ReadonlyMap<string, Definition>;
  readonly macros: ReadonlyMap<string, Macro>;
}
