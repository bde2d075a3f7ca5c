import type { Diagnostic, Fix, Note } from '../../../core/diagnostic';
import { type Message, msg } from '../../../core/message';
import { lineSpan, origin, type Span } from '../../../core/source';
import { diagnose } from '../../rules';
import { commentOpener } from '../syntax/dialect';
import type { Instruction, Program } from '../syntax/program';
import type { Node } from './graph';
import { returnsComplex } from './library';
import { entryOf, firstShortfall, nameOf, type Run } from './routines';
import { depthOf, disagree, type Fault, faultOf, isAssumed, lost, ofDepth, registers, type Tags } from './tags';
import { type Arrival, type Conflict, closesLoop, type Trace, type Tracer } from './trace';

export function describeDepth(tags: Tags): Message {
  const { least, most, open } = depthOf(tags);
  if (open)
    return least === 0 ? msg('an unknown number of values') : msg('at least {least} {least|value|values}', { least });
  return least === most
    ? msg('{most} {most|value|values}', { most })
    : msg('{least} to {most} values', { least, most });
}

/** The faults of one run. */
class Inspection {
  private readonly trace: Trace;
  private readonly places: readonly number[];
  /** One that cannot be seen may even start another routine, with a convention of its own. */
  private readonly hasMacros: boolean;

  constructor(
    private readonly run: Run,
    private readonly program: Program,
    private readonly tracer: Tracer,
  ) {
    this.trace = run.trace;
    this.places = [...run.trace.region.order.keys()];
    this.hasMacros = this.places.some((place) => this.at(place).kind === 'hidden');
  }

  diagnostics(): Diagnostic[] {
    const returns = this.returns();
    const reported = new Set(returns.map(({ span }) => span));
    const joins = this.trace.conflicts.map((conflict) => this.join(conflict)).filter(({ span }) => !reported.has(span));
    const evened = this.trace.evened?.map((conflict) => this.evened(conflict)) ?? [];
    return [...this.accesses(), ...joins, ...evened, ...returns, ...this.calls()];
  }

  private node(place: number): Node {
    return this.tracer.nodes[this.trace.region.order[place]];
  }

  private at(place: number): Instruction {
    return this.node(place).instruction;
  }

  private arrival({ from, tags }: Arrival): Note {
    const depth = describeDepth(tags);
    return from === undefined
      ? { span: this.at(0).span, message: msg('The routine starts with {depth}.', { depth }) }
      : { span: this.at(from).span, message: msg('The path through here brings {depth}.', { depth }) };
  }

  /** Where the paths that lead to a place first differed. */
  private causes(place: number): Note[] {
    const conflict = this.trace.conflicts.findLast((each) => each.place <= place);
    return conflict ? [conflict.first, conflict.second].map((arrival) => this.arrival(arrival)) : [];
  }

  private stating(span: Span, depth: number, title: Message): Fix[] {
    const { source, dialect } = this.program;
    const text = source.lines[span.line];
    if (span.expandedFrom || /@stack/i.test(text)) return [];
    const end = lineSpan(source.uri, span.line, text.trimEnd().length, text.length);
    return [{ title, edits: [{ span: end, text: ` ${commentOpener(dialect.assembler)} @stack ${depth}` }] }];
  }

  private statingInput(): Fix[] {
    const { tracer, trace } = this;
    const name = nameOf(this.at(0));
    if (!name || this.run.caller || firstShortfall(trace, tracer.nodes) === undefined) return [];
    for (let depth = 1; depth <= registers; depth++) {
      const { before } = tracer.trace(entryOf(trace), ofDepth(depth));
      if (this.places.some((place) => faultOf(before[place], this.node(place).effect ?? {}))) continue;
      const title = msg('Say that {name} takes {depth} {depth|value|values} on the FPU stack', {
        name: name.name,
        depth,
      });
      return this.stating(name.span, depth, title);
    }
    return [];
  }

  /** One uneven path upsets all that follows it, so only the first fault that depends on the path is given. */
  private accesses(): Diagnostic[] {
    const { before } = this.trace;
    const faults = this.places.flatMap((place) => {
      const fault = faultOf(before[place], this.node(place).effect ?? {});
      return fault ? [{ place, fault }] : [];
    });
    const firstUneven = faults.find(({ fault }) => !fault.everyPath);
    const shown = faults.filter((each) => each.fault.everyPath || each === firstUneven);
    if (shown.length === 0) return [];
    const exact = before.every((tags) => tags === lost || !depthOf(tags).open);
    const fixes = this.statingInput();
    return shown.map(({ place, fault }) => this.access(place, fault, exact, fixes));
  }

  private access(place: number, { kind, register, everyPath }: Fault, exact: boolean, fixes: Fix[]): Diagnostic {
    const { span } = this.at(place);
    const tags = this.trace.before[place];
    const depth = describeDepth(tags);
    const { caller } = this.run;
    const related = everyPath ? [] : this.causes(place);
    if (caller)
      related.push({
        span: caller.span,
        message: msg('It is called here, with {depth}.', { depth: describeDepth(this.trace.input) }),
      });
    if (kind === 'overflow') {
      const message = !everyPath
        ? msg('FPU stack overflow on some path: all 8 registers may be full here.')
        : depthOf(tags).least === registers
          ? msg('FPU stack overflow: all 8 registers are full, so this ninth value becomes a NaN.')
          : msg('FPU stack overflow: ST7 is still full, so this value becomes a NaN.');
      return diagnose('fpu-stack-overflow', span, message, {
        severity: everyPath && exact ? 'error' : 'warning',
        related,
      });
    }
    const message = !everyPath
      ? msg('FPU stack underflow on some path: ST{register} may be empty, as the stack holds {depth}.', {
          register,
          depth,
        })
      : isAssumed(tags)
        ? msg(
            'FPU stack underflow: ST{register} is empty, unless the caller left a value there. The stack holds {depth}.',
            { register, depth },
          )
        : msg('FPU stack underflow: ST{register} is empty. The stack holds {depth}.', { register, depth });
    const severity = everyPath && exact && !isAssumed(tags) ? 'error' : 'warning';
    return diagnose('fpu-stack-underflow', span, message, { severity, related, fixes });
  }

  private evened({ place, first, second }: Conflict): Diagnostic {
    const [one, other] = [describeDepth(first.tags), describeDepth(second.tags)];
    const message = msg(
      'Paths meet here with {one} and {other} on the FPU stack. Later branches can even that out, and are taken to do so.',
      { one, other },
    );
    const related = [first, second].map((arrival) => this.arrival(arrival));
    return diagnose('fpu-stack-imbalance', this.at(place).span, message, { severity: 'info', related });
  }

  private join(conflict: Conflict): Diagnostic {
    const { place, first, second, change: n } = conflict;
    const [one, other] = [describeDepth(first.tags), describeDepth(second.tags)];
    if (closesLoop(conflict) && n !== 0) {
      const message =
        n > 0
          ? msg('This loop grows the FPU stack by {n} {n|value|values} on each pass, until it overflows.', { n })
          : msg('This loop takes {n} {n|value|values} off the FPU stack on each pass, until it underflows.', { n: -n });
      const start = { span: this.at(place).span, message: msg('The loop starts here, with {depth}.', { depth: one }) };
      return diagnose('fpu-stack-imbalance', this.at(second.from).span, message, { related: [start] });
    }
    const message =
      n === 0
        ? msg('Paths meet here with different FPU registers in use.')
        : depthOf(first.tags).open
          ? msg('Paths meet here at depths of the FPU stack that differ by {n}.', { n: Math.abs(n) })
          : msg('Paths meet here at different depths of the FPU stack: {one} and {other}.', { one, other });
    const related = [first, second].map((arrival) => this.arrival(arrival));
    return diagnose('fpu-stack-imbalance', this.at(place).span, message, { related });
  }

  private returns(): Diagnostic[] {
    const { before, conflicts } = this.trace;
    const drifts = conflicts.some(closesLoop);
    const returns = this.places.filter((place) => this.at(place).kind === 'return' && before[place] !== lost);
    const even = (place: number): boolean => depthOf(before[place]).least === depthOf(before[place]).most;
    const usual = this.usualReturn(returns.filter((place) => even(place) && !this.leak(place)));

    return returns.flatMap((place) => {
      const { span, stated } = this.at(place);
      const depth = describeDepth(before[place]);
      if (drifts && !even(place)) return [];
      const leak = this.leak(place);
      if (leak) return [leak];
      if (!even(place)) {
        // A routine that only hands on its caller's uneven stack is not at fault.
        if (conflicts.length === 0) return [];
        const message = msg('This returns with {depth} on the FPU stack, depending on the path.', { depth });
        return [diagnose('fpu-stack-imbalance', span, message, { related: this.causes(place) })];
      }
      if (usual === undefined || stated !== undefined || !disagree(before[place], before[usual])) return [];
      const other = describeDepth(before[usual]);
      const message = msg('This returns with {depth} on the FPU stack, but another return has {other}.', {
        depth,
        other,
      });
      return [
        diagnose('fpu-stack-imbalance', span, message, {
          related: [{ span: this.at(usual).span, message: msg('The other return.') }],
        }),
      ];
    });
  }

  /** A return with the commonest depth. Of two depths as common, the deeper is likelier to be the leak. */
  private usualReturn(returns: readonly number[]): number | undefined {
    const byDepth: number[][] = Array.from({ length: registers + 1 }, () => []);
    for (const place of returns) {
      const { most, open } = depthOf(this.trace.before[place]);
      if (!open && this.at(place).stated === undefined) byDepth[most].push(place);
    }
    return byDepth.reduce((best, places) => (places.length > best.length ? places : best))[0];
  }

  private leak(place: number): Diagnostic | undefined {
    const { span, stated } = this.at(place);
    const tags = this.trace.before[place];
    const { least, most, open } = depthOf(tags);
    const depth = describeDepth(tags);
    const related = least === most ? [] : this.causes(place);
    if (stated !== undefined) {
      if (!this.run.public || (most <= stated && (open || least >= stated))) return undefined;
      const message = msg('This returns with {depth} on the FPU stack, but its comment says {stated}.', {
        depth,
        stated,
      });
      return diagnose('fpu-stack-imbalance', span, message, { related });
    }
    const results = returnsComplex(nameOf(this.at(0))?.name ?? '', this.program.dialect) ? 2 : 1;
    if (!this.run.public || most <= results || (open && this.hasMacros)) return undefined;
    const message = msg(
      'This returns with {depth} on the FPU stack. A caller takes one result at most, and the rest leak.',
      { depth },
    );
    const fixes = least === most ? this.stating(span, most, msg('Say that {most} results are meant', { most })) : [];
    return diagnose('fpu-stack-imbalance', span, message, { related, fixes });
  }

  private calls(): Diagnostic[] {
    return this.places.flatMap((place) => {
      const { instruction, callee } = this.node(place);
      const tags = this.trace.before[place];
      if (callee?.kind !== 'c' || instruction.stated !== undefined || depthOf(tags).least === 0) return [];
      const message = msg(
        'The FPU stack holds {depth} during this call, though a C function may use all 8 registers.',
        { depth: describeDepth(tags) },
      );
      return [diagnose('fpu-stack-across-call', instruction.span, message)];
    });
  }
}

/** Code that several runs share gets each kind of fault once, and an error only if no run gets through it. */
export function faultsOf(runs: readonly Run[], program: Program, tracer: Tracer): Diagnostic[] {
  const passed = new Set<Span>();
  for (const { region, after } of runs.map(({ trace }) => trace)) {
    region.order.forEach((at, place) => {
      if (after[place] !== lost && !depthOf(after[place]).open) passed.add(program.instructions[at].span);
    });
  }
  const found = new Map<string, Diagnostic>();
  for (const diagnostic of runs.flatMap((run) => new Inspection(run, program, tracer).diagnostics())) {
    const { line, column } = origin(diagnostic.span);
    const key = `${line} ${column} ${diagnostic.code}`;
    const doubtful = diagnostic.severity === 'error' && passed.has(diagnostic.span);
    if (!found.has(key)) found.set(key, doubtful ? { ...diagnostic, severity: 'warning' } : diagnostic);
  }
  return [...found.values()];
}
