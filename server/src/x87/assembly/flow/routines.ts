import type { Instruction, Label, Program } from '../syntax/program';
import { isDeclared, type Node } from './graph';
import { takesFpuArguments } from './library';
import { assumedEmpty, depthOf, faultOf, isAssumed, lost, ofDepth, registers, type Tags, unknown } from './tags';
import type { Trace, Tracer } from './trace';

/** One way that a stretch of code is entered. */
export interface Run {
  readonly trace: Trace;
  /** The call that enters it. Undefined where the caller is not in this file. */
  readonly caller?: Instruction;
  /** Its caller may follow the C conventions, and so take one result at most. */
  readonly public: boolean;
  /** It seems to be given values on the stack, by a caller that is not in this file. */
  readonly hiddenEntry?: boolean;
}

export const entryOf = ({ region }: Trace): number => region.order[0];

/** The label by which a routine goes. */
export function nameOf({ labels }: Instruction): Label | undefined {
  return labels.find(isDeclared) ?? labels.find(({ local, data }) => !local && !data);
}

const isBlank = (tags: Tags): boolean => depthOf(tags).open && depthOf(tags).most === 0;

const programEntry = /^_?(?:main|start|winmain(?:@16)?)$/i;

/** The first place that reads a register which only the caller could have filled. */
export function firstShortfall({ region, before }: Trace, nodes: readonly Node[]): number | undefined {
  const place = region.order.findIndex((at, index) => {
    const fault = faultOf(before[index], nodes[at].effect ?? {});
    return fault?.kind === 'underflow' && fault.everyPath && isAssumed(before[index]);
  });
  return place < 0 ? undefined : place;
}

/** Whether the code returns, with no fault on the way and nothing left over. */
const isClean = ({ after, conflicts, output }: Trace): boolean =>
  !after.includes(lost) && conflicts.length === 0 && output !== lost && depthOf(output).most === 0;

/** Whether the comments above a label, or beside it, speak of something that comes in on the FPU stack. */
function documentsInput({ source }: Program, { span }: Label): boolean {
  if (span.uri !== source.uri) return false;
  const around = source.lines.slice(Math.max(0, span.line - 12), span.line + 2).map((line) => line.slice(0, 200));
  const previousEnd = around.slice(0, -2).findLastIndex((line) => /^\s*ret/i.test(line));
  return around.slice(previousEnd + 1).some((line) => {
    const comment = /(?:[;#]|\/[/*]|^\s*\*).*/.exec(line)?.[0] ?? '';
    const subject = comment.replace(/\b(?:return|result|out).*/i, '');
    return /\bst ?\(?0|\b(?:fpu?|x87|8087)[ -]stack|\btos\b/i.test(subject) && !/empty/i.test(comment);
  });
}

class Entries {
  private readonly nodes: readonly Node[];
  private readonly called: ReadonlySet<number | undefined>;
  private readonly roots = new Map<number, Run>();
  private readonly runs = new Map<Trace, Run>();
  /** Each instruction's tags, over all the runs that reach it. */
  private readonly reached: (Tags | undefined)[];

  constructor(
    private readonly program: Program,
    private readonly tracer: Tracer,
  ) {
    this.nodes = tracer.nodes;
    this.called = new Set(this.nodes.map(({ calls }) => calls));
    this.reached = this.nodes.map(() => undefined);
  }

  /** From the surest sign of an entry to the weakest, as each run shows what the rest are not. */
  find(): Run[] {
    const { nodes, called, reached } = this;
    const led = new Set(nodes.flatMap(({ edges }) => edges.map(({ to }) => to)));
    const signs: ((at: number, instruction: Instruction) => boolean)[] = [
      (_, { labels }) => labels.some(({ stated }) => stated !== undefined),
      (at, { labels }) => !called.has(at) && labels.some(isDeclared),
      (at) => reached[at] === undefined && !called.has(at) && !led.has(at),
      (at, { labels }) => reached[at] === undefined && labels.some(isDeclared),
      // Where the calls in this file do not show how an export is entered, the conventions do.
      (at) => this.isExported(at) && isBlank(reached[at] ?? lost),
      (at, instruction) => reached[at] === undefined && (at === 0 || nameOf(instruction) !== undefined),
      (at) => reached[at] === undefined,
    ];
    for (const sign of signs) {
      for (const [at, { instruction }] of nodes.entries()) {
        if (!this.roots.has(at) && sign(at, instruction)) this.enter(at, this.inputOf(at));
      }
    }
    return this.withoutDoubtfulEntries();
  }

  private isExported(at: number): boolean {
    return this.nodes[at].instruction.labels.some(({ exported }) => exported);
  }

  private inputOf(at: number): Tags {
    const { labels } = this.nodes[at].instruction;
    const stated = labels.find((label) => label.stated !== undefined)?.stated;
    if (stated !== undefined) return ofDepth(stated);
    if (labels.some(({ name }) => programEntry.test(name))) return ofDepth(0);
    const name = nameOf(this.nodes[at].instruction);
    return at === 0 || (name && (isDeclared(name) || !name.addressTaken)) ? assumedEmpty : unknown;
  }

  private enter(at: number, input: Tags, hiddenEntry = false): void {
    const internal = this.called.has(at) && !this.isExported(at);
    const run = { trace: this.tracer.trace(at, input), public: input !== unknown && !internal, hiddenEntry };
    this.roots.set(at, run);
    this.record(run);
  }

  private record(root: Run): void {
    for (const pending = [root]; pending.length > 0; ) {
      const run = pending.pop() as Run;
      const { region, before, calls } = run.trace;
      if (this.runs.has(run.trace) && run.caller) continue;
      this.runs.set(run.trace, run);
      region.order.forEach((at, place) => {
        this.reached[at] = (this.reached[at] ?? lost) | before[place];
      });
      for (const [place, trace] of calls) {
        const exported = this.isExported(entryOf(trace));
        const { most, open } = depthOf(trace.input);
        pending.push({
          trace,
          caller: this.nodes[region.order[place]].instruction,
          public: exported && most === 0 && !open,
        });
      }
    }
  }

  /** An entry that lacks values is a fault, unless something shows that its callers pass them. */
  private withoutDoubtfulEntries(): Run[] {
    const { nodes, program, called } = this;
    // Jumps to places unknown that take values along, as through a table in another file.
    const handovers = [...this.runs.keys()].flatMap((trace) =>
      trace.region.order.flatMap((at, place) => {
        const tags = trace.after[place];
        return nodes[at].escapes && nodes[at].instruction.kind === 'jump' && depthOf(tags).most > 0
          ? [{ trace, tags }]
          : [];
      }),
    );
    const exportsAny = program.labels.some(({ exported }) => exported);

    const isGivenValues = ({ trace }: Run): boolean => {
      const place = firstShortfall(trace, nodes);
      if (place === undefined) return false;
      const entry = entryOf(trace);
      const name = nameOf(nodes[entry].instruction);
      const holdsValues = (at: number): boolean =>
        depthOf(this.reached[at] ?? lost).most > depthOf(trace.before[at === entry ? 0 : place]).most;
      if (handovers.some((other) => other.trace !== trace) || holdsValues(entry) || called.has(entry)) return true;
      if (!name) return false;
      if (takesFpuArguments(name.name) || (!isDeclared(name) && holdsValues(trace.region.order[place]))) return true;
      const loadsFirst = trace.after.slice(0, place).some((tags) => depthOf(tags).most > 0);
      return !loadsFirst && ((exportsAny && !name.exported) || documentsInput(program, name));
    };

    const roots = [...this.roots].map(([at, run]) => ({ at, run, doubtful: isGivenValues(run) }));
    if (roots.some(({ doubtful }) => doubtful)) {
      const handed = [...new Set(handovers.map(({ tags }) => tags))].slice(0, registers);
      this.runs.clear();
      for (const { at, run, doubtful } of roots) {
        const input = doubtful ? handed.find((tags) => isClean(this.tracer.trace(at, tags))) : run.trace.input;
        this.enter(at, input ?? unknown, input === undefined);
      }
    }
    return [...this.runs.values()];
  }
}

/** Finds where the code is entered, and with what on the stack. Every instruction is in some run. */
export const runsOf = (program: Program, tracer: Tracer): Run[] => new Entries(program, tracer).find();
