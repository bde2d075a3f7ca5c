import type { Diagnostic, Fix } from '../../core/diagnostic';
import { type Message, msg } from '../../core/message';
import { lineSpan, type Source, type Span } from '../../core/source';
import type { Read, Write } from '../isa/effects';
import { holds } from './branches';
import { executeTogether } from './conflicts';
import { neededOnReturn, passedHigh, setOnEntry } from './convention';
import type { Flow, Step } from './flow';
import { isKept } from './garbage';
import type { Issue } from './packets';
import { named } from './report';
import { diagnose } from './rules';
import { isEverRead, originsOf } from './values';
import { walkAhead } from './walk';

/* A read in the delay slots of a write is how pipelined code works, so it takes further evidence to call it a mistake. */

interface Overtaking {
  readonly producer: Issue;
  readonly write: Write;
  readonly reader: Issue;
  readonly read: Read;
  /** Cycles that the reader would have to wait. */
  readonly wait: number;
}

/** Calls `visit` for each read of a register to which a result is on its way. */
function eachOvertaking(flow: Flow, visit: (found: Overtaking) => void): void {
  for (const step of flow.steps) {
    if (step.doubtful || step.packet?.opaque) continue;
    for (const producer of step.issues) {
      const { writes, writeBits, placed } = producer.use;
      if (placed.form.delaySlots === 0 || writeBits === 0) continue;
      const look = (later: Step, distance: number, samePredicate: boolean): void => {
        if ((later.readBits & writeBits) === 0) return;
        for (const reader of later.issues) {
          if (reader === producer || (reader.use.readBits & writeBits) === 0) continue;
          const { predicate } = reader.statement;
          const related = samePredicate && predicate?.register === placed.predicate?.register;
          if (holds(predicate, later.facts) === false || (related && !executeTogether(predicate, placed.predicate)))
            continue;
          for (const write of writes) {
            for (const read of reader.use.reads) {
              const wait = write.cycle + 1 - distance - read.first;
              if (read.register === write.register && wait > 0 && write.cycle > 0)
                visit({ producer, write, reader, read, wait });
            }
          }
        }
      };
      if (holds(placed.predicate, step.facts) === false) continue;
      look(step, 0, true);
      walkAhead(step, producer, placed.form.delaySlots, (later, { distance, executed, samePredicate }) => {
        if (executed !== false) look(later, distance, samePredicate);
      });
    }
  }
}

/** A packet this full at the very start is an excerpt from a pipeline, whose earlier cycles are left out. */
const excerptWidth = 3;

function isSetAt(entry: Step, { register, role }: Read): boolean {
  if (entry.entry === 'function') return setOnEntry.has(register) || (role === 'high' && passedHigh.has(register));
  return entry.entry === 'unknown' || entry.issues.length >= excerptWidth;
}

class Judge {
  private readonly unread = new Map<Write, boolean>();

  constructor(private readonly flow: Flow) {}

  private isUnread(issue: Issue, write: Write, leaves = (_: Step) => neededOnReturn.has(write.register)): boolean {
    const known = this.unread.get(write);
    if (known !== undefined) return known;
    const outlives = (step: Step): boolean => step.exit === 'unknown' || (step.exit === 'return' && leaves(step));
    const unread = !this.flow.stepsOf(issue).some((step) => isEverRead(step, write, outlives));
    this.unread.set(write, unread);
    return unread;
  }

  /** The register is unwritten on every path, or on one whose result is kept. */
  holdsNothing({ reader, read }: Overtaking): boolean {
    const steps = this.flow.stepsOf(reader).filter(({ doubtful }) => !doubtful);
    const { writers, entries, unknown } = originsOf(steps, read.register, {
      offset: read.first,
      trustPredicates: true,
    });
    if (unknown || entries.length === 0 || entries.some((entry) => isSetAt(entry, read))) return false;
    const first = steps.find(
      (step) =>
        writers.length === 0 ||
        originsOf([step], read.register, { offset: read.first, trustPredicates: true }).entries.length > 0,
    );
    if (writers.length === 0 && reader.packet.issues.length < excerptWidth) return true;
    return first !== undefined && isKept(first, reader);
  }

  neverRead({ producer, write, reader }: Overtaking): boolean {
    return this.isUnread(producer, write) && reader !== undefined;
  }

  /** The pending result wipes out what the reader computed from the old value. */
  overwritten({ reader, write }: Overtaking): boolean {
    const own = reader.use.writes.find(({ register, role }) => register === write.register && role !== 'base');
    return own !== undefined && this.isUnread(reader, own);
  }
}

function readSpan({ statement, use }: Issue, { operand }: Read): Span {
  const written = statement.operands.indexOf(use.placed.operands[operand]);
  return (operand < 0 ? statement.predicateSpan : statement.operandSpans[written]) ?? statement.span;
}

function waitFix({ reader, producer, wait }: Overtaking, source: Source): Fix[] {
  const [first] = reader.packet.lines;
  if (first.expandedFrom || reader.packet === producer.packet) return [];
  const nops = wait === 1 ? 'NOP' : `NOP ${wait}`;
  const title = msg('Insert {nops}', { nops });
  const { statement } = reader.packet.issues[0];
  const { column, line } = statement.mnemonicSpan;
  const lead = source.lines[line].slice(0, column);
  const newline = source.text.includes('\r\n') ? '\r\n' : '\n';
  const indent = lead.replace(/[^\t]/g, ' ');
  const word = /[a-z]/.test(source.lines[line][column]) ? nops.toLowerCase() : nops;
  // After a label on the same line, so that a branch to it waits too.
  const labelled = reader.packet.labels.some(({ span }) => span.line === line);
  const at = labelled ? first.column : 0;
  const text = labelled ? `${word}${newline}${indent.slice(0, at)}` : `${indent}${word}${newline}`;
  return [{ title, edits: [{ span: lineSpan(source.uri, line, at, at), text }] }];
}

function explain(found: Overtaking, judge: Judge): Message | undefined {
  const { register } = found.write;
  const producer = named(found.producer.statement);
  const n = found.wait;
  if (judge.neverRead(found)) {
    return msg(
      '{register} is read {n} {n|cycle|cycles} before the result of {producer} arrives, and nothing reads that result.',
      { register, producer, n },
    );
  }
  if (judge.overwritten(found)) {
    return msg(
      '{register} is read {n} {n|cycle|cycles} before the result of {producer} arrives, which then overwrites what is computed here.',
      { register, producer, n },
    );
  }
  if (judge.holdsNothing(found)) {
    return msg(
      '{register} is read {n} {n|cycle|cycles} before the result of {producer} arrives, and holds no earlier value.',
      { register, producer, n },
    );
  }
  return undefined;
}

/** One warning for each instruction that reads too early, about the result for which it must wait longest. */
export function earlyReads(flow: Flow, source: Source): Diagnostic[] {
  const byReader = new Map<Issue, Overtaking[]>();
  eachOvertaking(flow, (found) => {
    const known = byReader.get(found.reader) ?? [];
    if (known.some(({ write, read, wait }) => write === found.write && read === found.read && wait >= found.wait))
      return;
    known.push(found);
    byReader.set(found.reader, known);
  });
  const judge = new Judge(flow);
  return [...byReader.values()].flatMap((all) => {
    for (const found of all.sort((a, b) => b.wait - a.wait)) {
      const message = explain(found, judge);
      if (!message) continue;
      const n = found.write.cycle;
      const note = msg('Its result in {register} has {n} delay {n|slot|slots}.', { register: found.write.register, n });
      return diagnose('early-read', readSpan(found.reader, found.read), message, {
        related: [{ span: found.producer.statement.span, message: note }],
        fixes: waitFix(found, source),
      });
    }
    return [];
  });
}
