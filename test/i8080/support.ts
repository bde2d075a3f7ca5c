import type { Folder } from '../../server/src/core/host';
import type { RunRequest } from '../../server/src/core/language';
import { words } from '../../server/src/core/message';
import { createSource } from '../../server/src/core/source';
import { assemble } from '../../server/src/i8080/asm/assemble';
import type { Program } from '../../server/src/i8080/asm/program';
import { Fault } from '../../server/src/i8080/cpm/fault';
import { Machine } from '../../server/src/i8080/cpm/machine';
import { flagTable } from '../../server/src/i8080/cpu/flags';
import { FlagMeter } from '../../server/src/i8080/cpu/meter';
import { Flow } from '../../server/src/i8080/flow/liveness';
import { i8080 } from '../../server/src/i8080/language';
import { contextOf, sourceOf } from '../support/language';

export type Files = Record<string, Uint8Array>;

export const bytes = (text: string) => new Uint8Array(Buffer.from(text, 'latin1'));
export const hexOf = (content: Uint8Array) => Buffer.from(content).toString('hex').toUpperCase();

export function memoryFolder(files: Files): Folder {
  return {
    list: async () => Object.keys(files),
    read: async (name) => files[name]?.slice(),
    async write(name, content) {
      files[name] = content.slice();
    },
    async remove(name) {
      delete files[name];
    },
    async rename(from, to) {
      files[to] = files[from];
      delete files[from];
    },
  };
}

interface Setting extends Partial<RunRequest> {
  files?: Files;
  typed?: string;
}

export function requestOf({ files = {}, typed = '', ...rest }: Setting = {}): RunRequest {
  const keys = [...typed];
  const terminal = { write() {}, ready: () => keys.length > 0, read: async () => keys.shift() };
  return { args: [], folder: memoryFolder(files), terminal, ...rest };
}

/** Runs a source, or a .com file, and gives the fields of `--json` with the messages in words. */
export async function run(program: string | Uint8Array, setting: Setting = {}) {
  const [text, image] = typeof program === 'string' ? [program] : ['', program];
  const outcome = await i8080.run(sourceOf(text as string), requestOf({ image, ...setting }), contextOf());
  const problems = outcome.diagnostics.map(({ span, code, message }) => `${span.line + 1} ${code}: ${words(message)}`);
  // biome-ignore lint/suspicious/noExplicitAny: JSON
  return { ...(outcome.json as Record<string, any>), ok: outcome.ok, problems, outcome };
}

export const assembled = (text: string, name = 'main.asm', files = {}, options = {}) =>
  assemble(createSource(`file:///${name}`, text), contextOf(options, files));

/** Runs a program, and sets each flag value that the analysis calls dead against what was read. */
export async function auditLiveness(program: Program, setting: Setting = {}) {
  const meter = new FlagMeter();
  const machine = new Machine({ ...program, entry: program.origin }, requestOf(setting), meter);
  await machine.run(contextOf()).catch((error) => {
    if (!(error instanceof Fault)) throw error;
  });
  const flow = new Flow(program);
  const audit = { set: 0, dead: 0, wrong: [] as string[] };
  for (const node of flow.nodes) {
    const { values } = meter.use([node.instruction.address]);
    for (const [index, { flag, name }] of flagTable.entries()) {
      audit.set += values[index].set;
      if (!(node.operation.sets & flag & ~flow.live(node))) continue;
      audit.dead += values[index].set;
      if (values[index].read > 0) audit.wrong.push(`${name} of line ${node.instruction.span.line + 1}`);
    }
  }
  return audit;
}
