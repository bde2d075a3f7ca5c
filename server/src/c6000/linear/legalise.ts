import type { Cpu } from '../../core/options';
import type { Instruction, Operand } from '../isa/operation';
import type { Register } from '../isa/registers';
import { operationsOf } from '../isa/resolve';
import { move, when } from './instructions';

/** The machine's own move of a pair keeps only 40 bits, so it becomes two. */
function movesOfPair({ operands: [from, to], predicate }: Instruction): Instruction[] | undefined {
  if (from?.kind !== 'pair' || to?.kind !== 'pair') return undefined;
  const moves = [
    [from.low, to.low],
    [from.high, to.high],
  ];
  const spoils = ([, written]: string[], [read]: string[]): boolean =>
    written === read || written === predicate?.register;
  if (spoils(moves[0], moves[1])) moves.reverse();
  return spoils(moves[0], moves[1]) ? [] : moves.map(([source, target]) => when(predicate, move(source, target)));
}

/**
 * Linear assembly may say what the machine cannot do in one instruction. This gives instructions that it can,
 * or none. `holding` names a register for a constant that is too large for its field.
 */
export function legalise(written: Instruction, cpu: Cpu, holding: (value: number) => Register): Instruction[] {
  const { mnemonic, operands, predicate, pin } = written;
  const plain = { mnemonic, operands, predicate, pin };
  const moves = mnemonic === 'MV' ? movesOfPair(plain) : undefined;
  if (moves) return moves;
  if (operationsOf(plain, cpu).length > 0) return [plain];

  for (const [at, operand] of operands.entries()) {
    const number = operand.kind === 'address' ? operand.offset : operand;
    if (number.kind !== 'constant' || number.value === undefined) continue;
    const using = (register: Register): Instruction => {
      const held: Operand = { kind: 'register', register };
      const replaced: Operand = operand.kind === 'address' ? { ...operand, offset: held, scaled: true } : held;
      return { ...plain, operands: operands.with(at, replaced) };
    };
    const [operation] = operationsOf(using(''), cpu);
    const elements =
      number.value / (operand.kind === 'address' && !operand.scaled ? (operation?.form.memory?.bytes ?? 1) : 1);
    if (operation && Number.isInteger(elements)) return [using(holding(elements))];
  }
  return [];
}
