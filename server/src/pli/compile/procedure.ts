import { sized } from '../../x87/code/print';
import { excerpt } from '../excerpt';
import type { Converted, Instruction, Procedure, Program } from '../program/code';
import { argumentRegisters, displaced, Emitter, type Line, moveFloat, scratch, type Target } from './emitter';
import { linkOffset } from './storage';

function writeResult(emitter: Emitter, value: Converted): void {
  const { format } = value.type;
  if (!('float' in value)) emitter.integer(value.integer);
  else if (format === 'extended') emitter.float(value.float);
  else {
    emitter.store(value, () => scratch);
    emitter.write(`${moveFloat(format)} xmm0, ${sized(format, scratch)}`);
  }
}

/** Leaves out labels that nothing jumps to, code that nothing reaches, and jumps to the next instruction. */
function pruned(instructions: readonly Instruction[]): Instruction[] {
  const targets = new Set(instructions.flatMap((each) => (each.op === 'jump' ? [each.label] : [])));
  const kept: Instruction[] = [];
  let reached = true;
  /** Where the last instruction is, if it always jumps and only labels have followed it. */
  let jumpAt = -1;
  for (const instruction of instructions) {
    if (instruction.op !== 'label') {
      if (!reached) continue;
      const alwaysJumps: boolean = instruction.op === 'jump' && !instruction.unless;
      jumpAt = alwaysJumps ? kept.length : -1;
      reached = !alwaysJumps && instruction.op !== 'return' && instruction.op !== 'error';
    } else if (targets.has(instruction.label)) {
      const jump = kept[jumpAt];
      if (jump?.op === 'jump' && jump.label === instruction.label) kept.splice(jumpAt, 1);
      reached = true;
    } else continue;
    kept.push(instruction);
  }
  return kept;
}

function writeInstruction(emitter: Emitter, instruction: Instruction, { storage }: Target): void {
  switch (instruction.op) {
    case 'assign': {
      const { target, value } = instruction;
      emitter.store(value, () => emitter.address(target), target.subscripts.length > 0);
      break;
    }
    case 'label':
      emitter.write(`${storage.label(instruction.label)}:`);
      break;
    case 'jump':
      if (instruction.unless) {
        emitter.integer(instruction.unless);
        emitter.write('test al, al');
      }
      emitter.write(`${instruction.unless ? 'jz' : 'jmp'} ${storage.label(instruction.label)}`);
      break;
    case 'call':
      emitter.invoke(instruction.invocation);
      break;
    case 'return':
      if (instruction.value) writeResult(emitter, instruction.value);
      emitter.write('leave', 'ret');
      break;
    case 'error':
      emitter.lines.push({ code: 'ud2', comment: 'PL/I raises ERROR here' });
  }
}

/** A procedure's code after its prologue. The frame's size is known only when those nested in it are written too. */
export function bodyOf({ block, parameters, instructions }: Procedure, { parsed }: Program, target: Target): Line[] {
  const emitter = new Emitter(target, block);
  const save = (offset: number, register: string): string =>
    `mov ${sized('int64', displaced('rbp', offset))}, ${register}`;
  if (target.storage.linked.has(block))
    emitter.lines.push({ code: save(linkOffset, 'r10'), comment: 'the outer frame' });
  for (const [index, parameter] of parameters.entries()) {
    const onStack = index - argumentRegisters.length;
    if (onStack >= 0) emitter.write(`mov rax, ${sized('int64', `rbp+${16 + 8 * onStack}`)}`);
    const code = save(emitter.frame.of(parameter), argumentRegisters[index] ?? 'rax');
    emitter.lines.push({ code, comment: `the address of ${parameter.name.text}` });
  }
  let announced = block.heading;
  for (const instruction of pruned(instructions)) {
    const { span } = instruction;
    if (span !== announced && instruction.op !== 'label') {
      emitter.lines.push({ code: '', comment: `line ${span.line + 1}: ${excerpt(parsed, span, 90)}` });
      announced = span;
    }
    writeInstruction(emitter, instruction, target);
  }
  return emitter.lines;
}
