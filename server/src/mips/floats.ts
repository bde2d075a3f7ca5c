/** Registers hold signed 64-bit patterns. A single sits in the low half, sign-extended. */
const view = new DataView(new ArrayBuffer(8));

export function toDouble(bits: bigint): number {
  view.setBigInt64(0, bits);
  return view.getFloat64(0);
}

export function fromDouble(value: number): bigint {
  if (Number.isNaN(value)) return 0x7ff7ffffffffffffn;
  view.setFloat64(0, value);
  return view.getBigInt64(0);
}

export function toSingle(bits: bigint): number {
  view.setBigInt64(0, bits);
  return view.getFloat32(4);
}

export function fromSingle(value: number): bigint {
  if (Number.isNaN(value)) return 0x7fbfffffn;
  view.setFloat32(0, value);
  return BigInt(view.getInt32(0));
}
