import { expect, test } from 'vitest';
import { languages } from '../../server/src/languages';
import { fuzz, fuzzInput } from './fuzz';

// `npm run bench -- fuzz` goes on from here to 100,000 inputs.
test.for(languages)('$name survives 500 mutations of its examples', async (language) => {
  for (let seed = 0; seed < 500; seed++) {
    const fault = await fuzz(language, seed).catch((error) => error.stack);
    expect(fault, `seed ${seed}:\n${fuzzInput(language, seed).text}\n`).toBeUndefined();
  }
});
