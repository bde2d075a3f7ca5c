import type { Language } from '../core/language';
import type { Source } from '../core/source';
import { analyze } from './analysis';
import { zilogSpellings } from './asm/foreign';
import { statementsOf } from './asm/statement';
import { compile } from './compile';
import { forms } from './isa/forms';
import { rules } from './rules';
import { run } from './run';

/** Operands that only the 8080 would give a mnemonic that others have too, as x86 has SHLD and the 6800 LDAX. */
const tellingOperands =
  /^(?:(?:MVI|LXI) \w+ ?,|(?:INX|DCX|DAD|LDAX|STAX) [BDH]$|(?:INR|DCR|XRA|ANA|ORA) [A-EHLM]$|MOV [A-EHLM] ?, ?[A-EHLM]$|(?:PUSH|POP) PSW$|(?:LHLD|SHLD) [^,]+$)/;

function recognises({ lines }: Source): boolean {
  let [statements, known, telling] = [0, 0, 0];
  for (const whole of lines.slice(0, 3000)) {
    const line = whole.slice(0, 200);
    for (const { key, directive, start, end } of statementsOf(line, { dialect: 'mac', isMacro: () => false })) {
      if (key === '.8080' || key === 'MACLIB') telling++;
      if (directive || !key) continue;
      statements++;
      known += Number(forms.has(key)) - Number(zilogSpellings.has(key));
      telling += Number(
        tellingOperands.test(`${key} ${line.slice(start, end).trim().replace(/\s+/g, ' ').toUpperCase()}`),
      );
    }
  }
  // The rest may be macros.
  return telling >= 5 || (telling > 0 && known >= 0.5 * statements);
}

export const i8080: Language = {
  id: 'i8080',
  name: '8080 assembly',
  suffixes: ['.8080', '.com'],
  binarySuffixes: ['.com'],
  comments: [[';']],
  rules,
  recognises,
  analyze,
  compile,
  run,
};
