import { postorder } from '../../x87/code/expression';
import { checkedPlan } from '../../x87/code/plan';
import { loadFrom, printStep, sized, storeTo } from '../../x87/code/print';
import type { Budget } from '../../x87/code/schedule';
import type { Memory, Slot, Step } from '../../x87/code/steps';
import type { Precision } from '../../x87/extended';
import { type Format, strideOf } from '../../x87/format';
import {
  type Converted,
  constant,
  type Float,
  type Integer,
  type Invocation,
  type Leaf,
  type Location,
  operation,
} from '../program/code';
import { elementCount } from '../program/scopes';
import { type Block, procedureOf } from '../syntax/tree';
import { accumulator, copy, floatRelations, integerOperation, storeInteger, widen } from './integers';
import { type Frame, levelOf, linkOffset, type Storage, symbolFor } from './storage';

/** An instruction, a label with its colon, or neither. */
export interface Line {
  readonly code: string;
  readonly comment?: string;
}

export interface Target {
  readonly storage: Storage;
  readonly budget: Budget;
  /** A step's comment. */
  describe(step: Step): string;
}

export const argumentRegisters = ['rdi', 'rsi', 'rdx', 'rcx', 'r8', 'r9'];
/** Free below the stack pointer, until the next call. */
export const scratch = 'rsp-8';
export const moveFloat = (format: Format): string => (format === 'single' ? 'movss' : 'movsd');
export const displaced = (base: string, offset: number | bigint): string =>
  offset > 0 ? `${base}+${offset}` : offset < 0 ? `${base}${offset}` : base;

const isShort = (value: bigint): boolean => value > -(2n ** 31n) && value < 2n ** 31n;

/** Writes the code of one procedure's expressions. No value stays in a CPU register from one to the next. */
export class Emitter {
  readonly lines: Line[] = [];
  readonly frame: Frame;

  constructor(
    private readonly target: Target,
    private readonly block: Block,
  ) {
    this.frame = target.storage.frameOf(block);
  }

  write(...codes: readonly string[]): void {
    for (const code of codes) this.lines.push({ code });
  }

  /** Leaves the value in ST0, on an FPU stack that was empty. */
  float(root: Float): void {
    const { steps, slots } = checkedPlan(root, this.target.budget);
    const first = this.frame.temporaries;
    this.frame.temporaries += slots;
    const slotAt = (slot: Slot): string => this.temporary(first + slot.index);
    for (const step of steps) {
      const codes = this.step(step, slotAt);
      const own = {};
      for (const [index, code] of codes.entries()) {
        const labelled =
          step.op !== 'builtin'
            ? code
            : code.replace(/@(\w+)/, (_, name) => `${this.target.storage.label(own)}_${name}`);
        this.lines.push({ code: labelled, comment: index === 0 ? this.target.describe(step) : undefined });
      }
    }
    this.frame.temporaries = first;
  }

  /** Writes what finds a step's operand, and gives the instructions that use it. */
  private step(step: Step, slotAt: (slot: Slot) => string): string[] {
    if (step.op === 'copy') return copy(step.to.format, this.addressOf(step.from), slotAt(step.to));
    if (step.op !== 'call') {
      return printStep(step, (memory) => (memory.kind === 'slot' ? slotAt(memory) : this.addressOf(memory)));
    }
    const { call, to } = step;
    const leaf = call.callee as Leaf;
    if (leaf.kind === 'invoke') {
      this.invoke(leaf.invocation);
      return to ? [`${moveFloat(to.format)} ${sized(to.format, slotAt(to))}, xmm0`] : [];
    }
    const from = this.leafAddress(leaf);
    return to ? copy(to.format, from, slotAt(to)) : [loadFrom(call.format, from)];
  }

  private addressOf({ constant: value, format, place }: Memory & { kind: 'operand' }): string {
    return value ? `rip+${this.target.storage.constant(value, format as Precision)}` : this.leafAddress(place as Leaf);
  }

  private leafAddress(leaf: Leaf): string {
    if (leaf.kind === 'load') return this.address(leaf.location);
    if (leaf.kind !== 'convert') throw new Error('An operand that is only analysed reached the compiler.');
    this.integer(leaf.integer);
    this.write(storeInteger('int64', scratch));
    return scratch;
  }

  /** Leaves the value in RAX. */
  integer(root: Integer): void {
    const { frame } = this;
    const first = frame.temporaries;
    const nodes = postorder(root);
    /** The right operand of the operation that comes next, if it could be had without losing the left. */
    let right: string | undefined;
    for (const [index, node] of nodes.entries()) {
      if (node.kind === 'operation') {
        if (node.operands.length === 2 && !right) {
          this.write('mov rcx, rax', `mov rax, ${sized('int64', this.temporary(--frame.temporaries))}`);
        }
        this.write(...integerOperation(node.operator, right ?? 'rcx'));
        right = undefined;
        continue;
      }
      const next = nodes[index + 1];
      if (next?.kind === 'operation' && next.operands.length === 2) right = this.besideAccumulator(node);
      if (right) continue;
      if (index > 0) this.write(storeInteger('int64', this.temporary(frame.temporaries++)));
      this.integerLeaf(node);
    }
    frame.temporaries = first;
  }

  private besideAccumulator(node: Integer): string | undefined {
    if (node.kind === 'constant') return isShort(node.value) ? String(node.value) : undefined;
    if (node.kind !== 'load' || node.location.subscripts.length > 0) return undefined;
    this.load('rcx', node.location);
    return 'rcx';
  }

  private load(register: string, location: Location): void {
    const { format } = location.type;
    const code = widen(register, format, sized(format, this.address(location)));
    this.lines.push({ code, comment: location.variable.name.text });
  }

  private integerLeaf(node: Exclude<Integer, { kind: 'operation' }>): void {
    switch (node.kind) {
      case 'constant':
        this.write(`mov rax, ${node.value}`);
        break;
      case 'load':
        this.load('rax', node.location);
        break;
      case 'invoke': {
        const format = node.invocation.returns?.format ?? 'int64';
        this.invoke(node.invocation);
        if (format !== 'int64') this.write(widen('rax', format, accumulator(format)));
        break;
      }
      case 'truncate':
        this.float(node.float);
        this.write(storeTo('int64', scratch), `mov rax, ${sized('int64', scratch)}`);
        break;
      case 'compare':
        this.float(node.float);
        this.write(...floatRelations[node.relation], 'movzx eax, al');
    }
  }

  /** The address may use RDX, and RAX where a subscript is not a constant. */
  address({ variable, type, subscripts }: Location): string {
    const { storage } = this.target;
    const { bounds = [] } = variable;
    const stride = strideOf(type.format);
    let fixed = 0n;
    let index: Integer | undefined;
    for (const [at, subscript] of subscripts.entries()) {
      const count = elementCount(bounds.slice(at + 1));
      fixed += ((subscript.kind === 'constant' ? subscript.value : 0n) - BigInt(bounds[at].lower)) * BigInt(count);
      if (subscript.kind === 'constant') continue;
      const term = count === 1 ? subscript : operation('*', subscript, constant(count));
      index = index ? operation('+', index, term) : term;
    }
    // Half of the 32-bit displacement is left for the variable's own offset.
    if (!isShort(fixed * BigInt(2 * stride)))
      [index, fixed] = [operation('+', index ?? constant(0), constant(fixed)), 0n];
    if (index) this.integer(index);
    if (index && stride > 8) this.write('add rax, rax');
    const element = (base: string, offset = 0): string =>
      displaced(index ? `${base}+rax*${Math.min(stride, 8)}` : base, fixed * BigInt(stride) + BigInt(offset));

    if (variable.storage === 'static') {
      storage.statics.add(variable);
      const start = `rip+${storage.label(variable)}`;
      if (index) this.write(`lea rdx, [${start}]`);
      return element(index ? 'rdx' : start);
    }
    const owner = procedureOf(variable.block);
    const base = this.framePointer(owner, 'rdx');
    const offset = storage.frameOf(owner).of(variable);
    if (variable.storage === 'automatic') return element(base, offset);
    this.write(`mov rdx, ${sized('int64', displaced(base, offset))}`);
    return element('rdx');
  }

  /** The register that holds the frame of this procedure, or of one around it. */
  private framePointer(owner: Block, register: string): string {
    let base = 'rbp';
    for (let links = levelOf(this.block) - levelOf(owner); links > 0; links--) {
      this.write(`mov ${register}, ${sized('int64', displaced(base, linkOffset))}`);
      base = register;
    }
    return base;
  }

  /** `address` is asked for once the value is known. It must use neither the FPU nor a call. */
  store(value: Converted, address: () => string, losesAccumulator = false): void {
    const { format } = value.type;
    if ('float' in value) {
      this.float(value.float);
      this.write(storeTo(format, address()));
      return;
    }
    this.integer(value.integer);
    if (!losesAccumulator) {
      this.write(storeInteger(format, address()));
      return;
    }
    const held = this.temporary(this.frame.temporaries++);
    this.write(storeInteger('int64', held));
    this.write(`lea rdx, [${address()}]`, `mov rax, ${sized('int64', held)}`, storeInteger(format, 'rdx'));
    this.frame.temporaries--;
  }

  invoke({ entry, arguments: passed }: Invocation): void {
    const { frame } = this;
    const { storage } = this.target;
    const first = frame.temporaries;
    const loads = passed.map((argument): ((register: string) => string) => {
      const place = this.temporary(frame.temporaries++);
      if (!('variable' in argument)) {
        this.store(argument, () => place);
        return (register) => `lea ${register}, [${place}]`;
      }
      this.write(`lea rax, [${this.address(argument)}]`, storeInteger('int64', place));
      return (register) => `mov ${register}, ${sized('int64', place)}`;
    });
    // RSP is a multiple of 16 at every call.
    const pushed = loads.slice(argumentRegisters.length).reverse();
    const padding = 8 * (pushed.length % 2);
    if (padding) this.write(`sub rsp, ${padding}`);
    for (const load of pushed) this.write(load('rax'), 'push rax');
    for (const [index, register] of argumentRegisters.slice(0, loads.length).entries())
      this.write(loads[index](register));

    const callee = entry.procedure;
    if (
      callee?.parent &&
      storage.linked.has(callee) &&
      this.framePointer(procedureOf(callee.parent), 'r10') === 'rbp'
    ) {
      this.write('mov r10, rbp');
    }
    const symbol = symbolFor(entry.name.text.toLowerCase());
    if (!callee) storage.externals.add(symbol);
    this.lines.push({ code: `call ${callee ? storage.label(callee) : `${symbol}@PLT`}`, comment: entry.name.text });
    if (pushed.length > 0) this.write(`add rsp, ${8 * pushed.length + padding}`);
    frame.temporaries = first;
  }

  private temporary(index: number): string {
    return displaced('rbp', this.frame.temporary(index));
  }
}
