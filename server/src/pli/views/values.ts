import { msg } from '../../core/message';
import { type Block, type Control, type Item, type PanelState, paragraph, type Row } from '../../core/view';
import { type Call, type Operand, postorder } from '../../x87/code/expression';
import { plan } from '../../x87/code/plan';
import { numbers, replay } from '../../x87/code/replay';
import { isApproximate } from '../../x87/code/routines';
import type { Budget } from '../../x87/code/schedule';
import type { Step } from '../../x87/code/steps';
import { type Extended, floatText, fromInteger, identical, one, parseFloatText, roundTo } from '../../x87/extended';
import { heldAs, isInteger } from '../../x87/format';
import { excerpt } from '../excerpt';
import { isSpill } from '../figures';
import type { Root } from '../program/code';
import type { Parsed } from '../syntax/parse';
import { approximateNote } from './summary';

type Leaf = Operand | Call;
/** By the leaf's name. Any other leaf is 1. */
type Inputs = ReadonlyMap<string, Extended>;

const mostInputs = 32;
const mostSpillsShown = 50;
/** FPU steps spent on looking for values that a 64-bit spill changes. */
const searchSteps = 20_000;

/** Runs one expression's code with both widths of spill. */
class Experiment {
  readonly leaves = new Map<string, Leaf>();
  readonly steps: Readonly<Record<Budget['spill'], readonly Step[]>>;
  private readonly names = new Map<Leaf, string>();

  constructor(
    private readonly root: Root,
    parsed: Parsed,
    private readonly budget: Budget,
  ) {
    const stepsWith = (spill: Budget['spill']): readonly Step[] => plan(root.float, { ...budget, spill }).steps;
    this.steps = { 80: stepsWith(80), 64: stepsWith(64) };
    const spellings = new Map<string, string>();
    for (const node of postorder(root.float)) {
      if (node.kind === 'operation' || (node.kind === 'operand' && node.constant)) continue;
      const written = excerpt(parsed, node.span, 40);
      const key = node.kind === 'operand' ? node.identity : written.toUpperCase();
      const name = spellings.get(key) ?? written;
      spellings.set(key, name);
      this.names.set(node, name);
      if (!this.leaves.has(name)) this.leaves.set(name, node);
    }
  }

  /** The result as it is stored, and each spilled value as it left the FPU. */
  run(spill: Budget['spill'], inputs: Inputs): { result: Extended; spilled: Extended[] } {
    const spilled: Extended[] = [];
    let top = one;
    const result = replay(this.steps[spill], this.budget.registers, {
      ...numbers((leaf) => inputs.get(this.names.get(leaf) ?? '') ?? one),
      after(step, stack) {
        if (isSpill(step)) spilled.push(top);
        [top] = stack;
      },
    });
    return { result: heldAs(result, this.root.format), spilled };
  }

  differs(inputs: Inputs): boolean {
    return !identical(this.run(80, inputs).result, this.run(64, inputs).result);
  }

  /** One small whole number that, put in place of one input, makes the two widths disagree. */
  example(inputs: Inputs): { name: string; value: number } | undefined {
    const spilledLeaves = this.steps[80]
      .filter(isSpill)
      .slice(0, 4)
      .flatMap(({ node }) => postorder(node));
    const names = [...new Set(spilledLeaves.flatMap((node) => this.names.get(node as Leaf) ?? []))].slice(0, 4);
    let left = searchSteps;
    for (let value = 2; value < 200; value++) {
      for (const name of names) {
        left -= 2 * this.steps[80].length;
        if (left < 0) return undefined;
        if (this.differs(new Map(inputs).set(name, fromInteger(BigInt(value))))) return { name, value };
      }
    }
    return undefined;
  }
}

function readInputs({ leaves }: Experiment, state: PanelState): { inputs: Inputs; controls: Control[] } {
  const inputs = new Map<string, Extended>();
  const controls = [...leaves].slice(0, mostInputs).map(([label, { format }]): Control => {
    const name = `value:${label}`;
    const value = state[name] ?? '1';
    const parsed = parseFloatText(value.slice(0, 200), isInteger(format) ? 'extended' : format);
    const fits = parsed && identical(heldAs(parsed, format), parsed);
    if (fits) inputs.set(label, parsed);
    const problem = isInteger(format) ? msg('Type a whole number.') : msg('Type a number, inf or nan.');
    return { kind: 'input', name, label, value, problem: fits ? undefined : problem };
  });
  return { inputs, controls };
}

function comparison(experiment: Experiment, root: Root, inputs: Inputs, parsed: Parsed): Block {
  const [wide, narrow] = [experiment.run(80, inputs), experiment.run(64, inputs)];
  const row = (name: Item, a: Extended, b: Extended, precision = root.format): Row => {
    const text = (value: Extended): string => floatText(value, isInteger(precision) ? 'extended' : precision);
    const tone = identical(a, b) ? undefined : 'warning';
    return { cells: [name, { text: text(a), code: true }, { text: text(b), code: true, tone }], span: name.span, tone };
  };
  const spills = experiment.steps[80].filter(isSpill).slice(0, mostSpillsShown);
  const rows = spills.map(({ node: { span } }, index) => {
    const name = { text: excerpt(parsed, span, 30), code: true, span };
    return row(name, wide.spilled[index], roundTo(narrow.spilled[index], 'double'), 'extended');
  });
  const { float } = root;
  const compares = float.kind === 'operation' && float.operator === 'compare';
  const result = compares ? msg('Sign of the difference') : msg('Result');
  rows.push(row({ text: result, strong: true, span: float.span }, wide.result, narrow.result));
  return { kind: 'table', columns: ['', msg('With 80-bit spills'), msg('With 64-bit spills')], rows };
}

function verdictOn(experiment: Experiment, inputs: Inputs): Block {
  if (!experiment.steps[80].some(isSpill))
    return paragraph(msg('Nothing is spilled, so the width makes no difference.'));
  if (experiment.differs(inputs)) {
    return paragraph({ text: msg('A 64-bit spill changes the answer.'), tone: 'warning', strong: true });
  }
  const example = experiment.example(inputs);
  const same = msg('With these values both widths give the same answer.');
  return example ? paragraph(same, msg('Try {name} = {value}.', example)) : paragraph(same);
}

/** Values that the user types, and what each width of spill makes of them. */
export function valueBlocks(root: Root, parsed: Parsed, budget: Budget, state: PanelState): Block[] {
  const experiment = new Experiment(root, parsed, budget);
  const { inputs, controls } = readInputs(experiment, state);
  const blocks: Block[] = controls.length > 0 ? [{ kind: 'controls', controls }] : [];
  if (experiment.leaves.size > mostInputs)
    blocks.push(paragraph({ text: msg('The other operands are 1.'), tone: 'muted' }));
  if (inputs.size < controls.length) return blocks;
  blocks.push(comparison(experiment, root, inputs, parsed), verdictOn(experiment, inputs));
  if (isApproximate(root.float)) blocks.push(paragraph({ text: approximateNote, tone: 'muted' }));
  return blocks;
}
