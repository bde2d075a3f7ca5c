import { inNasm } from '../../x87/code/print';

/** What differs between the assemblers. Instructions arrive in GNU's Intel syntax. */
export interface Dialect {
  readonly suffix: string;
  readonly comment: string;
  readonly opening: readonly string[];
  /** Tells the linker that the stack need not be executable. */
  readonly closing: string;
  instruction(code: string): string;
  section(name: '.text' | '.rodata' | '.data' | '.bss'): string[];
  /** A weak function gives way to one of the same name in another file. */
  exported(symbol: string, weak: boolean): string[];
  imported(symbol: string): string[];
  datum(bytes: number, bits: string): string;
  zeros(bytes: number, section: '.data' | '.bss'): string;
}

const gnu: Dialect = {
  suffix: '.s',
  comment: '#',
  opening: ['.intel_syntax noprefix'],
  closing: '.section .note.GNU-stack,"",@progbits',
  instruction: (code) => code,
  section: (name) => [`.section ${name}`, '.balign 16'],
  exported: (symbol, weak) => [`${weak ? '.weak' : '.globl'} ${symbol}`, `.type ${symbol}, @function`],
  imported: () => [],
  datum: (bytes, bits) => `${{ 1: '.byte', 2: '.short', 4: '.long', 8: '.quad' }[bytes]} ${bits}`,
  zeros: (bytes) => `.zero ${bytes}`,
};

const nasm: Dialect = {
  suffix: '.asm',
  comment: ';',
  opening: ['bits 64'],
  closing: 'section .note.GNU-stack noalloc noexec nowrite progbits',
  instruction: inNasm,
  section: (name) => [`section ${name} align=16`],
  exported: (symbol, weak) => [`global ${symbol}:function${weak ? ' weak' : ''}`],
  imported: (symbol) => [`extern ${symbol}`],
  datum: (bytes, bits) => `${{ 1: 'db', 2: 'dw', 4: 'dd', 8: 'dq' }[bytes]} ${bits}`,
  zeros: (bytes, section) => (section === '.bss' ? `resb ${bytes}` : `times ${bytes} db 0`),
};

/** The default first. */
export const dialects: Readonly<Record<string, Dialect>> = { gnu, nasm };
