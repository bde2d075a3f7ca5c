import type { Language } from '../core/language';
import type { Source } from '../core/source';
import { analyze } from './assembly/analysis';
import { operationNamed } from './assembly/isa/fpu';
import { codeLines, commentOpener, dialectOf } from './assembly/syntax/dialect';
import { rules } from './rules';

/** FLD, FADD and others are also RISC-V, ARM or PowerPC. These are not. */
const x87Only =
  /^(?:fi(?:ld|st)|fstp|fxch|fn?init|fld(?:[1z]|pi|cw|l[2gn])|fn?st[cs]w|f\w+env|frstor|f(?:add|mul|subr?|divr?)p$|fchs)/;
const x86Only = /%st\b|\bst(?: ?\(|[0-7]\b)|\b(?:[er]?[a-d]x|[er](?:[sd]i|[sbi]p)|real(?:4|8|10))\b|word ?(?:ptr|\[)/i;

/** x86 code that never touches the FPU has nothing for us to show, and is left to other extensions. */
function recognises(source: Source): boolean {
  const code = codeLines(source, Infinity);
  const mnemonics = code.flatMap((line) => {
    const [, word = '', operands] = /^(?:\S+:)?\s*(f\w+)(.*)/i.exec(line.toLowerCase()) ?? [];
    const foreign = /^\s*(?:[:=]|equ\b|d[bwsd]\s)|^\s+[%$]?[vfdsz][ast]?\d+(?:\.\w+)?,|^\(/.test(operands);
    return operationNamed(word) && !foreign ? [word] : [];
  });
  if (mnemonics.some((word) => x87Only.test(word))) return true;
  return mnemonics.length > 0 && code.some((line) => x86Only.test(line));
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
