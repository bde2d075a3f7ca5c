import { classifier, type Vocabulary } from '../vocabulary';
import { checkNesting } from './definitions';
import type { Assembler } from './dialect';
import { type Line, lower } from './tokens';

/** What a line means to a preprocessor or a macro assembler. */
export type Role =
  'if' | 'elif' | 'else' | 'endif' | 'macro' | 'repeat' | 'end' | 'exit' | 'define' | 'undefine' | 'assign' | 'include';

type Table = Vocabulary<Role>;

const cpp: Table = {
  if: '#if\\w*',
  elif: '#elif',
  else: '#else',
  endif: '#endif',
  define: '#define',
  undefine: '#undef',
  include: '#include',
};

const tables: Readonly<Record<Assembler, Table>> = {
  gas: {
    if: '\\.if\\w*',
    elif: '\\.elseif',
    else: '\\.else',
    endif: '\\.endif',
    macro: '\\.macro',
    repeat: '\\.rept? \\.irpc?',
    end: '\\.end[mr]',
    exit: '\\.exitm',
    assign: '\\.set \\.equ \\.equiv \\.eqv',
    include: '\\.include',
  },
  nasm: {
    if: '%if\\w*',
    elif: '%elif\\w*',
    else: '%else',
    endif: '%endif',
    macro: '%i?macro',
    repeat: '%rep',
    end: '%endm(?:acro)? %endrep',
    exit: '%exitrep %exitmacro',
    define: '%i?x?define',
    undefine: '%undef',
    assign: '%i?assign',
    include: '%include',
  },
  masm: {
    if: 'if(?:[12e]|n?def|n?b|idni?|difi?)?',
    elif: 'elseif\\w*',
    else: 'else',
    endif: 'endif',
    repeat: 'rept repeat irpc? forc? while',
    end: 'endm',
    exit: 'exitm',
    include: 'include',
  },
};

/** Any dialect may be run through the C preprocessor first. */
const roles = {
  gas: classifier(cpp, tables.gas),
  nasm: classifier(cpp, tables.nasm),
  masm: classifier(cpp, tables.masm),
};

export function roleOf({ tokens }: Line, assembler: Assembler): Role | undefined {
  const role = roles[assembler](lower(tokens[0]));
  if (role) return role;
  const second = lower(tokens[1]);
  if (second === '=' || second === 'equ' || second === 'textequ') return 'assign';
  return second === 'macro' && assembler === 'masm' ? 'macro' : undefined;
}

/** A directive, and the lines that it governs. */
export interface Arm {
  readonly head: Line;
  readonly body: readonly Line[];
}

/** The conditional, macro or repetition that `opener`, at `start`, opens. One left open runs to the end. */
export function blockAt(
  opener: Line,
  lines: readonly Line[],
  start: number,
  assembler: Assembler,
): { arms: Arm[]; end: number } {
  const conditional = roleOf(opener, assembler) === 'if';
  const arms: Arm[] = [];
  let [from, at, depth] = [start, start + 1, 0];
  const close = (): void => {
    arms.push({ head: from === start ? opener : lines[from], body: lines.slice(from + 1, at) });
    from = at;
  };
  for (; at < lines.length; at++) {
    const role = roleOf(lines[at], assembler);
    if (conditional ? role === 'if' : role === 'macro' || role === 'repeat') checkNesting(++depth, lines[at].span);
    else if (role === (conditional ? 'endif' : 'end') && depth-- === 0) break;
    else if (conditional && depth === 0 && (role === 'elif' || role === 'else')) close();
  }
  close();
  return { arms, end: Math.min(at, lines.length - 1) };
}
