// OpenSSL's C64x+ hashes lean on SPLOOP and circular addressing, and their headers state their cycles a byte.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { load } from '../c6000/sim/support';

/** The first 64 bits of the fraction of a square root, from which SHA-2 starts. */
function rootFraction(prime: number): bigint {
  let root = 0n;
  for (let bit = 1n << 66n; bit > 0n; bit >>= 1n) if ((root | bit) ** 2n <= BigInt(prime) << 128n) root |= bit;
  return BigInt.asUintN(64, root);
}

const roots = [2, 3, 5, 7, 11, 13, 17, 19].map(rootFraction);
const high = (value: bigint) => Number(value >> 32n);

const hashes = [
  { name: 'sha1', block: 64, state: [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0] },
  { name: 'sha256', block: 64, state: roots.map(high) },
  { name: 'sha512', block: 128, state: roots.flatMap((root) => [Number(BigInt.asUintN(32, root)), high(root)]) },
];

/** `folder` holds NAME-c64xplus.asm for each hash. */
export async function bench({ openssl: folder }) {
  if (!folder) return console.log('Needs --openssl.');
  console.log('| Hash | Digest equals that of Node | Cycles a byte |\n|---|---|--:|');
  for (const { name, block, state } of hashes) {
    const padded = Buffer.from(Array.from({ length: 16 * block }, (_, at) => at * 7));
    const message = Buffer.from(padded.subarray(0, -block / 2));
    padded.fill(0, message.length)[message.length] = 0x80;
    padded.writeUInt32BE(8 * message.length, padded.length - 4);

    const run = await load(readFileSync(path.join(folder, `${name}-c64xplus.asm`), 'utf8'), 'c64x+');
    const { values, cycles, problem } = await run(`${name}_block_data_order(u32{${state}}, u8{${[...padded]}}, 16)`);
    const digest = Buffer.from(Uint32Array.from(values[0]).buffer)[name === 'sha512' ? 'swap64' : 'swap32']();
    const same = digest.equals(createHash(name).update(message).digest());
    console.log(`| ${name} | ${problem ?? same} | ${(cycles / padded.length).toFixed(2)} |`);
  }
}
