import { createHash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';

/** Room for the schedules of a few thousand loops. */
const capacityBytes = 24 * 2 ** 20;
const overheadBytes = 512;

/** JSON, unlike V8's own format, does not depend on how a value happens to be stored. */
export function fingerprint(input: unknown): string {
  const json = JSON.stringify(input, (_, value) => {
    if (typeof value === 'bigint') return { bigint: String(value) };
    if (typeof value === 'number' && !Number.isFinite(value)) return { number: String(value) };
    if (Object.is(value, -0)) return { number: '-0' };
    if (value instanceof Uint8Array) return { bytes: createHash('sha256').update(value).digest('base64') };
    return value instanceof Map || value instanceof Set ? { entries: [...value] } : value;
  });
  return createHash('sha256').update(json).digest('base64');
}

/** Holds values as bytes, so that their size is known and no reader can change them. The least used go first. */
export class ResultCache<T> {
  private readonly entries = new Map<string, Uint8Array>();
  private bytes = 0;

  constructor(private readonly capacity = capacityBytes) {}

  get(key: string): T | undefined {
    const stored = this.entries.get(key);
    if (!stored) return undefined;
    this.entries.delete(key);
    this.entries.set(key, stored);
    // Typed arrays come back as views of the buffer that is read.
    return deserialize(stored.slice());
  }

  set(key: string, value: T): void {
    this.remove(key);
    const stored = new Uint8Array(serialize(value));
    this.entries.set(key, stored);
    this.bytes += stored.length + overheadBytes;
    for (const oldest of this.entries.keys()) {
      if (this.bytes <= this.capacity) break;
      this.remove(oldest);
    }
  }

  private remove(key: string): void {
    const stored = this.entries.get(key);
    if (stored) this.bytes -= stored.length + overheadBytes;
    this.entries.delete(key);
  }
}
