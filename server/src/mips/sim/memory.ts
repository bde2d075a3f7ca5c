/** Sparse and little-endian. Accesses are aligned, so each lies within one doubleword. */
export class Memory {
  readonly cells = new Map<number, bigint>();

  /** `background` is what a doubleword holds until it is written. */
  constructor(private readonly background: (cell: number) => bigint = () => 0n) {}

  cell(index: number): bigint {
    return this.cells.get(index) ?? this.background(index);
  }

  /** Signed. */
  read(address: number, bytes: number): bigint {
    const index = cellOf(address);
    const cell = this.cell(index);
    return bytes === 8 ? cell : BigInt.asIntN(bytes * 8, cell >> BigInt((address - index * 8) * 8));
  }

  write(address: number, bytes: number, value: bigint): void {
    const index = cellOf(address);
    const shift = BigInt((address - index * 8) * 8);
    const mask = ((1n << BigInt(bytes * 8)) - 1n) << shift;
    this.cells.set(
      index,
      bytes === 8 ? value : BigInt.asIntN(64, (this.cell(index) & ~mask) | ((value << shift) & mask)),
    );
  }

  /** Up to a zero byte, or `length` bytes. */
  text(address: number, length = 4096): string {
    const bytes: number[] = [];
    while (bytes.length < length) {
      const byte = Number(this.read(address + bytes.length, 1)) & 0xff;
      if (byte === 0) break;
      bytes.push(byte);
    }
    return new TextDecoder().decode(new Uint8Array(bytes));
  }
}

export const cellOf = (address: number): number => Math.floor(address / 8);
