import type { Folder } from '../../core/host';
import { UsageError } from '../../core/language';
import { msg } from '../../core/message';
import { i8080Limits } from '../limits';
import { Fault } from './fault';
import { fromHostName, matches, toHostName } from './names';

export const recordSize = 128;
const endOfText = 0x1a;

export class DiskFile {
  changed = false;
  size: number;

  constructor(private bytes: Uint8Array) {
    this.size = bytes.length;
  }

  get records(): number {
    return Math.ceil(this.size / recordSize);
  }

  get content(): Uint8Array {
    return this.bytes.subarray(0, this.size);
  }

  /** A host's file may end inside a record, where CP/M expects Ctrl-Z. */
  read(record: number): Uint8Array {
    const bytes = new Uint8Array(recordSize).fill(endOfText);
    bytes.set(this.content.subarray(record * recordSize, (record + 1) * recordSize));
    return bytes;
  }

  write(record: number, bytes: Uint8Array): void {
    const end = Math.max(record + 1, this.records) * recordSize;
    if (end > this.bytes.length) {
      const grown = new Uint8Array(2 * end);
      grown.set(this.content);
      this.bytes = grown;
    }
    this.bytes.fill(endOfText, this.size, this.records * recordSize);
    this.bytes.set(bytes, record * recordSize);
    this.size = end;
    this.changed = true;
  }
}

/** The folder as drive A. A file is worked on in memory, and written back when it is closed or the run ends. */
export class Disk {
  /** The host's name for each file. */
  private directory?: Map<string, string>;
  private readonly loaded = new Map<string, DiskFile>();
  private filesMade = 0;
  private bytesAdded = 0;

  constructor(private readonly folder: Folder) {}

  async find(pattern: string): Promise<string[]> {
    const directory = await this.names();
    if (!pattern.includes('?')) return directory.has(pattern) ? [pattern] : [];
    return [...directory.keys()].filter((name) => matches(pattern, name)).sort();
  }

  async open(name: string): Promise<DiskFile | undefined> {
    const hostName = (await this.names()).get(name);
    if (hostName === undefined || this.loaded.has(name)) return this.loaded.get(name);
    const bytes = await this.folder.read(hostName);
    if (!bytes) return undefined;
    if (bytes.length > i8080Limits.fileBytes) {
      throw new Fault(msg('{name} is larger than the 8 MB that a CP/M file can hold.', { name: hostName }));
    }
    const file = new DiskFile(bytes);
    this.loaded.set(name, file);
    return file;
  }

  /** A file's length, as far as CP/M can count. Listing a folder must not keep all of it in memory. */
  async records(name: string): Promise<number> {
    const hostName = (await this.names()).get(name);
    const size = this.loaded.get(name)?.size ?? (hostName ? (await this.folder.read(hostName))?.length : 0) ?? 0;
    return Math.ceil(Math.min(size, i8080Limits.fileBytes) / recordSize);
  }

  /** An empty file, in place of any of that name. False if the name is not legal or the directory is full. */
  async make(name: string): Promise<boolean> {
    const directory = await this.names();
    const hostName = directory.get(name) ?? toHostName(name);
    if (hostName === undefined || (!directory.has(name) && ++this.filesMade > i8080Limits.newFiles)) return false;
    await this.change(hostName, () => this.folder.write(hostName, new Uint8Array()));
    directory.set(name, hostName);
    this.loaded.delete(name);
    return true;
  }

  /** False if the disk is full. */
  write(file: DiskFile, record: number, bytes: Uint8Array): boolean {
    const growth = Math.max(0, (record + 1) * recordSize - file.size);
    if (this.bytesAdded + growth > i8080Limits.diskBytes) return false;
    this.bytesAdded += growth;
    file.write(record, bytes);
    return true;
  }

  async remove(name: string): Promise<void> {
    const directory = await this.names();
    const hostName = directory.get(name);
    if (hostName === undefined) return;
    await this.change(hostName, () => this.folder.remove(hostName));
    directory.delete(name);
    this.loaded.delete(name);
  }

  /** False if there is no such file, or the new name is taken or not legal. */
  async rename(from: string, to: string): Promise<boolean> {
    const directory = await this.names();
    const [oldName, newName] = [directory.get(from), toHostName(to)];
    if (oldName === undefined || newName === undefined || directory.has(to)) return false;
    await this.save(from);
    await this.change(oldName, () => this.folder.rename(oldName, newName));
    directory.delete(from);
    directory.set(to, newName);
    this.loaded.delete(from);
    return true;
  }

  /** Writes a file back if it has changed, and frees its memory. */
  async save(name: string): Promise<void> {
    const [file, hostName] = [this.loaded.get(name), this.directory?.get(name)];
    this.loaded.delete(name);
    if (file?.changed && hostName) await this.change(hostName, () => this.folder.write(hostName, file.content));
  }

  async saveAll(): Promise<void> {
    for (const name of [...this.loaded.keys()]) await this.save(name);
  }

  private async names(): Promise<Map<string, string>> {
    if (this.directory) return this.directory;
    this.directory = new Map();
    for (const hostName of await this.folder.list()) {
      const name = fromHostName(hostName);
      // Of two names that differ only in case, CP/M's own spelling wins.
      if (name && (!this.directory.has(name) || hostName === toHostName(name))) this.directory.set(name, hostName);
    }
    return this.directory;
  }

  private async change(name: string, action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (error instanceof UsageError) throw new Fault(error.problem);
      const cause = error instanceof Error ? error.message : String(error);
      throw new Fault(msg('The program cannot change {name}: {cause}', { name, cause }));
    }
  }
}
