import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { hex } from '../../server/src/c6000/sim/stop';
import { load } from '../c6000/sim/support';

const word = '(?:(?:[\\dA-F] {0,3}){7,9}h|(?:[\\dA-F] ?){7}[\\dA-F])';
const register = '[AB]\\d+';
const cell = new RegExp(`\\b(?:(${register}):)?(${register})\\s+(${word})(?:\\s+(${word})\\b)?`, 'gi');
const wordOf = (text: string) => Number.parseInt(text.replace(/[ h]/g, ''), 16) | 0;

/** Each has an instruction, and tables of registers side by side: the first before it, the last after it. */
function* examplesIn(manual: string) {
  for (const block of manual.replaceAll('–', '-').split(/^\s*Example(?: \d+)?(?= +[A-Z])/m)) {
    const [title, ...lines] = block
      .split(/\f|Syntax/)[0]
      .trim()
      .split('\n');
    const instruction = title.split(';')[0];
    const heading = lines.find((line) => line.trim());
    if (
      !heading?.includes('Before instruction') ||
      /\*|^(B|MVC|ADDKPC|BDEC|BPOS|BNOP|(ADD|SUB)A[BHWD])\b/.test(instruction)
    )
      continue;
    const middle = heading.indexOf('instruction') + 'instruction'.length - 2;
    const [before, after] = [{}, {}];
    for (const line of lines) {
      for (const { index, 1: high, 2: low, 3: first, 4: second } of line.matchAll(cell)) {
        const values = high && second ? { [high]: wordOf(first), [low]: wordOf(second) } : { [low]: wordOf(first) };
        Object.assign(index < middle ? before : after, values);
      }
    }
    yield { instruction: instruction.replace(/\s+/g, ' '), before, after };
  }
}

/** Runs the worked examples of TI's instruction set manual that compute registers from registers. */
export async function compareManual(corpus: string) {
  const pdf = path.join(corpus, 'manuals', 'spru189f.pdf');
  const manual = execFileSync('pdftotext', ['-layout', pdf, '-'], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  const examples = [...examplesIn(manual)];
  let same = 0;
  console.log('\n| Example | Difference |\n|---|---|');
  for (const { instruction, before, after } of examples) {
    const difference = await load(` ${instruction.replace(/\.[LSMD][12]X?/i, '')}`).then(
      async (call) => {
        const { problem, registers } = await call('', { registers: before });
        const results = Object.keys(after).filter((name) => instruction.split(',').at(-1).includes(name));
        const wrong = results.filter((name) => registers.get(name) !== after[name]);
        if (results.length === 0) return 'no result is printed';
        return (
          problem ??
          wrong.map((name) => `${name} is ${hex(registers.get(name))}, printed ${hex(after[name])}`).join('; ')
        );
      },
      (error) => error.message,
    );
    if (difference) console.log(`| ${instruction} | ${difference} |`);
    else same++;
  }
  console.log(`\n${same} of ${examples.length} worked examples give the printed result.`);
}
