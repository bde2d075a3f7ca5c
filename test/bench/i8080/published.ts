import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { installBundle } from '../../support/bundle';

/** The totals of superzazu/8080. Its stubs cost what ours do: two instructions a BDOS call and one at exit, 10 cycles each. */
const published = {
  TST8080: { instructions: 651, cycles: 4924, success: /CPU IS OPERATIONAL/ },
  '8080PRE': { instructions: 1061, cycles: 7817, success: /Preliminary tests complete/ },
  CPUTEST: { instructions: 33_971_311, cycles: 255_653_383, success: /CPU TESTS OK/ },
  '8080EXM': { instructions: 2_919_050_698, cycles: 23_803_381_171, success: /(PASS.*?){25}/s },
};

/** Runs tests of the processor through the command line as it ships, in both modes. */
export async function processorTests(corpus: string, names: (keyof typeof published)[]) {
  const installed = await installBundle();
  console.log(
    '| Test | Flags | Passes | Instructions | Cycles | As published | Seconds |\n|---|---|---|--:|--:|---|--:|',
  );
  for (const name of names) {
    installed.write(`${name}.COM`, readFileSync(path.join(corpus, 'cpm', `${name}.COM`)));
    for (const mode of ['lazy', 'eager']) {
      const started = performance.now();
      const command = [installed.script, 'run', `${name}.COM`, '--flags', mode, '--json'];
      const { output, instructions, cycles } = JSON.parse(
        execFileSync(process.execPath, command, { cwd: installed.folder, encoding: 'utf8' }),
      );
      const expected = published[name];
      const same = instructions === expected.instructions && cycles === expected.cycles;
      const seconds = ((performance.now() - started) / 1000).toFixed(1);
      console.log(
        `| ${[name, mode, expected.success.test(output), instructions, cycles, same, seconds].join(' | ')} |`,
      );
    }
  }
  installed.remove();
}
