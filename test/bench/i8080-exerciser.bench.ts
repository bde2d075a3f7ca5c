import { processorTests } from './i8080/published';

/** Apart from the rest, as it takes minutes. */
export async function bench({ corpus }) {
  if (corpus) await processorTests(corpus, ['8080EXM']);
  else console.log('Needs --corpus.');
}
