import type { Cpu } from '../../core/options';
import type { Span } from '../../core/source';
import { placements } from '../isa/place';
import { instruction } from '../linear/instructions';
import { landing } from '../schedule/assemble';
import type { Kernel, Slot } from '../schedule/kernel';
import type { Line, Packet } from './code';

/* A kernel as one iteration for the loop buffer, which fills and drains the pipeline itself. */

const longestIteration = 48;

function workOf({ slots }: Kernel): Slot[] {
  return slots.filter(({ role }) => role !== 'count' && role !== 'branch');
}

export function fitsLoopBuffer(kernel: Kernel, cpu: Cpu): boolean {
  const work = workOf(kernel);
  const cycles = work.map(({ cycle }) => cycle);
  return (
    kernel.buffered &&
    kernel.exit.kind === 'counted' &&
    placements(instruction('SPLOOP', kernel.ii), cpu).length > 0 &&
    work.length > 0 &&
    Math.max(...cycles) - Math.min(...cycles) < longestIteration &&
    !work.some(({ placed }) => placed.form.mnemonic === 'MVC')
  );
}

export function bufferedPackets(
  kernel: Kernel,
  label: string,
  lineOf: (slot: Slot) => Line,
  span: Span,
  cpu: Cpu,
): Packet[] {
  const { ii } = kernel;
  const work = workOf(kernel);
  const first = Math.min(...work.map(({ cycle }) => cycle));
  const length = Math.max(ii, ...work.map(({ cycle }) => cycle - first + 1));
  const landed = Math.max(
    ...work.map(({ cycle, placed }) => cycle - first + landing(placed) + Number(placed.form.saturates ?? 0)),
  );
  const added = (...parts: Parameters<typeof instruction>): Line => ({
    placed: placements(instruction(...parts), cpu)[0],
    span,
    purpose: 'loop buffer',
  });
  const body = Array.from({ length }, (_, at) => work.filter(({ cycle }) => cycle - first === at).map(lineOf));
  // SPKERNEL cannot follow a NOP of several cycles.
  if (body.at(-2)?.length === 0) body[length - 2].push(added('NOP', 1));
  // A packet holds eight instructions, SPKERNEL included.
  if (body[length - 1].length === 8) body.push([]);
  body[body.length - 1].push(added('SPKERNEL', 0, 0));
  // The code after it starts as the last iteration enters its second stage.
  const draining = Array.from({ length: Math.max(0, landed - ii) }, (): Packet => ({ lines: [] }));
  return [{ labels: [label], lines: [added('SPLOOP', ii)] }, ...body.map((lines) => ({ lines })), ...draining];
}
