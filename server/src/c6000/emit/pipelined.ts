import type { Span } from '../../core/source';
import { constant } from '../isa/aliases';
import { effects } from '../isa/effects';
import type { Operand } from '../isa/operation';
import type { Register } from '../isa/registers';
import { addressOf, control, fitsHalfword, instruction, loadConstant } from '../linear/instructions';
import { type Expansion, expand, loopCycles } from '../schedule/expand';
import type { CountedExit, Kernel, Slot } from '../schedule/kernel';
import { inPlaceOfBranch } from '../schedule/unroll';
import type { LinearItem } from '../syntax/program';
import { type Builder, controlsNamed } from './builder';
import type { Line, Packet } from './code';
import { hasValuesInFlight, maskInterrupts } from './interrupts';
import type { Lowering } from './lower';
import type { LoopPlan } from './plan';
import { bufferedPackets, fitsLoopBuffer } from './sploop';

/* The code around a pipelined loop: its count and guard, the copies in and out, and the interrupt mask. */

/** How a pipelined loop came out. */
export interface LoopCode {
  readonly label: string;
  readonly ii: number;
  /** Labels at the first cycle of its prolog, and just after its epilog. */
  readonly start: string;
  readonly end: string;
  readonly buffered: boolean;
  readonly masked: boolean;
}

function addConstant(
  builder: Builder,
  amount: number,
  register: Register,
  span: Span,
  purpose: 'loop entry' | 'loop exit',
): void {
  if (amount === 0) return;
  const code =
    fitsHalfword(amount) && Math.abs(amount) > 15
      ? instruction('ADDK', amount, register)
      : instruction('ADD', register, amount, register);
  builder.add(code, span, purpose);
}

function movesControl({ slots }: Kernel, names: readonly string[]): boolean {
  return slots.some(({ placed }) =>
    placed.operands.some((operand) => operand.kind === 'control' && names.includes(operand.name)),
  );
}

export class PipelinedLoop {
  readonly code: LoopCode;
  private readonly builder: Builder;
  private readonly span: Span;
  private readonly expansion: Expansion;
  /** The label of the plain loop for short counts, once something branches there. */
  private short: string | undefined;

  constructor(
    private readonly lowering: Lowering,
    readonly plan: LoopPlan,
    private readonly kernel: Kernel,
  ) {
    this.builder = lowering.builder;
    const { procedure, options } = this.builder.routine;
    this.span = procedure.body[plan.head].span;
    this.expansion = expand(kernel, plan.label);
    const buffered = options.sploop && fitsLoopBuffer(kernel, options.cpu) && !controlsNamed(procedure).includes('ILC');
    // The loop buffer drains before an interrupt is taken.
    const masked = options.maskInterrupts && !buffered && hasValuesInFlight(kernel);
    this.code = {
      label: plan.label,
      ii: kernel.ii,
      start: this.newLabel('prolog'),
      end: this.newLabel('end'),
      buffered,
      masked,
    };
  }

  private get leastTrips(): number {
    return this.code.buffered ? 1 : this.expansion.leastTrips;
  }

  private get items(): LinearItem[] {
    return this.builder.routine.procedure.body.slice(this.plan.head + 1, this.plan.tail + 1);
  }

  /** Why the kernel is of no use here, if it is not. */
  get obstacle(): string | undefined {
    if ((this.plan.mostTrips ?? Number.POSITIVE_INFINITY) < this.leastTrips) {
      return 'Not pipelined: it never runs often enough to fill the pipeline.';
    }
    if (this.code.masked && movesControl(this.kernel, ['CSR', 'TSR'])) {
      return 'Not pipelined: it uses CSR or TSR, so interrupts cannot be masked around it.';
    }
    if (this.items.some((item) => item.kind === 'label' && this.lowering.referenced.has(item.name))) {
      return 'Not pipelined: other code refers to a label inside it.';
    }
    return undefined;
  }

  lower(): void {
    const { builder, kernel, plan, span, code } = this;
    const { exit } = kernel;
    if (plan.leftover) this.runLeftover(plan.leftover);
    if (exit.kind === 'counted') this.count(exit, this.leastTrips);
    // A mask through CSR needs registers, of which the kernel's inputs may leave none.
    const unmask = code.masked ? maskInterrupts(builder, span) : undefined;
    const inputs = this.copyIn();
    const packets = [{ comments: this.header(), labels: [code.start] }, ...this.packets()];
    builder.close({ packets, leaving: this.usage(packets, inputs) });

    builder.label(code.end);
    this.copyOut();
    unmask?.();
    if (this.short) this.addPlainLoop(this.short);
  }

  private newLabel(part: string): string {
    return this.builder.newLabel(`${this.plan.label}_${part}`);
  }

  /** Works out the count, and leaves for the plain loop if it may be, and is, below `least`. */
  private count({ count, trips }: CountedExit, least: number, promised = this.plan.leastTrips): void {
    const { builder, span } = this;
    for (const code of count) builder.add(code, span, 'trip count');
    if (promised >= least) return;
    this.short ??= this.newLabel('short');
    const tooFew = { register: builder.routine.fresh(), negated: false };
    builder.add(instruction('CMPGT', least, trips, tooFew.register), span, 'trip count');
    builder.branch(this.short, tooFew, span, 'short count');
  }

  /** None of these iterations is the last, so they need not test the loop's own exit. */
  private runLeftover({ times, exit }: NonNullable<LoopPlan['leftover']>): void {
    const { builder, span } = this;
    this.count(exit, times, this.plan.leastTrips * times);
    const left = builder.routine.fresh();
    const [again, done] = [this.newLabel('leftover'), this.newLabel('unrolled')];
    builder.add(instruction('AND', times - 1, exit.trips, left), span, 'trip count');
    builder.branch(done, { register: left, negated: true }, span, 'trip count');
    builder.label(again);
    const statements = this.items.filter((item) => item.kind === 'instruction');
    for (const statement of statements.slice(0, -1)) this.lowering.item(statement);
    for (const branch of statements.slice(-1))
      for (const code of inPlaceOfBranch(branch)) builder.add(code, branch.span);
    builder.add(instruction('SUB', left, 1, left), span, 'trip count');
    builder.branch(again, { register: left, negated: false }, span, 'trip count');
    builder.label(done);
  }

  /** Returns the registers that it sets. */
  private copyIn(): Register[] {
    const { builder, kernel, span } = this;
    const { exit } = kernel;
    const counts = exit.kind === 'counted' && !this.code.buffered;
    const counter = counts ? [{ register: exit.counter, variable: exit.trips, add: this.expansion.counterOffset }] : [];
    const inputs = [...kernel.inputs, ...counter];
    if (exit.kind === 'counted' && this.code.buffered)
      builder.add(instruction('MVC', exit.trips, control('ILC')), span, 'loop entry');
    const moves = inputs.flatMap(({ register, variable }) => (variable ? [[variable, register] as const] : []));
    builder.moveAll(moves, span, 'loop entry');
    for (const { register, variable, add } of inputs) {
      if (variable) addConstant(builder, add, register, span, 'loop entry');
      else for (const code of loadConstant(constant(add), register)) builder.add(code, span, 'loop entry');
    }
    return inputs.map(({ register }) => register);
  }

  private copyOut(): void {
    const { builder, kernel, span } = this;
    builder.moveAll(
      kernel.outputs.map(({ register, variable }) => [register, variable]),
      span,
      'loop exit',
    );
    for (const { variable, add } of kernel.outputs) addConstant(builder, add, variable, span, 'loop exit');
  }

  private usage(packets: readonly Packet[], inputs: readonly Register[]): { reads: Register[]; writes: Register[] } {
    const all = packets.flatMap(({ lines = [] }) => lines).map(({ placed }) => effects(placed));
    const writes = new Set(all.flatMap((each) => each.writes.map(({ register }) => register)));
    const unwritten = all
      .flatMap(({ reads }) => reads.map(({ register }) => register))
      .filter((register) => !writes.has(register));
    return { reads: [...new Set([...inputs, ...unwritten])], writes: [...writes] };
  }

  private lineOf = (slot: Slot): Line => {
    const span = this.plan.spans[slot.source];
    const purpose = slot.role === 'copy' || slot.added ? (slot.role === 'count' ? 'trip count' : 'copy') : undefined;
    return { placed: slot.placed, span, purpose };
  };

  private packets(): Packet[] {
    const { builder, plan, span } = this;
    if (this.code.buffered)
      return bufferedPackets(this.kernel, plan.label, this.lineOf, span, builder.routine.options.cpu);
    const { cycles, endLabel } = this.expansion;
    // The expansion's own labels may be ones that the file has already.
    const own = [...cycles.flatMap(({ labels }) => labels), ...(endLabel ? [endLabel] : [])];
    const names = new Map(own.map((name) => [name, name === plan.label ? name : builder.newLabel(name)]));
    const renamed = (operand: Operand): Operand => {
      const name = operand.kind === 'constant' ? names.get(operand.symbol?.name ?? '') : undefined;
      return name ? addressOf(name) : operand;
    };
    const packets = cycles.map(
      ({ labels, part, issued }, at): Packet => ({
        comments: part === cycles[at - 1]?.part ? [] : [`---- ${part} ${'-'.repeat(64)}`],
        labels: labels.map((name) => names.get(name) ?? name),
        lines: issued.map(({ placed, slot }) => ({
          ...(slot ? this.lineOf(slot) : { span, purpose: 'loop exit' }),
          placed: placed.form.branches ? { ...placed, operands: placed.operands.map(renamed) } : placed,
        })),
      }),
    );
    return [...packets, { comments: ['-'.repeat(76)], labels: endLabel ? [names.get(endLabel) ?? endLabel] : [] }];
  }

  private header(): string[] {
    const { plan, short } = this;
    const least = this.leastTrips * (plan.leftover?.times ?? 1);
    return [
      ...plan.header,
      ...(short ? [`Fewer than ${least} iterations run in the plain loop ${short}.`] : []),
      `Interrupts ${this.interrupts()}.`,
    ];
  }

  private interrupts(): string {
    const { plan, kernel, code } = this;
    if (code.buffered || !hasValuesInFlight(kernel)) return 'need no mask';
    if (!code.masked) return 'must be off, as a register has two values in flight';
    const trips = plan.mostTrips ?? Math.max(this.builder.routine.options.trips, this.leastTrips);
    const cycles = loopCycles(kernel, trips);
    const length = plan.mostTrips
      ? `at most ${cycles} cycles`
      : `${cycles} cycles at ${trips} iterations, ${kernel.ii} for each more`;
    return `are masked from prolog to epilog: ${length}`;
  }

  private addPlainLoop(label: string): void {
    const { builder, lowering, span } = this;
    const { weight } = builder;
    const next = this.newLabel('next');
    builder.label(next);
    lowering.aside(() => {
      builder.label(label, [`Loop ${this.plan.label} for short counts, not pipelined.`]);
      builder.weight = weight;
      for (const item of this.items) lowering.item(item, label);
      builder.branch(next, undefined, span, 'short count');
    });
  }
}
