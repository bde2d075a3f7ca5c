import { expect, test } from 'vitest';
import { mips } from '../../server/src/mips/language';
import { contextOf, sourceOf } from '../support/language';
import { randomLoop, simulator } from './randomLoops';

const loops = Number(process.env.SLOTWISE_MIPS_LOOPS ?? 200);

test('random loops equal their source, pipelined or unrolled, for short and long runs', async () => {
  let rewritten = 0;
  for (let seed = 0; seed < loops; seed++) {
    const options = {
      delaySlot: seed % 2 ? 'on' : 'off',
      noAlias: seed % 3 > 0,
      latency: seed % 5 ? 'textbook' : 'winmips64',
    } as const;
    const { text, inputs } = randomLoop(seed, options.delaySlot === 'on');
    const original = await simulator(text, options);
    for (const unroll of [undefined, 2 + (seed % 4)]) {
      const { output } = await mips.compile(sourceOf(text), { unroll }, contextOf(options));
      const generated = await simulator(output.content, options);
      if (output.content.includes('loop_kernel')) rewritten++;
      for (const trips of [0, 1, 2, 3, 4, 5, 6, 8, 13]) {
        const registers = inputs(trips, !options.noAlias && trips % 4 !== 1);
        if (String(generated(registers)) === String(original(registers))) continue;
        expect.fail(`seed ${seed}, ${trips} trips\n${text}\n${output.content}`);
      }
    }
  }
  expect(rewritten).toBeGreaterThan(1.4 * loops);
});
