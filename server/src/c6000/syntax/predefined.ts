import type { Cpu } from '../../core/options';

/** Release 7.4, the last to support all six CPUs. */
const assemblerVersion = 7_004_000;

/** The constants that TI's assembler defines, for a little-endian target. */
export function predefinedConstants(cpu: Cpu): Map<string, number> {
  const c64 = cpu === 'c64x' || cpu === 'c64x+' || cpu === 'c674x';
  const c67 = cpu === 'c67x' || cpu === 'c67x+' || cpu === 'c674x';
  const families = {
    '6X': true,
    '60': true,
    '6000': true,
    '6200': cpu === 'c62x',
    '6400': c64,
    '6400_PLUS': cpu === 'c64x+' || cpu === 'c674x',
    '6700': c67,
    '6700_PLUS': cpu === 'c67x+' || cpu === 'c674x',
    '6740': cpu === 'c674x',
    '6600': false,
  };
  return new Map([
    ...Object.entries(families).flatMap(([family, is]): [string, number][] => [
      [`.TMS320C${family.replace(/(?<=6[247])00/, '')}`, Number(is)],
      [`.TMS320C${family}`, Number(is)],
      ...(is ? [[`_TMS320C${family}`, 1] as [string, number]] : []),
    ]),
    ['.LITTLE_ENDIAN', 1],
    ['.BIG_ENDIAN', 0],
    ['_LITTLE_ENDIAN', 1],
    ['.SMALL_MODEL', 1],
    ['.LARGE_MODEL', 0],
    ['.LARGE_MODEL_OPTION', 0],
    ['.ASSEMBLER_VERSION', assemblerVersion],
    ['$asmver', assemblerVersion],
    ['__TI_ASSEMBLER_VERSION__', assemblerVersion],
    ['__ASSEMBLER__', 1],
    ['__ASSEMBLY__', 1],
  ]);
}

/** Names that the tools set for other targets and object formats. A test of one is false, and no mistake. */
export function isOtherTarget(name: string): boolean {
  return /^(?:__TI_\w+|_+TMS320C\w+|\.T(?:MS|I_)\w+|_+BIG_ENDIAN_*)$/i.test(name);
}
