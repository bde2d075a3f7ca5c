import { type Extended, type Precision, toBits } from '../../x87/extended';
import { type Format, strideOf } from '../../x87/format';
import { linkedProcedures } from '../program/callers';
import type { Program } from '../program/code';
import { elementCount, type Variable } from '../program/scopes';
import { isScalar } from '../program/types';
import type { Block } from '../syntax/tree';

/** Where a nested procedure keeps the frame pointer of the one that holds it. */
export const linkOffset = -8;

/** A parameter is a pointer. */
export const sizeOf = ({ storage, type, bounds }: Variable): number =>
  storage === 'parameter' || !isScalar(type) ? 8 : strideOf(type.format) * elementCount(bounds);

/** One procedure's part of the CPU stack, as offsets from RBP. Only what is used gets room. */
export class Frame {
  /** Temporaries in use. They are taken and given back in stack order. */
  temporaries = 0;
  private readonly offsets = new Map<Variable | number, number>();

  constructor(public size: number) {}

  of(variable: Variable): number {
    return this.offsets.get(variable) ?? this.add(variable, sizeOf(variable));
  }

  /** Each has room for any format. */
  temporary(index: number): number {
    return this.offsets.get(index) ?? this.add(index, 16);
  }

  private add(key: Variable | number, bytes: number): number {
    const alignment = bytes % 16 === 0 ? 16 : 8;
    this.size = Math.ceil((this.size + bytes) / alignment) * alignment;
    this.offsets.set(key, -this.size);
    return -this.size;
  }
}

/** 1 for an external procedure. */
export function levelOf(block: Block): number {
  return (block.parent ? levelOf(block.parent) : 0) + Number(block.kind === 'procedure');
}

/** Everything that the procedures of one file share: frames, labels and data. */
export class Storage {
  readonly linked: ReadonlySet<Block>;
  readonly statics = new Set<Variable>();
  readonly constants = new Map<string, { readonly label: string; readonly format: Format; readonly bits: bigint }>();
  readonly externals = new Set<string>();
  private readonly frames = new Map<Block, Frame>();
  private readonly labels = new Map<object, string>();

  constructor(program: Program) {
    this.linked = linkedProcedures(program);
  }

  frameOf(block: Block): Frame {
    const frame = this.frames.get(block) ?? new Frame(this.linked.has(block) ? -linkOffset : 0);
    this.frames.set(block, frame);
    return frame;
  }

  /** The assembler's name for a jump target, a procedure or a static variable. */
  label(of: object): string {
    const label = this.labels.get(of) ?? `.L${this.labels.size + 1}`;
    this.labels.set(of, label);
    return label;
  }

  constant(value: Extended, format: Precision): string {
    const bits = toBits(value, format);
    const key = `${format} ${bits}`;
    const entry = this.constants.get(key) ?? { label: `.LC${this.constants.size + 1}`, format, bits };
    this.constants.set(key, entry);
    return entry.label;
  }
}

/** The prefix keeps names such as `si` and `mod` from meaning something to the assembler. */
export function symbolFor(name: string): string {
  return `pli_${name.replace(/\W/gu, (sign) => `_U${sign.codePointAt(0)?.toString(16).toUpperCase()}_`)}`;
}
