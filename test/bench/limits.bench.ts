import { languages } from '../../server/src/languages';
import { awkward, pastLimits } from '../robustness/oversized';
import { installBundle } from '../support/bundle';

/** How long the command line takes to answer, start included, under a 512 MB heap. */
export async function bench() {
  const installed = await installBundle();
  async function measure(label: string, name: string, text: string, run?: string[]) {
    installed.write(name, text);
    const started = performance.now();
    const { status, stdout } = await installed.slotwise(run ? 'run' : 'check', name, '--json', ...(run ?? []));
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    const codes = new Set(Array.from(stdout.matchAll(/"code":"(.*?)"/g), (match) => match[1]));
    console.log(`| ${label} | ${seconds} | ${status} | ${[...codes].join(', ')} |`);
  }
  console.log('| Input | Seconds | Status | Diagnostics |\n|---|--:|---|---|');
  for (const { name, text, run } of pastLimits) await measure(name, name, text(), run);
  for (const { id, suffixes } of languages) {
    for (const [kind, text] of Object.entries(awkward))
      await measure(`${id}: ${kind}`, `awkward${suffixes[0]}`, text());
  }
  installed.remove();
}
