import type { Language } from '../core/language';
import type { Source } from '../core/source';
import { analyze } from './assembly/analysis';
import { operationNamed } from './assembly/isa/fpu';
import { codeLines, commentOpener, dialectOf } from './assembly/syntax/dialect';
import { rules } from './rules';

/** FLD, FADD and others are also RISC-V, ARM or PowerPC, but never with operands such as these. */
const x86Operand = /%?\bst ?\(?[0-7]?\b|\b[er](?:[a-d]x|[sd]i|[sbi]p)\b|\b(?:[dqt]word|tbyte|real(?:4|8|10))\b/i;
const x87Only =
  /^(?:fi(?:ld|st)|fstp|fxch|fn?init|fld(?:[1z]|pi|cw|l[2gn])|fn?st[cs]w|f\w+env|frstor|f(?:add|mul|subr?|divr?)p$|fchs)/;

/** x86 code that never touches the FPU has nothing for us to show, and is left to other extensions. */
function recognises(source: Source): boolean {
  return codeLines(source, Infinity).some((line) => {
    const [, word = '', operands] = /^(?:\S+: *)?\s*(f\w+)(.*)/i.exec(line) ?? [];
    const mnemonic = word.toLowerCase();
    if (!operationNamed(mnemonic) || /^\s*(?:[:=(]|equ\b|d[bwsd]\b)|\b[vfdsz]\d+\b/i.test(operands)) return false;
    return x87Only.test(mnemonic) || x86Operand.test(operands);
  });
}

export const x87: Language = {
  id: 'x87',
  name: 'x87 assembly',
  suffixes: ['.x87'],
  comments: [[';'], ['#'], ['//'], ['/*', '*/']],
  rules,
  recognises,
  commentIn: (source) => [commentOpener(dialectOf(source).assembler)],
  analyze,
};
