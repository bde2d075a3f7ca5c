import { hasErrors } from '../../core/diagnostic';
import type { Terminal } from '../../core/host';
import { type Context, type Outcome, type RunRequest, UsageError } from '../../core/language';
import { msg } from '../../core/message';
import type { Source } from '../../core/source';
import { type Block, paragraph } from '../../core/view';
import { check } from '../checks';
import { fromDouble } from '../floats';
import { mipsLimits } from '../limits';
import { findLoops } from '../pipeline/loops';
import { isFloat, parseRegister, registerName } from '../registers';
import { diagnose } from '../rules';
import { parse } from '../syntax/parse';
import type { Instruction } from '../syntax/program';
import { modelOf } from '../timing';
import { Machine } from './machine';
import { cellOf } from './memory';
import { type Format, formatOf, shown } from './values';

/** Steps between chances for other work. */
export const slice = 20_000;
const mostValues = 10_000;
const mostShown = 8;

function preset(machine: Machine, argument: string): void {
  const [name, text = ''] = argument.split('=');
  const register = parseRegister(name);
  const value = text.trim() ? Number(text) : NaN;
  if (!register || !(isFloat(register) ? Number.isFinite(value) : Number.isSafeInteger(value))) {
    throw new UsageError(
      msg('Cannot read {argument}. An argument sets a register, as in R1=80 or F0=2.5.', { argument }),
    );
  }
  machine.registers[register] = isFloat(register) ? fromDouble(value) : BigInt(value);
}

async function readLine(terminal: Terminal): Promise<string | undefined> {
  let line = '';
  for (let char = await terminal.read(); char !== '\n' && char !== '\r'; char = await terminal.read()) {
    if (char === undefined) return line || undefined;
    line = char === '\x7f' || char === '\b' ? line.slice(0, -1) : line + char;
  }
  return line;
}

interface Element {
  readonly format: Format;
  readonly bytes: number;
}

/** The values under each data label, read as the run stored them, or else as they were declared. */
function dataOf({ program, memory }: Machine, stored: ReadonlyMap<number, Element>) {
  const declared = new Map(program.data.map((datum) => [datum.address, datum]));
  const labels = program.labels.filter(({ section }) => section === 'data').sort((a, b) => a.value - b.value);
  return labels.map(({ name, value: start }, at) => {
    const end = labels[at + 1]?.value ?? program.dataSize;
    const values: (number | string)[] = [];
    let changed = false;
    let element: Element = { format: 'integer', bytes: 8 };
    for (let address = start; address < end && values.length < mostValues; address += element.bytes) {
      const datum = declared.get(address);
      if (datum)
        element = { bytes: datum.bytes, format: datum.float ? (datum.bytes === 8 ? 'double' : 'single') : 'integer' };
      // What is left of a doubleword after the declared values is padding.
      else if (!stored.has(address) && declared.has(cellOf(address) * 8)) break;
      element = stored.get(address) ?? element;
      changed ||= stored.has(address);
      values.push(shown(memory.read(address, element.bytes), element.format));
    }
    return { name, values, changed };
  });
}

export async function run(source: Source, request: RunRequest, context: Context): Promise<Outcome> {
  if (request.call) throw new UsageError(msg('A MIPS program runs from its first line, and takes no --call.'));
  const program = await parse(source, context);
  const model = modelOf(context.options);
  const diagnostics = check(program, findLoops(program, model), context);
  if (hasErrors(diagnostics)) return { ok: false, diagnostics, json: {}, summary: [] };

  const machine = new Machine(program, model);
  for (const argument of request.args) preset(machine, argument);
  const writers = new Map<number, Instruction>();
  const stored = new Map<number, Element>();
  machine.onStep = ({ instruction, address }) => {
    const { form, writes } = instruction;
    for (const register of writes) writers.set(register, instruction);
    if (form.kind !== 'store' || address === undefined || address >= program.dataSize || stored.has(address)) return;
    stored.set(address, { format: formatOf(instruction), bytes: form.bytes ?? 8 });
  };
  const limit = request.maxSteps ?? mipsLimits.steps;
  let printed = 0;
  while (!machine.halted && !machine.fault) {
    machine.run(Math.min(limit, machine.steps + slice));
    const { output, wants } = machine.console;
    if (output.length > printed) request.terminal.write(output.slice(printed));
    printed = output.length;
    const { span } = program.instructions[machine.pc] ?? program.instructions.at(-1) ?? {};
    if (machine.halted || !span) break;
    if (wants) {
      const typed = await (wants === 'number' ? readLine(request.terminal) : request.terminal.read());
      if (typed === undefined)
        machine.fault = diagnose('run-fault', span, msg('The program waits for input, and there is none.'));
      else machine.console.give(typed);
    } else if (machine.steps >= limit) {
      machine.fault = diagnose(
        'limit-exceeded',
        span,
        msg('The run did not end within {limit} instructions.', { limit }),
      );
    }
    await context.host.pause(context.signal);
  }

  const { steps: instructions, fault } = machine;
  const { cycles } = machine.pipeline;
  const stalls = cycles - instructions;
  const registers = [...writers]
    .sort(([a], [b]) => a - b)
    .map(
      ([register, writer]) => [registerName(register), shown(machine.registers[register], formatOf(writer))] as const,
    );
  const data = dataOf(machine, stored);
  const rows = [
    ...registers.map(([name, value]) => [name, String(value)]),
    ...data
      .filter(({ changed }) => changed)
      .map(({ name, values }) => [
        name,
        values.slice(0, mostShown).join(', ') + (values.length > mostShown ? ', …' : ''),
      ]),
  ];
  const summary: Block[] = [
    paragraph(
      msg('{cycles} cycles: {instructions} instructions and {stalls} {stalls|stall|stalls}.', {
        cycles,
        instructions,
        stalls,
      }),
    ),
  ];
  if (rows.length > 0)
    summary.push({
      kind: 'table',
      columns: [msg('Written'), msg('Final value')],
      rows: rows.map((cells) => ({ cells })),
    });
  const json = {
    cycles,
    instructions,
    stalls,
    output: machine.console.output,
    registers: Object.fromEntries(registers),
    data: Object.fromEntries(data.map(({ name, values }) => [name, values])),
  };
  return { ok: !fault, diagnostics: fault ? [...diagnostics, fault] : diagnostics, json, summary };
}
