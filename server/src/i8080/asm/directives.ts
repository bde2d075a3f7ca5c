import { type Message, msg } from '../../core/message';

export type DirectiveKind =
  | 'equate'
  | 'variable'
  | 'origin'
  | 'bytes'
  | 'marked'
  | 'words'
  | 'space'
  | 'end'
  | 'if'
  | 'else'
  | 'endif'
  | 'macro'
  | 'rept'
  | 'irp'
  | 'irpc'
  | 'endm'
  | 'exitm'
  | 'local'
  | 'include'
  | 'segment'
  | 'public'
  | 'external'
  | 'phase'
  | 'dephase'
  | 'radix'
  | 'comment'
  | 'processor'
  | 'error'
  | 'listing';

export interface Directive {
  readonly kind: DirectiveKind;
  readonly parameters: readonly string[];
  readonly summary: Message;
}

const rows: readonly [names: string, kind: DirectiveKind, parameters: string, summary: Message][] = [
  ['EQU', 'equate', 'value', msg('Give a name a fixed value')],
  ['SET DEFL ASET =', 'variable', 'value', msg('Give a name a value that may change')],
  ['ORG', 'origin', 'address', msg('Assemble from this address on')],
  ['DB DEFB DEFM', 'bytes', 'byte|string …', msg('Bytes and strings')],
  ['DC', 'marked', 'string', msg('A string with bit 7 set in its last character')],
  ['DW DEFW', 'words', 'word …', msg('Words, low byte first')],
  ['DS DEFS', 'space', 'count [fill]', msg('Reserve bytes')],
  ['END', 'end', '[start]', msg('End the source')],
  ['IF IFT COND IFE IFF', 'if', 'value', msg('Assemble what follows on a condition')],
  ['IFDEF IFNDEF', 'if', 'name', msg('Assemble what follows on a condition')],
  ['IFB IFNB', 'if', '<text>', msg('Assemble what follows on a condition')],
  ['IFIDN IFDIF', 'if', '<text> <text>', msg('Assemble what follows on a condition')],
  ['IF1 IF2', 'if', '', msg('Assemble what follows on a condition')],
  ['ELSE', 'else', '', msg('Assemble what follows if the condition failed')],
  ['ENDIF ENDC', 'endif', '', msg('End a conditional block')],
  ['MACRO', 'macro', 'parameter …', msg('Define a macro')],
  ['REPT', 'rept', 'count', msg('Repeat the lines up to ENDM')],
  ['IRP', 'irp', 'parameter <list>', msg('Repeat the lines up to ENDM for each item')],
  ['IRPC', 'irpc', 'parameter text', msg('Repeat the lines up to ENDM for each character')],
  ['ENDM', 'endm', '', msg('End a macro or a repetition')],
  ['EXITM', 'exitm', '', msg('Leave a macro or a repetition early')],
  ['LOCAL', 'local', 'name …', msg('Make names new for each use of the macro')],
  ['MACLIB INCLUDE $INCLUDE', 'include', 'file', msg('Read another file here')],
  ['ASEG CSEG DSEG COMMON', 'segment', '', msg('Switch to another segment')],
  ['PUBLIC ENTRY GLOBAL', 'public', 'name …', msg('Let other modules use these names')],
  ['EXTRN EXT EXTERNAL', 'external', 'name …', msg('Use these names from other modules')],
  ['.PHASE', 'phase', 'address', msg('Assemble code that will be moved to this address')],
  ['.DEPHASE', 'dephase', '', msg('End code that will be moved')],
  ['.RADIX', 'radix', 'base', msg('Set the base of plain numbers')],
  ['.COMMENT', 'comment', 'delimiter', msg('Start a comment that runs to the same delimiter')],
  ['.8080 .Z80 .CPU CPU', 'processor', '', msg('Name the processor')],
  ['ERROR', 'error', 'string', msg('Make the assembly fail')],
  [
    'TITLE SUBTTL $TITLE NAME PAGE EJECT $EJECT STKLN .REQUEST .PRINTX .LIST .XLIST .LALL .SALL .XALL .CREF .XCREF .LFCOND .SFCOND .TFCOND',
    'listing',
    '',
    msg('For the listing or the linker; makes no code'),
  ],
];

export const directives: ReadonlyMap<string, Directive> = new Map(
  rows.flatMap(([names, kind, parameters, summary]) =>
    names.split(' ').map((name) => [name, { kind, parameters: parameters.match(/\S+/g) ?? [], summary }] as const),
  ),
);

export const opensBody = (kind: DirectiveKind | undefined): boolean =>
  kind === 'macro' || kind === 'rept' || kind === 'irp' || kind === 'irpc';

/** These give their label a meaning of their own. */
export const namesLabel = (kind: DirectiveKind | undefined): boolean =>
  kind === 'equate' || kind === 'variable' || kind === 'macro';

/** The rest of the line is text, which need not be tokens. */
export const takesText = (kind: DirectiveKind | undefined): boolean =>
  kind === 'listing' || kind === 'comment' || kind === 'include' || kind === 'processor';
