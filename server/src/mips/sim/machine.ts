import type { Diagnostic } from '../../core/diagnostic';
import { type Message, msg } from '../../core/message';
import { transfersControl } from '../isa';
import { mipsLimits } from '../limits';
import { HI, type Register, registerCount } from '../registers';
import { diagnose } from '../rules';
import {
  type Address,
  addressOf,
  type Constant,
  endsProgram,
  type Instruction,
  inputsOf,
  type Program,
  type RegisterOperand,
  targetOf,
} from '../syntax/program';
import { type Model, Pipeline, takenPenalty } from '../timing';
import { Console, controlPort } from './console';
import { Memory } from './memory';

/** What one instruction did. `value` is its result, or what it stored. */
export interface Step {
  readonly instruction: Instruction;
  readonly inputs: readonly bigint[];
  readonly value?: bigint;
  readonly address?: number;
}

interface Decoded {
  readonly sources: readonly (Constant | RegisterOperand)[];
  /** The registers that the inputs come from, in order; 0 for a constant. */
  readonly registers: readonly Register[];
  readonly address?: Address;
  readonly target?: number;
  readonly ends: boolean;
}

const decoded = new WeakMap<Instruction, Decoded>();

export function decode(instruction: Instruction): Decoded {
  let known = decoded.get(instruction);
  if (!known) {
    const { form, writes } = instruction;
    const hidden = [...(form.hiddenReads ?? []), ...(form.conditional ? [writes[0] ?? 0] : [])];
    const sources = [
      ...inputsOf(instruction),
      ...hidden.map((register) => ({ kind: 'register', register, text: '' }) as const),
    ];
    const registers = sources.map((source) => (source.kind === 'register' ? source.register : 0));
    const ends = endsProgram(instruction);
    known = { sources, registers, address: addressOf(instruction), target: targetOf(instruction), ends };
    decoded.set(instruction, known);
  }
  return known;
}

export class Machine {
  readonly registers = new Array<bigint>(registerCount).fill(0n);
  readonly memory: Memory;
  readonly console: Console;
  readonly pipeline: Pipeline;
  /** The index of the next instruction. */
  pc = 0;
  steps = 0;
  halted = false;
  fault?: Diagnostic;
  onStep?: (step: Step) => void;
  /** Set while the next instruction is in a delay slot: where to go after it. */
  private afterSlot?: number;
  private called = false;

  constructor(
    readonly program: Program,
    private readonly model: Model,
    background?: (cell: number) => bigint,
  ) {
    this.memory = new Memory(background);
    this.console = new Console(this.memory);
    this.pipeline = new Pipeline(model.latency);
    for (const { address, bytes, value } of program.data) this.memory.write(address, bytes, value);
  }

  /** Until the end, a request for input, `limit` steps in all, or the instruction at `breakpoint`. */
  run(limit: number, breakpoint?: number): void {
    const { instructions } = this.program;
    while (!this.halted && !this.console.wants && this.pc !== breakpoint) {
      const instruction = instructions[this.pc];
      if (instruction) {
        if (this.steps >= limit) return;
        this.execute(instruction);
      } else if (this.afterSlot === undefined) this.halted = true;
      else {
        // A branch on the last line has an empty slot.
        this.pipeline.cycles++;
        [this.pc, this.afterSlot] = [this.afterSlot, undefined];
      }
    }
  }

  private stop(instruction: Instruction, message: Message, code: 'run-fault' | 'limit-exceeded' = 'run-fault'): void {
    this.fault = diagnose(code, instruction.span, message);
    this.halted = true;
  }

  private execute(instruction: Instruction): void {
    const { form, writes } = instruction;
    const { sources, address: operand, ends } = decode(instruction);
    const inputs = sources.map((source) =>
      source.kind === 'register' ? this.registers[source.register] : source.value,
    );
    const inSlot = this.afterSlot !== undefined;
    const next = this.pc + 1;
    this.steps++;
    this.pipeline.issue(instruction);
    [this.pc, this.afterSlot] = [this.afterSlot ?? next, undefined];
    let value: bigint | undefined;
    let address: number | undefined;
    if (instruction.unknown) this.stop(instruction, msg('{name} is not modelled.', { name: instruction.mnemonic }));
    else if (ends) this.halted = true;
    else if (operand) {
      address = Number(BigInt.asIntN(64, operand.offset.value + this.registers[operand.base?.register ?? 0]));
      value = this.access(instruction, address, inputs[0]);
    } else if (transfersControl(form)) {
      if (inSlot) this.stop(instruction, msg('A branch in a delay slot has no defined meaning.'));
      else value = this.transfer(instruction, inputs, next);
    } else if (form.kind === 'system') {
      value = inputs.length > 1 ? this.console.call(Number(inputs[0]), Number(inputs[1])) : undefined;
      if (value === undefined) this.stop(instruction, msg('This system call is not modelled.'));
    } else if (form.unit === 'idiv' && BigInt.asIntN((form.bytes ?? 8) * 8, inputs[1]) === 0n) {
      this.stop(instruction, msg('Division by zero.'));
    } else value = form.compute?.(inputs[0], inputs[1], inputs[2]);
    if (value !== undefined && writes.length === 2) {
      this.registers[HI] = value >> 64n;
      value = BigInt.asIntN(64, value);
    }
    if (value !== undefined && writes.length > 0) this.registers[writes[0]] = value;
    if (this.console.output.length > mipsLimits.outputCharacters || this.memory.cells.size > mipsLimits.memoryCells) {
      this.stop(instruction, msg('The run writes more memory or output than the limit.'), 'limit-exceeded');
    }
    this.onStep?.({ instruction, inputs, value, address });
  }

  private access(instruction: Instruction, address: number, data: bigint): bigint | undefined {
    const { kind, bytes = 8, unsigned } = instruction.form;
    if (address % bytes !== 0 || !Number.isSafeInteger(address)) {
      this.stop(
        instruction,
        msg('Address {address} is out of range, or not a multiple of {bytes}.', { address, bytes }),
      );
      return undefined;
    }
    if (kind === 'load') {
      const value = this.memory.read(address, bytes);
      return unsigned ? BigInt.asUintN(bytes * 8, value) : value;
    }
    this.memory.write(address, bytes, data);
    // The ports lie above WinMIPS64's data. In a larger section, or in a bare loop, this is plain memory.
    const { dataSize } = this.program;
    if (address === controlPort && dataSize > 0 && dataSize <= controlPort) this.console.command(Number(data));
    return BigInt.asIntN(bytes * 8, data);
  }

  /** Gives the return address of a call. */
  private transfer(instruction: Instruction, inputs: readonly bigint[], next: number): bigint | undefined {
    const { form, reads } = instruction;
    const { length } = this.program.instructions;
    const after = this.model.delaySlot ? next + 1 : next;
    const taken = form.compute?.(inputs[0], inputs[1], 0n) !== 0n;
    // A function with no caller in the file ends the run when it returns.
    const leaves = form.kind === 'jump' && reads[0] === 31 && !this.called;
    const target = leaves ? length : (decode(instruction).target ?? Number(inputs[0]) / 4);
    if (taken && !(Number.isInteger(target) && target >= 0 && target <= length + 1)) {
      this.stop(instruction, msg('There is no instruction at address {address}.', { address: target * 4 }));
    }
    if (this.model.delaySlot) this.afterSlot = taken ? target : after;
    else if (taken) this.pc = target;
    if (taken) this.pipeline.cycles += takenPenalty(this.model);
    this.called ||= form.kind === 'call';
    return form.kind === 'call' ? BigInt(after * 4) : undefined;
  }
}
