import { UsageError } from '../../core/language';
import { msg } from '../../core/message';
import type { State } from '../cpu/state';
import { bytesOf, parseFileName } from './names';

/* CP/M's memory. The system itself is only a RET at each entry, which runs after the call has been served. */

export const warmBoot = 0x0000;
export const ioByte = 0x0003;
export const bdosVector = 0x0005;
const defaultBlocks = [0x005c, 0x006c];
export const defaultBuffer = 0x0080;
/** Where a .com file is loaded and started. */
export const programStart = 0x0100;

export const systemStart = 0xfc00;
export const bdosEntry = 0xfc06;
export const diskParameters = 0xfc10;
export const allocationMap = 0xfc20;
const initialStack = 0xfefe;
const biosTable = 0xff00;
export const biosEntries = 0xff40;

// biome-ignore format: a list
export const biosCalls = [
  'BOOT', 'WBOOT', 'CONST', 'CONIN', 'CONOUT', 'LIST', 'PUNCH', 'READER', 'HOME', 'SELDSK', 'SETTRK', 'SETSEC', 'SETDMA',
  'READ', 'WRITE', 'LISTST', 'SECTRAN',
] as const;

export const warmBootEntry = biosTable + 3 * biosCalls.indexOf('WBOOT');

const [JMP, RET] = [0xc3, 0xc9];

export function installSystem(cpu: State, args: readonly string[]): void {
  const jump = (from: number, to: number): void => cpu.setBytes(from, [JMP, to, to >> 8]);
  jump(warmBoot, warmBootEntry);
  jump(bdosVector, bdosEntry);
  cpu.memory[bdosEntry] = RET;
  for (const index of biosCalls.keys()) {
    jump(biosTable + 3 * index, biosEntries + index);
    cpu.memory[biosEntries + index] = RET;
  }
  // An 8 MB disk: 64 records a track, 4,096 blocks of 2 KB, and 1,024 directory entries in the first 16.
  cpu.setBytes(diskParameters, [64, 0, 4, 15, 0, 0xff, 0x0f, 0xff, 0x03, 0xff, 0xff, 0, 0, 0, 0]);
  cpu.setWord(allocationMap, 0xffff);
  // The stack holds a zero, so a program may end by returning.
  cpu.sp = initialStack;

  const tail = args
    .map((word) => ` ${word}`)
    .join('')
    .toUpperCase();
  if (tail.length > 126 || /[^ -~]/.test(tail)) {
    throw new UsageError(msg('A CP/M command line holds at most 126 characters, all ASCII.'));
  }
  const words = tail.trim().split(/ +/);
  for (const [index, block] of defaultBlocks.entries()) cpu.setBytes(block, parseFileName(words[index] ?? ''));
  cpu.setBytes(defaultBuffer, [tail.length, ...bytesOf(tail)]);
}
