import { isFloat, type Register } from '../registers';
import { type Constant, type Instruction, withOperands } from '../syntax/program';
import type { Body, Setting } from './body';
import { type Instance, type Kernel, made, passesOf, stagesOf } from './kernel';
import { inverted, type Loop } from './loops';
import { substitute } from './renaming';

export type PartKind = 'guard' | 'prologue' | 'kernel' | 'epilogue' | 'short' | 'rest' | 'done';

export interface Line {
  readonly instruction: Instruction;
  /** The source instruction that it stands for, and for which iteration, as `2` or `i-1`. */
  readonly node?: number;
  readonly iteration?: string;
  readonly stage?: number;
}

/** A stretch of generated code. */
export interface Part {
  readonly kind: PartKind;
  readonly label?: string;
  readonly lines: readonly Line[];
}

/** Gives a label for one part of the loop that nothing else in the file has. */
export type Namer = (kind: PartKind) => string;

export const labelNamed = (text: string): Constant => ({ kind: 'constant', value: 0n, text, labels: [] });

function retarget(branch: Instruction, label: string): Instruction {
  return withOperands(branch, branch.operands.with(-1, labelNamed(label)));
}

/** A branch or jump with nothing in its slot. */
export function alone(instruction: Instruction, { model }: Setting): Line[] {
  return [instruction, ...(model.delaySlot ? [made('NOP', [], instruction)] : [])].map((each) => ({
    instruction: each,
  }));
}

/** Points the branch of a loop's lines at `label`, and fills an empty slot. */
export function closed(lines: readonly Line[], label: string, setting: Setting): Line[] {
  return lines.flatMap((line, at) => {
    if (line.instruction.form.kind !== 'branch') return [line];
    const instruction = retarget(line.instruction, label);
    return [{ ...line, instruction }, ...(at === lines.length - 1 ? alone(instruction, setting).slice(1) : [])];
  });
}

/**
 * Runs the loop's control for some trips in spare registers, and leaves for `exit` if the loop would end.
 * `copies` holds the last copy of each node.
 */
export function replay(
  body: Body,
  trips: number,
  exit: string,
  setting: Setting,
): { lines: Line[]; copies: Instruction[] } {
  const free = setting.spare.filter((register) => !isFloat(register));
  const names = new Map<Register, Register>();
  const lines: Line[] = [];
  const copies: Instruction[] = [];
  for (let trip = 1; trip <= trips; trip++) {
    for (const node of body.control) {
      if (trip === trips && node > body.branch) break;
      const reading = new Map(names);
      for (const register of body.written[node].writes) if (!names.has(register)) names.set(register, free[names.size]);
      const instruction = substitute(body.written[node], reading, names);
      copies[node] = instruction;
      lines.push(...(node === body.branch ? alone(retarget(inverted(instruction), exit), setting) : [{ instruction }]));
    }
  }
  return { lines, copies };
}

/** The instructions whose results lead to the branch of their own iteration and nowhere else. */
export function testOnly({ control, graph, branch, inductions }: Body): Set<number> {
  const only = new Set([branch]);
  for (const node of control.toReversed()) {
    const uses = graph.edges.filter(({ from, kind }) => from === node && kind === 'flow');
    const steps = inductions.some((induction) => induction.node === node);
    if (!steps && uses.every(({ to, distance }) => distance === 0 && only.has(to))) only.add(node);
  }
  return only;
}

export function plainLoop({ block }: Loop, kind: PartKind, name: Namer, setting: Setting): Part {
  const lines = block?.code.map((instruction) => ({ instruction })) ?? [];
  return { kind, label: name(kind), lines: closed(lines, name(kind), setting) };
}

/** A loop that tested at its top left by that test's label. */
export function leave(loop: Loop, like: Instruction, setting: Setting): Line[] {
  return loop.topTest ? alone(made('J', [loop.topTest.exit], like), setting) : [];
}

export function pipelinedParts(loop: Loop, body: Body, kernel: Kernel, name: Namer, setting: Setting): Part[] {
  const stages = stagesOf(kernel);
  const last = stages - 1;
  const passes = passesOf(body, kernel);
  const like = body.written[body.branch];
  const numbers = new Map(loop.block?.code.map(({ span }, node) => [span, node]));
  const numbered = (instances: readonly Instance[], base?: string): Line[] =>
    instances.map(({ instruction, node, iteration }) => {
      const relative = iteration === last ? base : `${base}-${last - iteration}`;
      return {
        instruction,
        node: numbers.get(instruction.span),
        iteration: base ? relative : String(iteration),
        stage: kernel.stage[node],
      };
    });
  const steady: Part = {
    kind: 'kernel',
    label: name('kernel'),
    lines: closed(numbered(passes[last], 'i'), name('kernel'), setting),
  };
  const exit = leave(loop, like, setting);
  if (stages === 1) return [{ ...steady, lines: [...steady.lines, ...exit] }];

  const unneeded = testOnly(body);
  const short = plainLoop(loop, 'short', name, setting);
  const skip = loop.topTest ? exit : alone(made('J', [labelNamed(name('done'))], like), setting);
  return [
    { kind: 'guard', lines: replay(body, last, name('short'), setting).lines },
    {
      kind: 'prologue',
      lines: numbered(
        passes
          .slice(0, last)
          .flat()
          .filter(({ node }) => !unneeded.has(node)),
      ),
    },
    steady,
    { kind: 'epilogue', lines: [...numbered(passes.slice(stages).flat(), 'last'), ...skip] },
    { ...short, lines: [...short.lines, ...exit] },
    ...(loop.topTest ? [] : [{ kind: 'done', label: name('done'), lines: [] } as const]),
  ];
}
