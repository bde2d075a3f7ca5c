import { msg } from '../../core/message';
import type { Span } from '../../core/source';
import type { Operand } from '../isa/operation';
import type { Register } from '../isa/registers';
import { type Flow, registersIn } from '../linear/flow';
import type { Call, Procedure } from '../syntax/program';
import type { Builder } from './builder';
import { isMachine } from './code';
import { argumentRegisters, isCalleeSaved, passedIn, registersOf, returnAddress } from './convention';
import { addressOf, instruction, loadConstant, move, stackPointer } from './instructions';
import { refusal } from './rules';

/* How values get into and out of a procedure, and to and from the functions that it calls. */

/** A name of the source's, and the machine register that holds it at the procedure's edge. */
export type Binding = readonly [name: Register, register: Register];

export interface Bindings {
  readonly inputs: readonly Binding[];
  /** Only a `.proc` has these. */
  readonly outputs: readonly Binding[];
}

/** The machine registers that the source names, itself or through `.map` and `.circ`. */
export function namedRegisters({ variables, inputs, outputs }: Procedure, { usages }: Flow): Set<Register> {
  const names = [
    ...usages.flatMap(({ reads, writes }) => [...reads, ...writes]),
    ...[...inputs, ...outputs].flatMap(registersIn),
  ];
  return new Set(names.map((name) => variables.get(name)?.register ?? name).filter(isMachine));
}

function byConvention(operands: readonly Operand[], span: Span): Binding[] {
  if (operands.length > argumentRegisters.length) throw refusal(span, msg('At most ten arguments can be passed.'));
  return operands.flatMap((operand, at) =>
    registersIn(operand).map((name, half): Binding => [name, passedIn(argumentRegisters[at])[half]]),
  );
}

export class Linkage {
  readonly bindings: Bindings;
  private readonly named: ReadonlySet<Register>;
  private readonly link: Register;

  constructor(
    private readonly builder: Builder,
    flow: Flow,
  ) {
    const { procedure } = builder.routine;
    this.named = namedRegisters(procedure, flow);
    this.link = builder.routine.fresh({ preferred: [returnAddress] });
    const operands = (names: Iterable<Register>): Operand[] =>
      [...new Set(names)].map((register) => ({ kind: 'register', register }));
    const bare = procedure.kind === 'bare';
    const inputs = bare ? operands(flow.blocks[0]?.liveIn ?? []) : procedure.inputs;
    const outputs = bare
      ? operands(flow.blocks.flatMap(({ exits, liveOut }) => (exits ? [...liveOut] : [])))
      : procedure.outputs;
    this.bindings =
      procedure.kind === 'cproc'
        ? { inputs: byConvention(inputs, procedure.span), outputs: [] }
        : { inputs: this.chosen(inputs), outputs: this.chosen(outputs) };
  }

  enter(): void {
    const { builder } = this;
    const { kind, span } = builder.routine.procedure;
    const moves = this.bindings.inputs.map(([name, register]) => [register, name] as const);
    if (kind === 'cproc') builder.add(move(returnAddress, this.link), span, 'argument');
    builder.moveAll(moves, span, 'argument');
  }

  /** Ends a `.cproc`. */
  return(value: Operand | undefined, span: Span): void {
    const results = byConvention(value ? [value] : [], span);
    this.builder.moveAll([...results, [this.link, returnAddress]], span, 'return');
    this.builder.add(instruction('B', returnAddress), span, 'return');
    this.builder.close({ falls: false, returns: span, leaving: { reads: results.map(([, to]) => to), writes: [] } });
  }

  /** Ends a `.proc`, by a branch or by running on into the code that follows. */
  leave(target: Operand | undefined, span: Span): void {
    const { builder } = this;
    const { outputs } = this.bindings;
    const address = target?.kind === 'register' ? builder.routine.fresh({ preferred: [target.register] }) : undefined;
    // The return address is kept from the allocator, so it is safe where it is.
    const direct = target?.kind !== 'register' || target.register === returnAddress;
    if (address && !direct) builder.add(move(target.register, address), span, 'return');
    builder.moveAll(outputs, span, 'return');
    if (target) builder.add(instruction('B', address && !direct ? address : target), span);
    builder.close({ falls: false, leaving: { reads: outputs.map(([, to]) => to), writes: [] } });
  }

  call({ target, args, result, span }: Call): void {
    const { builder } = this;
    const { routine } = builder;
    if (routine.procedure.kind !== 'cproc') throw refusal(span, msg('Only a .cproc can hold a .call.'));
    const clobbered = registersOf(routine.options.cpu).filter((register) => !isCalleeSaved(register));
    const passed = byConvention(args, span);
    // Machine registers that the source names keep their values across the call, as variables do.
    const kept = [...this.named]
      .filter((register) => clobbered.includes(register) || passed.some(([, to]) => to === register))
      .map((register) => [register, routine.fresh()] as const);
    for (const [register, keeper] of kept) builder.add(move(register, keeper), span, 'copy');
    const callee = target.kind === 'register' ? routine.fresh() : target;
    if (target.kind === 'register' && typeof callee === 'string')
      builder.add(move(target.register, callee), span, 'call');
    builder.moveAll(passed, span, 'call');

    const back = builder.newLabel(`${routine.procedure.name}_resume`);
    for (const load of loadConstant(addressOf(back), returnAddress)) builder.add(load, span, 'call');
    builder.add(instruction('B', callee), span, 'call');
    builder.close({ leaving: { reads: [...passed.map(([, to]) => to), returnAddress], writes: clobbered } });
    builder.label(back);

    const results = byConvention(result ? [result] : [], span).map(([name, register]) => [register, name] as const);
    const named = results.map(([, name]) => builder.bind(name));
    const restored = kept.filter(([register]) => !named.includes(register));
    builder.moveAll([...results, ...restored.map(([register, keeper]) => [keeper, register] as const)], span, 'copy');
  }

  /** A `.proc` has no convention. Its variables take the registers that C would use, where those are free. */
  private chosen(operands: readonly Operand[]): Binding[] {
    const { procedure, options } = this.builder.routine;
    const taken = new Set([...this.named, ...procedure.reserved, returnAddress, 'B14', stackPointer]);
    const all = registersOf(options.cpu);
    return operands.flatMap((operand, at) => {
      const names = registersIn(operand);
      const bound = names.map((name) => this.builder.bind(name));
      const firsts = [...argumentRegisters.slice(at), ...all.filter((_, index) => index % names.length === 0)];
      const registers = bound.every(isMachine)
        ? bound
        : firsts
            .map((first) => passedIn(first).slice(0, names.length))
            .find((each) => !each.some((half) => taken.has(half)));
      if (!registers) throw refusal(procedure.span, msg('More values enter or leave here than there are registers.'));
      for (const register of registers) taken.add(register);
      return names.map((name, half): Binding => [name, registers[half]]);
    });
  }
}
