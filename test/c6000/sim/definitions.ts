/*
 * The integer instructions as TI's manuals define them, on unbounded integers and with nothing shared with the
 * simulator. Sources are unsigned bit patterns in the order that they are written.
 */

type Definition = (a: bigint, b: bigint) => bigint;
type Reading = (word: bigint) => bigint;

const signed =
  (bits: number, at = 0): Reading =>
  (word) =>
    BigInt.asIntN(bits, word >> BigInt(bits * at));
const unsigned =
  (bits: number, at = 0): Reading =>
  (word) =>
    BigInt.asUintN(bits, word >> BigInt(bits * at));
const [s32, u32, s40, u40] = [signed(32), unsigned(32), signed(40), unsigned(40)];
const [lo, hi, ulo, uhi] = [signed(16), signed(16, 1), unsigned(16), unsigned(16, 1)];
const byte = (word: bigint, at: number) => unsigned(8, at)(word);
const bit = (word: bigint, at: number) => unsigned(1, at)(word);

const min = (a: bigint, b: bigint) => (a < b ? a : b);
const max = (a: bigint, b: bigint) => (a > b ? a : b);
const abs = (a: bigint) => max(a, -a);
const sat = (bits: number, value: bigint) => max(-(2n ** BigInt(bits - 1)), min(value, 2n ** BigInt(bits - 1) - 1n));
const usat = (bits: number, value: bigint) => max(0n, min(value, 2n ** BigInt(bits) - 1n));
const sum = (values: bigint[]) => values.reduce((total, value) => total + value);
const downFrom = (count: number) => Array.from({ length: count }, (_, at) => count - 1 - at);

/** Fields of one width, the most significant first. */
const join = (bits: number, ...fields: bigint[]) =>
  fields.reduce((word, field) => (word << BigInt(bits)) | BigInt.asUintN(bits, field), 0n);

/** Each lane of `bits` bits gives a field of `width` bits. */
function lanes(
  read: typeof signed,
  bits: number,
  lane: (x: bigint, y: bigint) => bigint | boolean,
  width = bits,
): Definition {
  return (a, b) => join(width, ...downFrom(32 / bits).map((at) => BigInt(lane(read(bits, at)(a), read(bits, at)(b)))));
}

const product =
  (first: Reading, second: Reading): Definition =>
  (a, b) =>
    first(a) * second(b);
const fraction =
  (first: Reading, second: Reading): Definition =>
  (a, b) =>
    sat(32, 2n * first(a) * second(b));
const byteProducts = (read: typeof signed, a: bigint, b: bigint) =>
  downFrom(4).map((at) => read(8, at)(a) * byte(b, at));
const both =
  (odd: Definition, even: Definition): Definition =>
  (a, b) =>
    join(32, odd(a, b), even(a, b));
const leading = (bits: number, word: bigint, value: bigint) =>
  BigInt([...downFrom(bits).map((at) => bit(word, at)), 1n - value].indexOf(1n - value));
const rounded = (value: bigint) => sat(32, value + 0x8000n) >> 16n;
const shifted = (a: bigint, by: bigint) => sat(32, s32(a) << max(-31n, min(by, 31n)));
const field = (b: bigint) =>
  sum(downFrom(32).map((at) => (at >= ((b >> 5n) & 31n) && at <= (b & 31n) ? 1n << BigInt(at) : 0n)));

const dot: Definition = (a, b) => hi(a) * hi(b) + lo(a) * lo(b);
const real: Definition = (a, b) => hi(a) * hi(b) - lo(a) * lo(b);
const imaginary: Definition = (a, b) => hi(a) * lo(b) + lo(a) * hi(b);
const carryless: Definition = (a, b) => downFrom(9).reduce((all, at) => all ^ ((bit(b, at) * a) << BigInt(at)), 0n);
const modulo = (value: bigint, polynomial: bigint, degree: number) =>
  downFrom(9).reduce((rest, at) => rest ^ ((bit(rest, degree + at) * polynomial) << BigInt(at)), value);

export const polynomial = 0x04c11db7;

const add2 = lanes(signed, 16, (x, y) => x + y);
const sub2 = lanes(signed, 16, (x, y) => x - y);
const sadd2 = lanes(signed, 16, (x, y) => sat(16, x + y));
const ssub2 = lanes(signed, 16, (x, y) => sat(16, x - y));
const sadd: Definition = (a, b) => sat(32, s32(a) + s32(b));
const ssub: Definition = (a, b) => sat(32, s32(a) - s32(b));
const mpyhir: Definition = (a, b) => (hi(a) * s32(b) + 0x4000n) >> 15n;
const mpylir: Definition = (a, b) => (lo(a) * s32(b) + 0x4000n) >> 15n;

/** By the operands' shapes, the result last: a register, a 40-bit long or a pair. */
export const definitions: Record<string, Record<string, Definition>> = {
  'r r': {
    ABS: (a) => sat(32, abs(s32(a))),
    ABS2: lanes(signed, 16, (x) => sat(16, abs(x))),
    BITC4: lanes(unsigned, 8, (x) => sum(downFrom(8).map((at) => bit(x, at)))),
    BITR: (a) => join(1, ...downFrom(32).map((at) => bit(a, 31 - at))),
    DEAL: (a) => join(1, ...[1, 0].flatMap((odd) => downFrom(16).map((at) => bit(a, 2 * at + odd)))),
    SHFL: (a) => join(1, ...downFrom(16).flatMap((at) => [bit(a, 16 + at), bit(a, at)])),
    MV: (a) => a,
    MVD: (a) => a,
    NEG: (a) => -a,
    NOT: (a) => ~a,
    NORM: (a) => leading(32, a, bit(a, 31)) - 1n,
    SWAP2: (a) => join(16, lo(a), hi(a)),
    SWAP4: (a) => join(8, ...[2, 3, 0, 1].map((at) => byte(a, at))),
    UNPKHU4: (a) => join(16, byte(a, 3), byte(a, 2)),
    UNPKLU4: (a) => join(16, byte(a, 1), byte(a, 0)),
    XPND2: (a) => join(16, -bit(a, 1), -bit(a, 0)),
    XPND4: (a) => join(8, ...downFrom(4).map((at) => -bit(a, at))),
  },
  'r r r': {
    ADD: (a, b) => a + b,
    SUB: (a, b) => a - b,
    SADD: sadd,
    SSUB: ssub,
    SUBC: (a, b) => (a >= b ? 2n * (a - b) + 1n : 2n * a),
    ADDAB: (a, b) => a + b,
    ADDAH: (a, b) => a + 2n * b,
    ADDAW: (a, b) => a + 4n * b,
    ADDAD: (a, b) => a + 8n * b,
    SUBAB: (a, b) => a - b,
    SUBAH: (a, b) => a - 2n * b,
    SUBAW: (a, b) => a - 4n * b,
    AND: (a, b) => a & b,
    ANDN: (a, b) => a & ~b,
    OR: (a, b) => a | b,
    XOR: (a, b) => a ^ b,
    CMPEQ: (a, b) => BigInt(a === b),
    CMPGT: (a, b) => BigInt(s32(a) > s32(b)),
    CMPLT: (a, b) => BigInt(s32(a) < s32(b)),
    CMPGTU: (a, b) => BigInt(a > b),
    CMPLTU: (a, b) => BigInt(a < b),
    SHL: (a, b) => a << (b & 63n),
    SHR: (a, b) => s32(a) >> (b & 63n),
    SHRU: (a, b) => a >> (b & 63n),
    SSHL: (a, b) => sat(32, s32(a) << (b & 63n)),
    SSHVL: (a, b) => shifted(a, s32(b)),
    SSHVR: (a, b) => shifted(a, -s32(b)),
    ROTL: (a, b) => (join(32, a, a) << (b & 31n)) >> 32n,
    CLR: (a, b) => a & ~field(b),
    SET: (a, b) => a | field(b),
    EXT: (a, b) => s32(a << ((b >> 5n) & 31n)) >> (b & 31n),
    EXTU: (a, b) => u32(a << ((b >> 5n) & 31n)) >> (b & 31n),
    LMBD: (a, b) => leading(32, b, 1n - bit(a, 0)),

    ADD2: add2,
    SUB2: sub2,
    SADD2: sadd2,
    SSUB2: ssub2,
    SADDUS2: (a, b) => join(16, usat(16, uhi(a) + hi(b)), usat(16, ulo(a) + lo(b))),
    AVG2: lanes(signed, 16, (x, y) => (x + y + 1n) >> 1n),
    MAX2: lanes(signed, 16, max),
    MIN2: lanes(signed, 16, min),
    CMPEQ2: lanes(signed, 16, (x, y) => x === y, 1),
    CMPGT2: lanes(signed, 16, (x, y) => x > y, 1),
    CMPLT2: lanes(signed, 16, (x, y) => x < y, 1),
    SHR2: (a, b) => join(16, hi(a) >> (b & 31n), lo(a) >> (b & 31n)),
    SHRU2: (a, b) => join(16, uhi(a) >> (b & 31n), ulo(a) >> (b & 31n)),
    ADD4: lanes(unsigned, 8, (x, y) => x + y),
    SUB4: lanes(unsigned, 8, (x, y) => x - y),
    SADDU4: lanes(unsigned, 8, (x, y) => usat(8, x + y)),
    SUBABS4: lanes(unsigned, 8, (x, y) => abs(x - y)),
    AVGU4: lanes(unsigned, 8, (x, y) => (x + y + 1n) / 2n),
    MAXU4: lanes(unsigned, 8, max),
    MINU4: lanes(unsigned, 8, min),
    CMPEQ4: lanes(unsigned, 8, (x, y) => x === y, 1),
    CMPGTU4: lanes(unsigned, 8, (x, y) => x > y, 1),
    CMPLTU4: lanes(unsigned, 8, (x, y) => x < y, 1),
    PACK2: (a, b) => join(16, lo(a), lo(b)),
    PACKH2: (a, b) => join(16, hi(a), hi(b)),
    PACKHL2: (a, b) => join(16, hi(a), lo(b)),
    PACKLH2: (a, b) => join(16, lo(a), hi(b)),
    PACKH4: (a, b) => join(8, byte(a, 3), byte(a, 1), byte(b, 3), byte(b, 1)),
    PACKL4: (a, b) => join(8, byte(a, 2), byte(a, 0), byte(b, 2), byte(b, 0)),
    SPACK2: (a, b) => join(16, sat(16, s32(a)), sat(16, s32(b))),
    SPACKU4: (a, b) => join(8, ...[hi(a), lo(a), hi(b), lo(b)].map((half) => usat(8, half))),
    RPACK2: (a, b) => join(16, hi(sat(32, 2n * s32(a))), hi(sat(32, 2n * s32(b)))),
    SHLMB: (a, b) => join(32, b, a) >> 24n,
    SHRMB: (a, b) => join(32, a, b) >> 8n,

    MPY: product(lo, lo),
    MPYU: product(ulo, ulo),
    MPYUS: product(ulo, lo),
    MPYSU: product(lo, ulo),
    MPYH: product(hi, hi),
    MPYHU: product(uhi, uhi),
    MPYHUS: product(uhi, hi),
    MPYHSU: product(hi, uhi),
    MPYHL: product(hi, lo),
    MPYHLU: product(uhi, ulo),
    MPYHULS: product(uhi, lo),
    MPYHSLU: product(hi, ulo),
    MPYLH: product(lo, hi),
    MPYLHU: product(ulo, uhi),
    MPYLUHS: product(ulo, hi),
    MPYLSHU: product(lo, uhi),
    SMPY: fraction(lo, lo),
    SMPYH: fraction(hi, hi),
    SMPYHL: fraction(hi, lo),
    SMPYLH: fraction(lo, hi),
    MPYI: product(s32, s32),
    MPY32: product(s32, s32),
    SMPY32: (a, b) => sat(64, 2n * s32(a) * s32(b)) >> 32n,
    MPYHIR: mpyhir,
    MPYLIR: mpylir,
    MPYIHR: (a, b) => mpyhir(b, a),
    DOTP2: dot,
    DOTPN2: real,
    DOTPRSU2: (a, b) => s32(hi(a) * uhi(b) + lo(a) * ulo(b) + 0x8000n) >> 16n,
    DOTPNRSU2: (a, b) => s32(hi(a) * uhi(b) - lo(a) * ulo(b) + 0x8000n) >> 16n,
    DOTPU4: (a, b) => sum(byteProducts(unsigned, a, b)),
    DOTPSU4: (a, b) => sum(byteProducts(signed, a, b)),
    DOTPUS4: (a, b) => sum(byteProducts(signed, b, a)),
    CMPYR: (a, b) => join(16, rounded(real(a, b)), rounded(imaginary(a, b))),
    CMPYR1: (a, b) => join(16, ...[real, imaginary].map((part) => sat(16, (part(a, b) + 0x4000n) >> 15n))),
    XORMPY: carryless,
    GMPY: (a, b) => modulo(carryless(a, b), 2n ** 32n + BigInt(polynomial), 32),
    GMPY4: lanes(unsigned, 8, (x, y) => modulo(carryless(x, y), 0x11dn, 8)),
  },
  'r r p': {
    ADDSUB: both(
      (a, b) => a + b,
      (a, b) => a - b,
    ),
    ADDSUB2: both(add2, sub2),
    SADDSUB: both(sadd, ssub),
    SADDSUB2: both(sadd2, ssub2),
    DMV: (a, b) => join(32, a, b),
    DPACK2: (a, b) => join(16, hi(a), hi(b), lo(a), lo(b)),
    DPACKX2: (a, b) => join(16, lo(b), hi(a), lo(a), hi(b)),
    SHFL3: (a, b) => join(1, ...downFrom(16).flatMap((at) => [bit(a, 16 + at), bit(a, at), bit(b, at)])),
    MPYID: product(s32, s32),
    MPY32: product(s32, s32),
    MPY32U: product(u32, u32),
    MPY32SU: product(s32, u32),
    MPY32US: product(u32, s32),
    MPYHI: product(hi, s32),
    MPYLI: product(lo, s32),
    MPY2IR: both(
      (a, b) => sat(32, mpyhir(a, b)),
      (a, b) => sat(32, mpylir(a, b)),
    ),
    MPY2: both(product(hi, hi), product(lo, lo)),
    SMPY2: both(fraction(hi, hi), fraction(lo, lo)),
    MPYU4: (a, b) => join(16, ...byteProducts(unsigned, a, b)),
    MPYSU4: (a, b) => join(16, ...byteProducts(signed, a, b)),
    DOTP2: dot,
    DDOTP4: (a, b) => join(32, ...[2, 0].map((at) => hi(a) * signed(8, at + 1)(b) + lo(a) * signed(8, at)(b))),
    CMPY: both(real, (a, b) => sat(32, imaginary(a, b))),
  },
  'p r p': {
    DDOTPH2: (a, b) => join(32, sat(32, dot(a >> 32n, b)), sat(32, dot(a >> 16n, b))),
    DDOTPL2: (a, b) => join(32, sat(32, dot(a >> 16n, b)), sat(32, dot(a, b))),
  },
  'p r r': {
    DDOTPH2R: (a, b) => join(16, rounded(dot(a >> 32n, b)), rounded(dot(a >> 16n, b))),
    DDOTPL2R: (a, b) => join(16, rounded(dot(a >> 16n, b)), rounded(dot(a, b))),
  },
  'l r': { SAT: (a) => sat(32, s40(a)), NORM: (a) => leading(40, a, bit(a, 39)) - 1n },
  'l l': { ABS: (a) => sat(40, abs(s40(a))), NEG: (a) => -a },
  'r r l': {
    ADD: (a, b) => s32(a) + s32(b),
    ADDU: (a, b) => a + b,
    SUB: (a, b) => s32(a) - s32(b),
    SUBU: (a, b) => a - b,
    SHL: (a, b) => a << (b & 63n),
  },
  'r l l': { ADD: (a, b) => s32(a) + b, ADDU: (a, b) => a + b, SADD: (a, b) => sat(40, s32(a) + s40(b)) },
  'l r l': { SHL: (a, b) => a << (b & 63n), SHR: (a, b) => s40(a) >> (b & 63n), SHRU: (a, b) => u40(a) >> (b & 63n) },
  'r l r': {
    CMPEQ: (a, b) => BigInt(s32(a) === s40(b)),
    CMPGT: (a, b) => BigInt(s32(a) > s40(b)),
    CMPLT: (a, b) => BigInt(s32(a) < s40(b)),
    CMPGTU: (a, b) => BigInt(a > u40(b)),
    CMPLTU: (a, b) => BigInt(a < u40(b)),
  },
};
