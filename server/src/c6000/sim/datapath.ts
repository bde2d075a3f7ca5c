import { msg } from '../../core/message';
import { machineRegisters } from '../isa/registers';
import { control, controlNames, savedGieBit } from './controls';
import type { Machine } from './machine';
import type { Alu } from './meanings/alu';
import type { Memory } from './memory';
import { controlSlots, type Op, statusSlots, variableSlots, zeroSlot } from './op';
import { hex, Stop } from './stop';
import type { InFlight } from './trial';

/** More cycles than any result takes. */
export const horizon = 16;
/** A slot, a value and an op's number, for each result that could land in one cycle. */
const rowLength = 3 * 256;

/** An instruction that reads its sources over several cycles. */
interface Reader {
  readonly op: Op;
  readonly issued: number;
  /** The low and high words of source a, then of source b. */
  readonly words: number[];
}

/** Registers, units and results in flight. It is told what issues in each cycle, and knows no control flow. */
export class Datapath {
  /** Cycles in which the pipeline moved. */
  tick = 0;
  /** The branch taken in this cycle, for the caller to collect. */
  taken: Op | undefined = undefined;
  target = 0;

  private readonly alu: Alu;
  private readonly memory: Memory;
  private readonly controls: Int32Array;
  private readonly landing: Int32Array;
  private readonly lengths = new Int32Array(horizon);
  /** For each machine register and control register, the last tick in which a result landed there. */
  private readonly landedAt = new Int32Array(statusSlots).fill(-1);
  private readers: Reader[] = [];

  constructor(
    private readonly machine: Machine,
    readonly registers: Int32Array,
    /** Linear code has no delays, and so no results that collide. */
    private readonly timed: boolean,
  ) {
    this.alu = machine.alu;
    this.memory = machine.memory;
    this.controls = machine.controls.values;
    this.landing = new Int32Array(rowLength * (timed ? horizon : 1));
  }

  enabled(op: Op): boolean {
    return (this.registers[op.predicate] === 0) === op.negated;
  }

  /** Stores must come last, as a load in the same cycle sees the old value. */
  issue(ops: readonly Op[]): void {
    const { registers } = this;
    let at = 0;
    try {
      for (; at < ops.length; at++) {
        const op = ops[at];
        if ((registers[op.predicate] === 0) !== op.negated) continue;
        const a = registers[op.a] | op.aConstant;
        const b = registers[op.b] | op.bConstant;
        if (op.action === 'word') this.send(op, op.data, op.meaning(a, b, this.alu), op.delay);
        else if (op.action === 'load') this.load(op, this.address(op, a, b));
        else if (op.action === 'store') this.store(op, this.address(op, a, b));
        else if (op.action === 'branch') this.branch(op, a, b);
        else if (op.action !== 'wide') this.rare(op, a, b);
        else if (op.lastRead > 0) this.readers.push({ op, issued: this.tick, words: [] });
        else this.compute(op, a, registers[op.aHigh], b, registers[op.bHigh], 0);
      }
    } catch (problem) {
      if (problem instanceof Stop) problem.statement ??= ops[at].statement;
      throw problem;
    }
  }

  /** Ends the cycle. */
  land(): void {
    if (this.readers.length > 0) this.readers = this.readers.filter((reader) => this.read(reader));
    const { landing, registers, landedAt, tick, timed } = this;
    const row = tick & (horizon - 1);
    const end = row * rowLength + this.lengths[row];
    let raising = false;
    for (let at = row * rowLength; at < end; at += 3) {
      const slot = landing[at];
      if (slot < statusSlots && timed) {
        if (landedAt[slot] === tick) this.collide(row * rowLength, at);
        landedAt[slot] = tick;
      }
      if (slot < zeroSlot || slot >= variableSlots) registers[slot] = landing[at + 1];
      else if (slot >= statusSlots) raising = true;
      else this.machine.controls.write(slot - controlSlots, landing[at + 1], this.machine.cycles);
    }
    // A unit's setting of a status bit beats an MVC that clears it.
    for (let at = row * rowLength; raising && at < end; at += 3) {
      const slot = landing[at];
      if (slot >= statusSlots && slot < variableSlots) this.controls[slot - statusSlots] |= landing[at + 1];
    }
    this.lengths[row] = 0;
    if (timed) this.tick++;
  }

  /** Lets every result land, with nothing issuing. */
  drain(): void {
    while (this.readers.length > 0 || this.lengths.some((length) => length > 0)) this.land();
  }

  inFlight(): InFlight[] {
    const results: InFlight[] = [];
    const name = (slot: number): string => machineRegisters[slot] ?? controlNames[slot - controlSlots];
    for (let wait = 1; this.timed && wait <= horizon; wait++) {
      const row = (this.tick + wait - 1) & (horizon - 1);
      for (let at = row * rowLength; at < row * rowLength + this.lengths[row]; at += 3) {
        const [slot, value, id] = this.landing.subarray(at, at + 3);
        if (slot < statusSlots) results.push({ register: name(slot), value, wait, statement: this.opOf(id).statement });
      }
    }
    for (const { op, issued } of this.readers) {
      const pending = (slot: number, delay: number): void => {
        results.push({ register: name(slot), wait: issued + delay + 1 - this.tick, statement: op.statement });
      };
      pending(op.data, op.delay);
      if (op.dataHigh !== zeroSlot) pending(op.dataHigh, op.delayHigh);
    }
    return results;
  }

  private opOf(id: number): Op {
    return this.machine.image.decoder.ops[id];
  }

  private send(op: Op, slot: number, value: number, delay: number): void {
    const row = (this.tick + delay) & (horizon - 1);
    const at = row * rowLength + this.lengths[row];
    this.lengths[row] += 3;
    this.landing[at] = slot;
    this.landing[at + 1] = value;
    this.landing[at + 2] = op.id;
  }

  private collide(start: number, second: number): never {
    const slot = this.landing[second];
    let first = start;
    while (this.landing[first] !== slot) first += 3;
    const register = machineRegisters[slot] ?? controlNames[slot - controlSlots];
    const [other, statement] = [first, second].map((at) => this.opOf(this.landing[at + 2]).statement);
    throw new Stop(msg('Two results land in {register} together.', { register }), 'write-conflict', statement, other);
  }

  private compute(op: Op, a: number, aHigh: number, b: number, bHigh: number, age: number): void {
    const { alu } = this;
    alu.aHigh = aHigh;
    alu.bHigh = bHigh;
    alu.side = op.side;
    alu.raised = 0;
    this.send(op, op.data, op.meaning(a, b, alu), op.delay - age);
    if (op.dataHigh !== zeroSlot) this.send(op, op.dataHigh, alu.high, op.delayHigh - age);
    if (op.estimates) this.machine.noteEstimate(op.statement);
    if (alu.raised === 0 || op.status === zeroSlot) return;
    const forSideB = op.side > 0 && op.status !== statusSlots + control.CSR;
    this.send(op, op.status, forSideB ? alu.raised << 16 : alu.raised, op.statusDelay - age);
  }

  /** One cycle of reading. False once the result is on its way. */
  private read({ op, issued, words }: Reader): boolean {
    const age = this.tick - issued;
    const slots = [op.a, op.aHigh, op.b, op.bHigh];
    for (let word = 0; word < 4; word++) {
      const cycles = op.operation.form.operands[word >> 1].reads?.[word & 1];
      const value = this.registers[slots[word]];
      if (age === (cycles?.[0] ?? 0)) words[word] = value;
      else if (cycles && age > cycles[0] && age <= cycles[1] && words[word] !== value) {
        const names = { register: machineRegisters[slots[word]], mnemonic: op.mnemonic };
        throw new Stop(
          msg('{register} changes while {mnemonic} is still reading it.', names),
          'run-fault',
          op.statement,
        );
      }
    }
    if (age < op.lastRead) return true;
    this.compute(op, words[0] | op.aConstant, words[1], words[2] | op.bConstant, words[3], age);
    return false;
  }

  /** The address bits that AMR lets a pointer change. */
  private reach(op: Op): number {
    const settings = this.controls[control.AMR];
    const mode = op.circular < 0 ? 0 : (settings >> (2 * op.circular)) & 3;
    if (mode === 3) throw new Stop(msg('AMR selects the reserved addressing mode for this pointer.'));
    return mode === 0 ? -1 : ((2 << ((settings >> (11 + 5 * mode)) & 31)) - 1) | 0;
  }

  private moved(op: Op, base: number, bytes: number): number {
    const reach = this.reach(op);
    return (base & ~reach) | ((base + bytes) & reach);
  }

  private address(op: Op, base: number, offset: number): number {
    const moved = this.moved(op, base, Math.imul(offset, op.scale));
    if (op.update !== undefined) this.send(op, op.a, moved, 0);
    const address = op.update === 'post' ? base : moved;
    if (address & op.alignment) {
      throw new Stop(
        msg('The address {address} is not a multiple of {bytes}.', { address: hex(address), bytes: op.bytes }),
      );
    }
    return address;
  }

  /** A non-aligned access wraps round the end of a circular buffer, byte by byte. */
  private wraps(op: Op, address: number): boolean {
    return op.alignment === 0 && this.moved(op, address, op.bytes - 1) !== ((address + op.bytes - 1) | 0);
  }

  private load(op: Op, address: number): void {
    const { memory } = this;
    let value = 0;
    if (this.wraps(op, address)) {
      const words = [0, 0];
      for (let at = 0; at < op.bytes; at++) {
        words[at >> 2] |= (this.loadBytes(op, this.moved(op, address, at), 1) & 0xff) << (8 * at);
      }
      [value, memory.high] = words;
    } else value = this.loadBytes(op, address, op.bytes) & op.keep;
    this.send(op, op.data, value, op.delay);
    if (op.bytes === 8) this.send(op, op.dataHigh, memory.high, op.delayHigh);
  }

  private loadBytes(op: Op, address: number, bytes: number): number {
    this.machine.onAccess?.(op.statement, address, bytes, 'load');
    return this.memory.load(address, bytes, op.statement);
  }

  private store(op: Op, address: number): void {
    const low = this.registers[op.data];
    const high = this.registers[op.dataHigh];
    if (!this.wraps(op, address)) this.storeBytes(op, address, op.bytes, low, high);
    else {
      for (let at = 0; at < op.bytes; at++) {
        this.storeBytes(op, this.moved(op, address, at), 1, (at < 4 ? low : high) >> (8 * at), 0);
      }
    }
  }

  private storeBytes(op: Op, address: number, bytes: number, low: number, high: number): void {
    this.machine.onAccess?.(op.statement, address, bytes, 'store');
    this.memory.store(address, bytes, low, high);
  }

  /** `count` is the register of BDEC or BPOS, and otherwise zero. */
  private branch(op: Op, target: number, count: number): void {
    if (count < 0) return;
    if (this.taken) {
      throw new Stop(msg('Two branches are taken in one cycle.'), 'run-fault', op.statement, this.taken.statement);
    }
    this.taken = op;
    this.target = target;
    if (op.data !== zeroSlot) this.send(op, op.data, op.mnemonic === 'BDEC' ? count - 1 : op.link, 0);
    if (op.a < controlSlots || op.a >= statusSlots) return;
    this.target = this.controls[op.a - controlSlots];
    if (op.a === controlSlots + control.IRP) {
      this.machine.controls.enableInterrupts((this.controls[control.CSR] & savedGieBit) !== 0);
    }
  }

  private rare(op: Op, a: number, b: number): void {
    const { controls, cycles } = this.machine;
    if (op.action === 'step') this.send(op, op.data, this.moved(op, a, Math.imul(b, op.scale)), 0);
    else if (op.action === 'read-control') this.send(op, op.data, controls.read(a, cycles), 0);
    else if (op.action === 'DINT') controls.suspendInterrupts();
    else if (op.action === 'RINT') controls.resumeInterrupts();
    else if (op.refusal) throw new Stop(op.refusal);
  }
}
