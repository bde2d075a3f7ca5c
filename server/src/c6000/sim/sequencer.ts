import { msg } from '../../core/message';
import { Random } from '../../core/random';
import { origin } from '../../core/source';
import { unitName } from '../isa/place';
import { machineRegisters, type Register, registersPerSide } from '../isa/registers';
import type { Procedure, Statement } from '../syntax/program';
import { type Bundle, emptyBundle, type Member, resourcesOf } from './bundle';
import { callerAddress, returnAddress, stackPointer } from './convention';
import { Datapath, horizon } from './datapath';
import { addressOfWord } from './image';
import { LoopBuffer } from './loop-buffer';
import { diagnose, type Frame, type Machine } from './machine';
import { codeBase } from './memory';
import { type Op, zeroSlot } from './op';
import { decodePacket, type Packet, unreadable } from './packet';
import { hex, Stop } from './stop';
import type { Moment } from './trial';

const delaySlots = 5;
const ring = horizon - 1;
/** As much of the stack as a small interrupt routine overwrites. */
const interruptFrameBytes = 64;

export interface ScheduledCode {
  /** By the index of their first word. Each is decoded when a run first reaches it. */
  readonly packets: (Packet | undefined)[];
  /** Runs a linear procedure that scheduled code has reached, on the same machine registers. */
  enter(procedure: Procedure, registers: Int32Array, machine: Machine): void;
}

interface Visits {
  count: number;
  first: number;
  last: number;
  /** For a loop's first packet, its last one. */
  closedBy: Visits | undefined;
  readonly arrivals: readonly number[][];
}

/** Runs scheduled code cycle by cycle: fetches packets, waits out NOPs, and lands branches. */
export class Sequencer implements Frame {
  private readonly datapath: Datapath;
  /** The word to fetch next. */
  private index = 0;
  private packet: Packet | undefined = undefined;
  private bundle = emptyBundle;
  private wait = 0;
  private loop: LoopBuffer | undefined = undefined;
  private loopEntered = 0;
  private readonly visits: (Visits | undefined)[] = [];

  /* Rings, by tick. */
  private readonly branches: (Op | undefined)[] = new Array(horizon).fill(undefined);
  private readonly targets = new Int32Array(horizon);
  private readonly held = new Int32Array(horizon);
  private readonly writtenA = new Int32Array(horizon);
  private readonly writtenB = new Int32Array(horizon);
  private holders: { readonly member: Member; readonly until: number }[] = [];

  private readonly requests: Random | undefined;
  private nextRequest = Infinity;
  /** The first tick after the delay slots of every branch so far, taken or not. */
  private sheltered = 0;
  private wasEnabled: boolean;
  private maskedSince = 0;

  constructor(
    private readonly machine: Machine,
    private readonly code: ScheduledCode,
    registers: Int32Array,
  ) {
    this.datapath = new Datapath(machine, registers, true);
    this.wasEnabled = machine.controls.interruptsEnabled;
    this.requests = machine.trial.interrupts && new Random(machine.trial.interrupts.seed);
    this.scheduleRequest();
  }

  /** Until the code returns to the caller, or ends. */
  run(address: number): void {
    try {
      let running = this.jump(address);
      while (running) running = this.cycle();
      this.datapath.drain();
    } catch (problem) {
      if (problem instanceof Stop) problem.statement ??= this.packet?.first;
      throw problem;
    } finally {
      this.reportLoops();
    }
  }

  registers(): Map<Register, number> {
    const all = machineRegisters.map((register, at): [Register, number] => [register, this.datapath.registers[at]]);
    return new Map(all.filter((_, at) => (at & 31) < registersPerSide(this.machine.image.cpu)));
  }

  moment(): Moment {
    const { datapath, bundle, packet } = this;
    const issuing = bundle.members.map((member) => ({
      statement: member.statement,
      unit: unitName(member.placed),
      enabled: member.op.action === 'none' || datapath.enabled(member.op),
      buffered: !packet?.bundle.members.includes(member) || this.loop?.fetching === false,
    }));
    const branches = Array.from({ length: delaySlots }, (_, at) => {
      const statement = this.branches[(datapath.tick + at) & ring]?.statement;
      return statement ? [{ wait: at + 1, statement }] : [];
    });
    const inFlight = [...datapath.inFlight(), ...branches.flat()].sort((a, b) => a.wait - b.wait);
    return { issuing, span: packet?.span, stalled: this.stalls(bundle), inFlight };
  }

  /** False once there is nothing more to run. */
  private cycle(): boolean {
    const { machine, datapath } = this;
    let packet: Packet | undefined;
    if (this.wait > 0) this.wait--;
    else if (this.loop === undefined || this.loop.fetching) {
      packet = this.code.packets[this.index] ?? this.decode();
      if (packet === undefined && !this.busy()) return this.leaveCode();
      if (packet !== undefined) this.fetch(packet);
    }
    const { loop } = this;
    const bundle = loop ? loop.issue(packet) : (packet?.bundle ?? emptyBundle);
    this.bundle = bundle;
    if (machine.steps >= machine.stepLimit) machine.halt();

    const { tick } = datapath;
    this.reserve(bundle, tick);
    if (this.requests) this.watchMasking(bundle);
    const condition = loop !== undefined && datapath.enabled(loop.opening.op);
    datapath.issue(bundle.ops);
    if (packet?.startsLoop) this.startLoop(packet);
    datapath.land();
    machine.cycles++;
    machine.steps++;
    const visits = this.visits[this.packet?.index ?? 0];
    if (visits) visits.last = machine.cycles;

    if (datapath.taken) {
      this.branches[(tick + delaySlots) & ring] = datapath.taken;
      this.targets[(tick + delaySlots) & ring] = datapath.target;
      datapath.taken = undefined;
    }
    if (loop && loop === this.loop && loop.advance(condition, this.interruptDue())) this.interrupt();
    const running = this.branches[tick & ring] === undefined || this.landBranch(tick & ring, visits);
    if (this.loop?.idle) this.endLoop(this.loop);
    if (this.wait === Infinity && !this.busy()) throw new Stop(msg('IDLE waits for an interrupt, and none will come.'));
    return running;
  }

  private decode(): Packet | undefined {
    const { image } = this.machine;
    const word = image.words[this.index];
    if (word?.kind === 'unknown') throw unreadable(word);
    if (word?.kind === 'instruction') this.code.packets[this.index] = decodePacket(image, this.index, word);
    else if (this.branches.some(Boolean) && this.packet) {
      const message = msg('The code ends inside the delay slots of a branch.');
      this.machine.warnings.set('slots', diagnose('missing-delay-slots', this.packet.first.span, message));
    }
    return this.code.packets[this.index];
  }

  private busy(): boolean {
    return this.loop !== undefined || this.branches.some(Boolean);
  }

  /** The next word is no instruction. */
  private leaveCode(): boolean {
    const word = this.machine.image.words[this.index];
    for (const arrivals of this.marksAt(this.index)) arrivals.push(this.machine.cycles);
    if (word?.kind === 'data') throw new Stop(msg('The code runs on into data.'), 'run-fault', word);
    if (!word || !('body' in word)) return false;
    const { registers } = this.datapath;
    this.datapath.drain();
    this.clearRings();
    this.code.enter(word, registers, this.machine);
    return this.jump(word.kind === 'cproc' ? registers[returnAddress] : addressOfWord(this.index + 1));
  }

  private fetch(packet: Packet): void {
    const { machine } = this;
    if (this.loop === undefined && this.interruptDue() && !this.loopIsNear(packet)) this.interrupt();
    this.packet = packet;
    this.index = packet.next;
    this.wait = packet.cycles - 1;
    const visits = this.visits[packet.index] ?? this.firstVisit(packet);
    visits.count++;
    for (const arrivals of visits.arrivals) arrivals.push(machine.cycles);
    machine.trial.observer?.packet?.(packet.first, machine.cycles);
  }

  private firstVisit({ index }: Packet): Visits {
    const visits = {
      count: 0,
      first: this.machine.cycles,
      last: 0,
      closedBy: undefined,
      arrivals: this.marksAt(index),
    };
    this.visits[index] = visits;
    return visits;
  }

  private marksAt(index: number): number[][] {
    const { arrivals, image } = this.machine;
    return [...arrivals].filter(([label]) => image.address(label) === addressOfWord(index)).map(([, cycles]) => cycles);
  }

  private stalls({ crossA, crossB }: Bundle): boolean {
    const before = (this.datapath.tick - 1) & ring;
    return ((this.writtenA[before] & crossA) | (this.writtenB[before] & crossB)) !== 0;
  }

  /** Takes the units and paths, and the stall if there is one. A stall freezes everything, so it only counts. */
  private reserve(bundle: Bundle, tick: number): void {
    const { held, writtenA, writtenB } = this;
    if (bundle.conflict) throw bundle.conflict;
    if (held[tick & ring] & bundle.resources) this.heldConflict(bundle, tick);
    held[tick & ring] = 0;
    if (bundle.holders.length > 0) this.hold(bundle, tick);
    if (this.stalls(bundle)) {
      this.machine.cycles++;
      this.machine.stalls++;
    }
    writtenA[(tick - 1) & ring] = 0;
    writtenB[(tick - 1) & ring] = 0;
    const { results } = bundle;
    for (let at = 0; at < results.length; at += 3) {
      writtenA[(tick + results[at]) & ring] |= results[at + 1];
      writtenB[(tick + results[at]) & ring] |= results[at + 2];
    }
  }

  private hold(bundle: Bundle, tick: number): void {
    this.holders = this.holders.filter(({ until }) => until > tick);
    for (const member of bundle.holders) {
      const until = tick + member.placed.form.hold;
      this.holders.push({ member, until });
      for (let at = tick + 1; at < until; at++) this.held[at & ring] |= resourcesOf(member);
    }
  }

  private heldConflict(bundle: Bundle, tick: number): void {
    for (const { member: holder } of this.holders.filter(({ until }) => until > tick)) {
      const late = bundle.members.find((member) => resourcesOf(member) & resourcesOf(holder));
      if (!late) continue;
      const names = { mnemonic: holder.op.mnemonic, unit: unitName(holder.placed) };
      const code = resourcesOf(late) & resourcesOf(holder) & 0x0f0f ? 'unit-conflict' : 'cross-path-conflict';
      throw new Stop(msg('An earlier {mnemonic} still holds {unit}.', names), code, late.statement, holder.statement);
    }
  }

  private clearRings(): void {
    for (const each of [this.held, this.writtenA, this.writtenB]) each.fill(0);
  }

  private landBranch(slot: number, from: Visits | undefined): boolean {
    const { registers } = this.datapath;
    const branch = this.branches[slot];
    this.branches[slot] = undefined;
    this.loop?.branchLands();
    const calls = registers[returnAddress] === addressOfWord(this.index);
    if (!this.jump(this.targets[slot], branch?.statement)) return false;
    const head = this.visits[this.index];
    if (head && branch?.a === zeroSlot && !calls && this.index <= (this.packet?.index ?? 0)) head.closedBy = from;
    return true;
  }

  private jump(address: number, branch?: Statement): boolean {
    this.wait = 0;
    if (address === callerAddress) return false;
    const index = (address - codeBase) / 4;
    if (!(index in this.machine.image.words)) {
      throw new Stop(msg('There is no code at {address}.', { address: hex(address) }), 'run-fault', branch);
    }
    this.index = index;
    return true;
  }

  private startLoop(packet: Packet): void {
    const { controls, image, cycles } = this.machine;
    if (this.loop?.running) throw new Stop(msg('A buffered loop starts while another is still running.'));
    if (this.loop) this.endLoop(this.loop);
    this.loop = new LoopBuffer(packet.loopControls[0], controls.values, image.cpu);
    this.loopEntered = cycles + 1;
  }

  private endLoop({ opening: { statement }, passes }: LoopBuffer): void {
    this.loop = undefined;
    this.recordLoop(statement, statement.mnemonic, passes, this.loopEntered, this.machine.cycles);
  }

  private reportLoops(): void {
    const { image } = this.machine;
    const heads = [...this.visits.keys()].filter((index) => this.visits[index]?.closedBy);
    const names = new Map(heads.length > 0 ? [...image.labels].map(([name, address]) => [address, name]) : []);
    for (const index of heads) {
      const visits = this.visits[index];
      const first = this.code.packets[index]?.first;
      const label = names.get(addressOfWord(index)) ?? '';
      if (visits?.closedBy && first) this.recordLoop(first, label, visits.count, visits.first, visits.closedBy.last);
    }
  }

  private recordLoop(first: Statement, label: string, passes: number, entered: number, left: number): void {
    const before = this.machine.loops.get(first) ?? { passes: 0, entered };
    const span = origin(first.span);
    this.machine.loops.set(first, { label, span, passes: before.passes + passes, entered: before.entered, left });
  }

  private scheduleRequest(): void {
    const every = this.machine.trial.interrupts?.every ?? 1;
    if (this.requests) this.nextRequest = this.machine.cycles + 1 + this.requests.below(2 * every - 1);
  }

  /** An interrupt that is detected while MVC clears GIE is still taken. DINT shuts it out at once. */
  private watchMasking({ members }: Bundle): void {
    const { machine, datapath } = this;
    const enabled = machine.controls.interruptsEnabled;
    this.wasEnabled = enabled && !members.some(({ op }) => op.action === 'DINT');
    if (members.some(({ placed }) => placed.form.branches)) this.sheltered = datapath.tick + delaySlots + 1;
    if (enabled) this.maskedSince = machine.cycles + 1;
    machine.longestMasked = Math.max(machine.longestMasked, machine.cycles + 1 - this.maskedSince);
  }

  private interruptDue(): boolean {
    return this.machine.cycles >= this.nextRequest && this.wasEnabled && this.datapath.tick >= this.sheltered;
  }

  /** Interrupts are held off for the two cycles before a SPLOOP. */
  private loopIsNear(packet: Packet): boolean {
    const following = this.machine.image.words[packet.next];
    const next = packet.cycles === 1 && following?.kind === 'instruction' && following.mnemonic.startsWith('SPLOOP');
    return packet.startsLoop || next;
  }

  /** The routine saves and restores every register. Its own cycles are not counted. */
  private interrupt(): void {
    const { machine, datapath } = this;
    datapath.drain();
    this.clearRings();
    const top = datapath.registers[stackPointer] - machine.stack.base + 4;
    if (top >= interruptFrameBytes) machine.stack.content.fill(0xa5, top - interruptFrameBytes, top);
    machine.interrupts++;
    this.scheduleRequest();
  }
}
