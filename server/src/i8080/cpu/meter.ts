import { CY, flagTable } from './flags';
import { memorySize } from './state';

/** How flags were used, by one instruction or by many. */
export interface FlagUse {
  /** Executions that set a flag, and that read one. */
  set: number;
  read: number;
  /** Executions that set flags of which none was read. */
  unread: number;
  /** For each flag of `flagTable`: the values that were set, and those of them that were read. */
  readonly values: { set: number; read: number }[];
}

/** The counters of an address. From `Values` on there is one for each flag, of its values that were read. */
enum Counter {
  SetCarry,
  SetOthers,
  SetAll,
  Reads,
  Useful,
  Values,
  Count = Values + 5,
}

/** The counter of the values read, by a flag's bit. */
const valueCounter = new Uint8Array(256);
for (const [index, { flag }] of flagTable.entries()) valueCounter[flag] = Counter.Values + index;

/**
 * Follows each flag's value from the instruction that set it to the first that reads it.
 * The 8080 sets carry, the other four together, or all five; so at most two setters have values standing.
 */
export class FlagMeter {
  private readonly counters = new Float64Array(memorySize * Counter.Count);
  private carrySetter = 0;
  private othersSetter = 0;
  /** Flags whose standing value has not been read. */
  private fresh = 0;
  /** Flags whose setter has had no value read. */
  private idle = 0;
  /** The standing flags of whichever execution set carry. */
  private withCarry = 0;

  set(address: number, flags: number): void {
    const at = address * Counter.Count;
    this.counters[at + (flags === CY ? Counter.SetCarry : flags & CY ? Counter.SetAll : Counter.SetOthers)]++;
    if (flags !== CY) this.othersSetter = at;
    if (flags & CY) this.carrySetter = at;
    this.withCarry = flags & CY ? flags : CY;
    this.fresh |= flags;
    this.idle |= flags;
  }

  read(address: number, flags: number): void {
    const { counters } = this;
    counters[address * Counter.Count + Counter.Reads]++;
    for (let left = flags & this.fresh; left !== 0; left &= left - 1) {
      const flag = left & -left;
      const setter = flag === CY ? this.carrySetter : this.othersSetter;
      counters[setter + valueCounter[flag]]++;
      if (this.idle & flag) {
        counters[setter + Counter.Useful]++;
        this.idle &= flag & this.withCarry ? ~this.withCarry : CY;
      }
    }
    this.fresh &= ~flags;
  }

  /** The sum over some addresses, or over all. A value that still stands unread counts as never read. */
  use(addresses: Iterable<number> = new Uint8Array(memorySize).keys()): FlagUse {
    const use: FlagUse = { set: 0, read: 0, unread: 0, values: flagTable.map(() => ({ set: 0, read: 0 })) };
    for (const address of addresses) {
      const at = address * Counter.Count;
      const { counters } = this;
      const [carry, others, all] = [
        counters[at + Counter.SetCarry],
        counters[at + Counter.SetOthers],
        counters[at + Counter.SetAll],
      ];
      const set = carry + others + all;
      if (set + counters[at + Counter.Reads] === 0) continue;
      use.set += set;
      use.read += counters[at + Counter.Reads];
      use.unread += set - counters[at + Counter.Useful];
      for (const [index, { flag }] of flagTable.entries()) {
        use.values[index].set += all + (flag === CY ? carry : others);
        use.values[index].read += counters[at + Counter.Values + index];
      }
    }
    return use;
  }
}

export const share = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

/** (s - r)/s. It is below the true waste, even below zero, where one setter feeds several readers. */
export const discardRate = ({ set, read }: FlagUse): number => share(set - read, set);
