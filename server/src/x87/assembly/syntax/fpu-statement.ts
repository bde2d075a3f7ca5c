import { distance } from 'fastest-levenshtein';
import { type Message, msg } from '../../../core/message';
import { nearest } from '../../../core/spelling';
import { generalRegister } from '../isa/cpu';
import { type Effect, intelMeaning, type Operand, type Operation, operations } from '../isa/fpu';
import type { Assembler } from './dialect';

export type Reading =
  | { readonly operation: Operation; readonly effect: Effect }
  | { readonly problem: Message /** No macro from elsewhere could put it right. */; readonly certain: boolean };

/** An operation's forms as this syntax writes them. */
export function formsOf({ forms }: Operation, assembler: Assembler, att: boolean): string[][] {
  return forms.map((form) => {
    const operands = form === '' ? [] : form.split(', ');
    if (att) return operands.map((operand) => operand.replace(/^(?=st|ax)/, '%')).reverse();
    return assembler === 'nasm' ? operands.map((operand) => operand.replace(/[()]/g, '')) : operands;
  });
}

export function readFpu(written: Operation, given: readonly Operand[], assembler: Assembler, att: boolean): Reading {
  const { mnemonic } = written;
  if (given.some(Number.isNaN)) return { problem: msg('The register cannot be worked out.'), certain: false };
  if (given.some((operand) => typeof operand === 'number' && (operand < 0 || operand > 7))) {
    return { problem: msg('The FPU has only ST0 to ST7.'), certain: true };
  }
  // NASM alone lets these go without an operand.
  const operands = assembler === 'nasm' && given.length === 0 && /^f(?:ld|stp?)$/.test(mnemonic) ? [1] : given;
  const places = operands.filter((operand) => typeof operand === 'string');
  // In 32-bit Intel syntax, `r8` is a name like any other.
  const isCpuRegister = (place: string): boolean =>
    (att ? place[0] === '%' : !/^r/i.test(place)) && generalRegister.test(place.replace('%', ''));
  if (places.some(isCpuRegister) && !written.forms.includes('ax')) {
    return {
      problem: msg('{mnemonic} cannot reach a general register. Go through memory.', { mnemonic }),
      certain: true,
    };
  }
  const operation = att ? intelMeaning(written, operands) : written;
  const effect = places.includes('') ? undefined : operation.effect(operands);
  if (effect) return { operation, effect };
  const forms = formsOf(written, assembler, att).map((form) => [mnemonic, form.join(', ')].join(' ').trim());
  return {
    problem: msg('No form takes these operands. The forms are: {forms}', { forms: forms.join(' | ') }),
    certain: !places.some((place) => /^[\w.$?@]/.test(place) && !place.includes('%')),
  };
}

const mnemonics = [...operations.keys()];

/** The FPU instruction that a word is one slip away from. */
export function misspelt(word: string): string | undefined {
  const meant = /^f[a-z\d]{2,8}$/.test(word) ? nearest(word, mnemonics) : undefined;
  const letters = (text: string): string => [...text].sort().join('');
  return meant && (distance(word, meant) === 1 || letters(word) === letters(meant)) ? meant : undefined;
}
