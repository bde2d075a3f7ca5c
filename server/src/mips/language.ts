import type { Language } from '../core/language';
import { msg } from '../core/message';
import type { Source } from '../core/source';
import { analyze } from './analysis';
import { compile } from './compile';
import { formsOf } from './isa';
import { parseLatency } from './latency';
import { searchTask } from './pipeline/search';
import { rules } from './rules';
import { run } from './sim/run';
import { splitLine } from './syntax/lines';
import { verify } from './verify/verify';

/** Mnemonics that ARM, RISC-V, PowerPC and 32-bit MIPS do not share, on registers as the textbooks write them. */
const telling =
  /^(?:d(?:add|sub)(?:i|u|iu|ui)?|ds[lr][la]|[ls]\.d|[ls]dc1|(?:add|sub|mul|div)\.d|(?:add|sub|mult|div)d|b(?:eq|ne)z)$/i;

function recognises({ lines, uri }: Source): boolean {
  const statements = lines.slice(0, 2000).map((line, at) => splitLine(line.slice(0, 200), uri, at));
  const code = statements.filter(({ head }) => head && !/^[.#]/.test(head.text));
  const known = code.filter(({ head }) => formsOf(head?.text ?? '').length > 0);
  const plain = known.some(({ head, operands }) => {
    const name = head?.text ?? '';
    if (/^(?:halt|syscall)$/i.test(name) && statements.some((each) => each.head?.text.toLowerCase() === '.code'))
      return true;
    return telling.test(name) && (/^[rf]\d/i.test(operands[0]?.text ?? '') || /^dadd(?:i|ui)$/i.test(name));
  });
  return plain && known.length >= 0.8 * code.length;
}

export const mips: Language = {
  id: 'mips-dlx',
  name: 'MIPS64 and DLX',
  suffixes: ['.mips', '.dlx'],
  comments: [[';'], ['#'], ['//']],
  rules,
  tasks: [searchTask],
  recognises,
  optionProblem: ({ latency }) =>
    latency === undefined || parseLatency(latency)
      ? undefined
      : msg(
          'Cannot read the latencies {latency}. Write textbook, winmips64, edumips64, or figures such as add:4,mul:7.',
          { latency },
        ),
  analyze,
  compile,
  run,
  verify,
};
