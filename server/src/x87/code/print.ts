import { identical } from '../extended';
import { bytesOf, type Format, isInteger, sizeWords } from '../format';
import { constants } from '../transcendental';
import { routineOf } from './routines';
import type { Memory, Step } from './steps';

// Code is written in GNU's Intel syntax, where FSUBP and FDIVP mean what Intel's manual says. AT&T syntax swaps them.

const stems = { add: 'add', subtract: 'sub', multiply: 'mul', divide: 'div' } as const;

export const sized = (format: Format, address: string): string => `${sizeWords[bytesOf[format]]} ptr [${address}]`;

const prefix = (format: Format): string => (isInteger(format) ? 'fi' : 'f');

export const loadFrom = (format: Format, address: string): string => `${prefix(format)}ld ${sized(format, address)}`;

/** Pops ST0 into memory. An integer is truncated. */
export const storeTo = (format: Format, address: string): string =>
  `${isInteger(format) ? 'fisttp' : 'fstp'} ${sized(format, address)}`;

/** A step's FPU instructions. Calls and copies are the front end's to write. */
export function printStep(step: Exclude<Step, { op: 'call' | 'copy' }>, address: (memory: Memory) => string): string[] {
  switch (step.op) {
    case 'load': {
      const constant = step.from.kind === 'operand' && step.from.constant;
      const builtIn = constant && (['fldz', 'fld1'] as const).find((name) => identical(constants[name], constant));
      return [builtIn || loadFrom(step.from.format, address(step.from))];
    }
    case 'spill':
      return [storeTo(step.to.format, address(step.to))];
    case 'duplicate':
      return [`fld st(${step.index})`];
    case 'exchange':
      return [`fxch st(${step.index})`];
    case 'builtin':
      return [...routineOf(step.builtin, step.exponent).lines];
    case 'arithmetic': {
      const { operator, other } = step;
      const stem = stems[operator] + (step.reversed && (operator === 'subtract' || operator === 'divide') ? 'r' : '');
      if (other.kind !== 'register') return [`${prefix(other.format)}${stem} ${sized(other.format, address(other))}`];
      const operands = other.into ? `st(${other.index}), st(0)` : `st(0), st(${other.index})`;
      return [`f${stem}${other.pop ? 'p' : ''} ${operands}`];
    }
  }
}

/** NASM's spelling of a line. */
export function inNasm(line: string): string {
  return line
    .replace('tbyte ptr', 'tword')
    .replace(' ptr ', ' ')
    .replace(/\bst\((\d)\)/g, 'st$1')
    .replace('[rip+', '[rel ')
    .replace('@PLT', ' wrt ..plt')
    .replace(/\.L(?=\w)/, 'L');
}
