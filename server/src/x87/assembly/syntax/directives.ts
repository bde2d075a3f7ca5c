import type { Assembler } from './dialect';

/** What a directive, or a macro that every system header defines alike, means for the flow of the code. */
export type Meaning = 'data' | 'section' | 'export' | 'entry' | 'procedure' | 'endProcedure' | 'label' | 'other';

type Table = readonly (readonly [Meaning, RegExp])[];

const anyOf = (...lines: string[]): RegExp => new RegExp(`^(?:${lines.join(' ').replaceAll(' ', '|')})$`);

const intelData = 'd[bwdfpqtoyz] res[bwdqtoyz] s?(?:byte|d?word|qword) [fo]word tbyte real(?:4|8|10) incbin';

const common: Table = [
  [
    'data',
    anyOf(
      '\\.(?:[248]?byte|h?word|short|value|int|long|quad|octa|[su]leb128|single|t?float|double|asci[iz]|string)',
      '\\.(?:zero|space|skip|fill|incbin|dc\\.?\\w*)',
    ),
  ],
  ['section', anyOf('\\.(?:text|code|data\\??|fardata\\??|bss|const|rodata|previous|(?:push|pop)?section)')],
  ['export', anyOf('\\.globa?l \\.weak')],
  // BSD, glibc and Linux spell the start of a function so.
  ['entry', anyOf('(?:alt|global_|weak_)?entry(?:_np)? sym_func_start')],
  ['other', anyOf('end sym_func_end cfi_\\w+ \\w*_alias\\w* libc_hidden_\\w+ _*(?:rcs|fbsd)id _cet_endbr')],
];

/** As the first word of a statement. */
const leading: Readonly<Record<Assembler, Table>> = {
  gas: [...common, ['other', /^\./]],
  nasm: [
    ['data', anyOf(intelData, 'times istruc at iend')],
    ['section', anyOf('section segment absolute')],
    ['export', anyOf('global export public')],
    [
      'other',
      anyOf('%[a-z]+ extern extrn common bits use(?:16|32|64) default cpu org alignb? (?:end)?struc group import'),
    ],
    ...common,
  ],
  masm: [
    ['data', anyOf(intelData)],
    ['section', anyOf('codeseg u?dataseg segment')],
    ['export', anyOf('public global')],
    ['procedure', anyOf('proc')],
    ['endProcedure', anyOf('endp')],
    ['label', anyOf('label')],
    ...common,
    [
      'other',
      anyOf(
        '\\..* extern extrn externdef includelib assume option align even org page name locals? arg uses purge comm',
        'ideal masm model stack p\\d\\d?8[67]\\w* (?:no)?jumps ends',
      ),
    ],
  ],
};

/** As the second word, after a name. */
const following: Readonly<Record<Assembler, Table>> = {
  gas: [],
  nasm: [['data', anyOf(intelData, 'times istruc')]],
  masm: [
    ['data', anyOf(intelData)],
    ['section', anyOf('segment')],
    ['procedure', anyOf('proc')],
    ['endProcedure', anyOf('endp')],
    ['label', anyOf('label')],
    ['other', anyOf('ends group proto typedef struct? union record')],
  ],
};

const lookUp = (table: Table, word: string): Meaning | undefined => table.find(([, words]) => words.test(word))?.[0];

export const leadingMeaning = (word: string, assembler: Assembler) => lookUp(leading[assembler], word);
export const followingMeaning = (word: string, assembler: Assembler) => lookUp(following[assembler], word);

/** For completion. */
export const commonDirectives: Readonly<Record<Assembler, readonly string[]>> = {
  gas: '.text .data .section .globl .type .align .long .float .double .tfloat .macro .endm .rept .endr'.split(' '),
  nasm: 'section global extern align dd dq dt resd resq rest times %define %macro %endmacro %rep %endrep'.split(' '),
  masm: '.code .data public extern proc endp real4 real8 real10 macro endm rept include invoke'.split(' '),
};
