import type { Context } from '../../core/language';
import { type Message, msg } from '../../core/message';
import { mipsLimits } from '../limits';
import { isFloat, type Register, spellLike } from '../registers';
import {
  addressOf,
  type Constant,
  type Instruction,
  inputsOf,
  type Operand,
  type RegisterOperand,
} from '../syntax/program';
import { type Body, bodyOf, hasRoom, onlyAddresses, type Setting } from './body';
import {
  alone,
  closed,
  type Line,
  labelNamed,
  leave,
  type Namer,
  type Part,
  plainLoop,
  replay,
  testOnly,
} from './expand';
import type { Induction } from './induction';
import { made, moved, passesOf } from './kernel';
import type { Block, Loop } from './loops';
import { bestOf } from './plan';

/** The copies of the block, less its test. A pointer that only forms addresses moves once, after them all. */
function copiesOf(body: Body, times: number): (Line & { node: number })[] {
  const dropped = testOnly(body);
  const kept = [...body.written.keys()].filter((node) => !dropped.has(node));
  const merged = body.inductions.filter(({ register, node: own, step }) =>
    kept.every((node) => {
      const instruction = body.written[node];
      const slack = Math.abs(step) * times;
      if (node === own) return slack < 0x8000;
      if (!instruction.reads.includes(register)) return true;
      const offset = addressOf(instruction)?.offset;
      return offset && onlyAddresses(instruction, register) && hasRoom(offset, slack);
    }),
  );
  const copies = Array.from({ length: times }, (_, copy) =>
    kept
      .filter((node) => !merged.some((induction) => induction.node === node))
      .map((node) => {
        const source = body.written[node];
        const base = merged.find(({ register }) => source.reads.includes(register));
        const instruction = base ? moved(source, base.step * (copy + Number(base.node < node))) : source;
        return { instruction, node, iteration: copy === 0 ? 'i' : `i+${copy}` };
      }),
  );
  const steps = merged.map(({ node }) => {
    const amount = inputsOf(body.written[node])[1] as Constant;
    return { instruction: moved(body.written[node], Number(amount.value) * (times - 1)), node };
  });
  return [...copies.flat(), ...steps];
}

/** The code that finds where the unrolled trips stop, and the test that closes them. */
function counting(
  body: Body,
  induction: Induction,
  span: number,
  temporaries: readonly Register[],
  name: Namer,
  setting: Setting,
) {
  const { test, stride } = body.counter as NonNullable<Body['counter']>;
  const stepper = body.written[induction.node];
  const [pointer, amount] = inputsOf(stepper) as [RegisterOperand, Constant];
  const register = (number: Register): RegisterOperand => ({
    kind: 'register',
    register: number,
    text: spellLike(number, pointer.text),
  });
  const number = (value: number): Constant => ({
    kind: 'constant',
    value: BigInt(value),
    text: (amount.text[0] === '#' ? '#' : '') + value,
    labels: [],
  });
  const make = (mnemonic: string, ...operands: Operand[]): Instruction => made(mnemonic, operands, stepper);
  const D = /^d/i.test(stepper.mnemonic) ? 'D' : '';
  const addImmediate = /ADD(?:I|UI)/i.test(stepper.mnemonic) ? stepper.mnemonic.toUpperCase() : `${D}ADDI`;
  const [limit, scratch] = temporaries.map(register);
  const zero = register(0);
  const rest = labelNamed(name('rest'));

  const first = replay(body, 1, name('rest'), setting);
  const [a, b = zero] = inputsOf(first.copies[test]);
  const [far, near] = stride > 0 ? [b, a] : [a, b];
  const loaded = (operand: Operand): Operand => (operand.kind === 'constant' ? limit : operand);
  const constant = [a, b].find((operand) => operand.kind === 'constant');
  // The test may overwrite its own operand, so the distance is taken before it.
  const distance = [
    ...(constant ? [make(addImmediate, limit, zero, constant)] : []),
    make(`${D}SUBU`, limit, loaded(far), loaded(near)),
  ];
  const at =
    test === body.branch
      ? body.control.indexOf(test)
      : first.lines.findIndex(({ instruction }) => instruction === first.copies[test]);
  const plain = (...code: Instruction[]): Line[] => code.map((instruction) => ({ instruction }));
  const guard = first.lines.toSpliced(at, 0, ...plain(...distance));
  const toLimit = make(induction.step > 0 ? `${D}ADDU` : `${D}SUBU`, limit, pointer, limit);

  if (Number.isInteger(Math.log2(span))) {
    guard.push(...plain(make('ANDI', scratch, limit, number(span - 1)), make(`${D}SUBU`, limit, limit, scratch)));
    guard.push(...alone(make('BEQZ', limit, rest), setting), ...plain(toLimit));
    return { guard, closing: [make('BNE', pointer, limit, rest)] };
  }
  const more = induction.step > 0 ? make('SLT', scratch, pointer, limit) : make('SLT', scratch, limit, pointer);
  guard.push(...plain(make(addImmediate, limit, limit, number(1 - span)), toLimit, more));
  guard.push(...alone(make('BEQZ', scratch, rest), setting));
  return { guard, closing: [more, make('BNEZ', scratch, rest)] };
}

/** At least one trip is left to the plain loop, which so sets every register as the source does. */
export async function unrolledParts(
  loop: Loop,
  block: Block,
  times: number,
  name: Namer,
  setting: Setting,
  context: Context,
): Promise<{ parts: Part[]; cycles: number } | { reason: Message }> {
  const body = bodyOf(block, setting);
  const stride = Math.abs(body.counter?.stride ?? 0);
  const induction = body.inductions.find(({ step }) => Math.abs(step) === stride);
  if (!induction) return { reason: msg('It does not count by a constant step to a fixed bound.') };
  const replayed = new Set(body.control.flatMap((node) => body.written[node].writes)).size;
  const temporaries = setting.spare.filter((register) => !isFloat(register)).slice(replayed, replayed + 2);
  if (temporaries.length < 2) return { reason: msg('The file leaves too few registers unused.') };
  const copies = copiesOf(body, times);
  if (copies.length > 2 * mipsLimits.loopInstructions || stride * times >= 0x8000) {
    return { reason: msg('Unrolled {times} times, it would be too long.', { times }) };
  }

  const { guard, closing } = counting(body, induction, stride * times, temporaries, name, setting);
  const code = [...copies.map(({ instruction }) => instruction), ...closing];
  const spare = setting.spare.filter((register) => !temporaries.includes(register));
  const trips = body.trips && Math.ceil(body.trips / times);
  const best = await bestOf({ ...block, code }, { ...setting, spare }, context, { trips });
  const lines = passesOf(best.scheduled, best.kernel)[0].map(({ node, instruction }) => ({
    ...copies[node],
    instruction,
  }));
  const rest = plainLoop(loop, 'rest', name, setting);
  const parts: Part[] = [
    { kind: 'guard', lines: guard },
    { kind: 'kernel', label: name('kernel'), lines: closed(lines, name('kernel'), setting) },
    { ...rest, lines: [...rest.lines, ...leave(loop, body.written[body.branch], setting)] },
  ];
  return { parts, cycles: best.cycles };
}
