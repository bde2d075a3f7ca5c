import { hasErrors } from '../../server/src/core/diagnostic';
import { languageById } from '../../server/src/service/detect';
import { folds, outline } from '../../server/src/service/navigation';
import { fileOf, surroundings } from '../support/examples';
import { programs } from '../support/programs';

const uri = 'file:///main';

/** What an editor asks for after each edit, short of the slow waves. */
async function firstWave(id: string, text: string): Promise<void> {
  const file = fileOf(languageById(id), uri, text);
  const analysis = await file.analyze(surroundings);
  if (hasErrors(file.present(analysis.diagnostics))) throw new Error(`The ${id} input has errors`);
  for (const feature of ['lenses', 'hints', 'sides']) analysis[feature]?.();
  outline(analysis, uri);
  folds(analysis, uri);
}

/** CPU milliseconds for one file. Each size does the same number of lines in all, so that each pays for its garbage. */
async function cost(id: string, text: string, rounds: number): Promise<number> {
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) await firstWave(id, text);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / rounds;
}

export async function bench() {
  const sizes = [1000, 10_000, 100_000];
  console.log('| CPU ms | 1,000 lines | 10,000 | 100,000 | Growth |\n|---|--:|--:|--:|---|');
  for (const { name, id, text } of programs) {
    await cost(id, text(1000), 20);
    const times = [];
    for (const lines of sizes) times.push(await cost(id, text(lines), 200_000 / lines));
    const growth = times.slice(1).map((time, index) => `${(time / times[index]).toFixed(1)}x`);
    console.log(`| ${name} | ${times.map((time) => time.toFixed(0)).join(' | ')} | ${growth.join(', ')} |`);
  }
}
