import { bytes, type Files, run } from '../../i8080/support';

/* MAC.COM and M80.COM as oracles, run on our interpreter. Each gives the bytes by address, or nothing if it finds an error. */

export type Memory = Map<number, number>;

const asCpmText = (text: string) => bytes(`${text.replace(/\r?\n/g, '\r\n')}\r\n\x1a`);
const textOf = (content: Uint8Array) => Buffer.from(content).toString('latin1');

export async function withMac(mac: Uint8Array, text: string): Promise<Memory | undefined> {
  const files: Files = { 'P.ASM': asCpmText(text) };
  const { output } = await run(mac, { files, args: ['P', '$PZ', 'SZ'] });
  if (!/^CP\/M MACRO ASSEM 2.0\s+\w{4}\s+\w+ USE FACTOR/.test(output)) return undefined;
  const memory: Memory = new Map();
  for (const [, record] of textOf(files['P.HEX']).matchAll(/:(\w+)/g)) {
    const fields = Buffer.from(record, 'hex');
    for (const [offset, byte] of fields.subarray(4, 4 + fields[0]).entries())
      memory.set(fields.readUInt16BE(1) + offset, byte);
  }
  return memory;
}

/** For absolute code at 100H. */
export async function withM80(
  m80: Uint8Array,
  l80: Uint8Array,
  text: string,
  length: number,
): Promise<Memory | undefined> {
  const files: Files = { 'P.MAC': asCpmText(` ASEG\n${text}\n END`) };
  if (!(await run(m80, { files, args: ['=P'] })).output.includes('No Fatal error')) return undefined;
  await run(l80, { files, args: ['P,P/N/E'], typed: 'N' });
  return new Map(Array.from(files['P.COM'].subarray(0, length), (byte, offset) => [0x100 + offset, byte]));
}
