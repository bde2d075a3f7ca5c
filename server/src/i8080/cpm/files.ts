import { msg } from '../../core/message';
import type { State } from '../cpu/state';
import { type Disk, recordSize } from './disk';
import { Fault } from './fault';
import { defaultBuffer } from './layout';
import { bytesOf, nameIn } from './names';

/** Offsets in a file control block. */
const [DRIVE, NAME, EXTENT, MODULE, COUNT, NEW_NAME, RECORD, RANDOM] = [0, 1, 12, 14, 15, 17, 32, 33];

const extentRecords = 128;
const moduleExtents = 32;
const mostRecords = 0x10000;
const wildcard = 0x3f;

/** What a call returns in A. */
const status = { done: 0, noData: 1, diskFull: 2, noExtent: 4, pastDisk: 6, failed: 0xff } as const;

export function requireDriveA(drive: number): void {
  if (drive === 0) return;
  const letter = String.fromCharCode(0x41 + (drive & 15));
  throw new Fault(
    msg('The program asks for drive {letter}:, but its folder is drive A: and there is no other.', { letter }),
  );
}

const recordsIn = (extent: number, records: number): number =>
  Math.max(0, Math.min(extentRecords, records - extent * extentRecords));

const lastExtent = (records: number): number => Math.floor(Math.max(0, records - 1) / extentRecords);

/** A 32-byte directory entry. Programs count its blocks, of 2 KB each, to find a file's size. */
function directoryEntry(name: string, extent: number, records: number): number[] {
  const count = recordsIn(extent, records);
  const blocks = Array.from({ length: 8 }, (_, block) => [block * 16 < count ? 16 + block : 0, 0]);
  return [0, ...bytesOf(name), extent % moduleExtents, 0, Math.floor(extent / moduleExtents), count, ...blocks.flat()];
}

/**
 * The file calls of the BDOS. Each takes the address of a file control block. That block holds the only record of
 * the position, as programs copy it, alter it, and read through it after a close.
 */
export class FileCalls {
  /** Where records are read to and written from. */
  buffer = defaultBuffer;
  private found: number[][] = [];

  constructor(
    private readonly cpu: State,
    private readonly disk: Disk,
  ) {}

  async open(block: number): Promise<number> {
    const [name] = await this.disk.find(this.name(block));
    const file = name === undefined ? undefined : await this.disk.open(name);
    const extent = this.field(block, EXTENT) % moduleExtents;
    if (!file || extent > lastExtent(file.records)) return status.failed;
    this.cpu.setBytes(block + NAME, directoryEntry(name, extent, file.records).slice(NAME));
    return status.done;
  }

  async close(block: number): Promise<number> {
    const [name] = await this.disk.find(this.name(block));
    if (name === undefined) return status.failed;
    await this.disk.save(name);
    return status.done;
  }

  async searchFirst(block: number): Promise<number> {
    const everything = this.field(block, DRIVE) === wildcard;
    const wanted = everything ? wildcard : this.field(block, EXTENT);
    this.found = [];
    for (const name of await this.disk.find(everything ? '?'.repeat(11) : this.name(block))) {
      const records = await this.disk.records(name);
      for (let extent = 0; extent <= lastExtent(records); extent++) {
        if (wanted === wildcard || wanted === extent) this.found.push(directoryEntry(name, extent, records));
      }
    }
    this.found.reverse();
    return this.searchNext();
  }

  /** The entry is the first of the four in a directory record; the others are marked empty. */
  searchNext(): number {
    const entry = this.found.pop();
    if (!entry) return status.failed;
    this.cpu.setBytes(this.buffer, [...entry, ...new Array(recordSize - entry.length).fill(0xe5)]);
    return status.done;
  }

  async remove(block: number): Promise<number> {
    const names = await this.disk.find(this.name(block));
    for (const name of names) await this.disk.remove(name);
    return names.length > 0 ? status.done : status.failed;
  }

  async make(block: number): Promise<number> {
    const name = this.name(block);
    const extent = this.field(block, EXTENT) % moduleExtents;
    // Making a later extent adds to a file.
    const continues = extent > 0 && (await this.disk.open(name));
    if (!continues && !(await this.disk.make(name))) return status.failed;
    this.cpu.setBytes(block + EXTENT, directoryEntry(name, extent, 0).slice(EXTENT));
    return status.done;
  }

  async rename(block: number): Promise<number> {
    const to = nameIn(this.cpu.bytes(block + NEW_NAME, 11));
    return (await this.disk.rename(this.name(block), to)) ? status.done : status.failed;
  }

  /** The folder keeps no attributes, so this only says whether the file is there. */
  async setAttributes(block: number): Promise<number> {
    return (await this.disk.find(this.name(block))).length > 0 ? status.done : status.failed;
  }

  async read(block: number, access: 'sequential' | 'random'): Promise<number> {
    const record = this.record(block, access);
    const file = await this.disk.open(this.name(block));
    const random = access === 'random';
    if (record >= mostRecords) return random ? status.pastDisk : status.noData;
    if (!file) return status.noData;
    if (record >= file.records) {
      if (!random) return status.noData;
      this.seek(block, record, 0, file.records);
      return record >= (lastExtent(file.records) + 1) * extentRecords ? status.noExtent : status.noData;
    }
    this.cpu.setBytes(this.buffer, file.read(record));
    this.seek(block, record, random ? 0 : 1, file.records);
    return status.done;
  }

  async write(block: number, access: 'sequential' | 'random'): Promise<number> {
    const record = this.record(block, access);
    const file = await this.disk.open(this.name(block));
    const random = access === 'random';
    if (record >= mostRecords) return random ? status.pastDisk : status.diskFull;
    if (!file) return status.noData;
    if (!this.disk.write(file, record, this.cpu.bytes(this.buffer, recordSize))) return status.diskFull;
    this.seek(block, record, random ? 0 : 1, file.records);
    return status.done;
  }

  async computeSize(block: number): Promise<number> {
    const [name] = await this.disk.find(this.name(block));
    this.setRandom(block, name === undefined ? 0 : await this.disk.records(name));
    return name === undefined ? status.failed : status.done;
  }

  markPosition(block: number): number {
    this.setRandom(block, this.record(block, 'sequential'));
    return status.done;
  }

  private field(block: number, offset: number): number {
    return this.cpu.memory[(block + offset) & 0xffff];
  }

  private name(block: number): string {
    const drive = this.field(block, DRIVE) & 0x1f;
    // As in CP/M, 0 and 31 both mean the current drive.
    if (drive !== 0 && drive !== 0x1f) requireDriveA(drive - 1);
    return nameIn(this.cpu.bytes(block + NAME, 11));
  }

  private record(block: number, access: 'sequential' | 'random'): number {
    if (access === 'random') return this.cpu.word(block + RANDOM) | (this.field(block, RANDOM + 2) << 16);
    const extent = (this.field(block, MODULE) & 0x3f) * moduleExtents + (this.field(block, EXTENT) % moduleExtents);
    return extent * extentRecords + this.field(block, RECORD);
  }

  /** Leaves the block in the record's extent, even if `advance` then puts it just past that extent's end. */
  private seek(block: number, record: number, advance: number, records: number): void {
    const extent = Math.floor(record / extentRecords);
    this.cpu.setBytes(block + EXTENT, [extent % moduleExtents]);
    this.cpu.setBytes(block + MODULE, [Math.floor(extent / moduleExtents)]);
    this.cpu.setBytes(block + COUNT, [recordsIn(extent, records)]);
    this.cpu.setBytes(block + RECORD, [(record % extentRecords) + advance]);
  }

  private setRandom(block: number, record: number): void {
    this.cpu.setBytes(block + RANDOM, [record, record >> 8, record >> 16]);
  }
}
