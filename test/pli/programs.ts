import type { Options } from '../../server/src/core/options';
import { pli } from '../../server/src/pli/language';
import { contextOf, sourceOf } from '../support/language';

/** Holds eight quotients at once when it is computed as written. */
export const nestedQuotients = 'x0/(1/x1/(1/x2/(1/x3/(1/x4/(1/x5/(1/x6/1/(1/x7/(1/x8))))))))';

export const deepProgram = `test:proc main;
dcl (x,x0,x1,x2,x3,x4,x5,x6,x7,x8) float(53);
x=${nestedQuotients};
end test;`;

export const deepFunction = `f: proc (x1) returns (float(53));
dcl x1 float(53), (x0,x2,x3,x4,x5,x6,x7,x8) float(53) init(1);
return (${nestedQuotients});
end f;`;

export const compile = (text: string, options: Partial<Options> = {}, syntax = 'gnu') =>
  pli.compile(sourceOf(text), { syntax }, contextOf(options));

export async function assembly(text: string, options: Partial<Options> = {}, syntax = 'gnu'): Promise<string> {
  const { output, diagnostics } = await compile(text, options, syntax);
  if (!output) throw new Error(`Not compiled: ${JSON.stringify(diagnostics[0])}`);
  return output.content as string;
}

export const run = (text: string, call = '', options: Partial<Options> = {}) =>
  pli.run(sourceOf(text), { call, args: [] } as never, contextOf(options));

/** Every combination of order and budget. */
export const budgets = (['source', 'best'] as const).flatMap((order) =>
  [2, 3, 4, 5, 6, 7, 8].map((registers) => ({ order, registers, spill: 80 as const })),
);
