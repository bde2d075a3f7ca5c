import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../server/src/core/random';
import { fromDouble, fromSingle } from '../../server/src/mips/floats';
import { mips } from '../../server/src/mips/language';
import { base, cells, memory, randomLoop, simulator } from '../mips/randomLoops';
import { contextOf, sourceOf } from '../support/language';

interface Case {
  text: string;
  registers: Map<number, bigint>;
  delaySlot: 'on' | 'off';
}

/** By text alone, so that nothing of the reader under test reaches the assembler. */
function translate({ text, delaySlot }: Case, id: number) {
  const gnu = text
    .replace(/;.*/g, '')
    .replace(/\b(loop\w*|done)\b/g, `$1_${id}`)
    .replace(/\br(\d+)\b/g, '$$$1')
    .replace(/\bf(\d+)\b/g, '$$f$1')
    .replace(/\b(d?divu?) (\$\d+,\$\d+)$/gm, '$1 $$0,$2');
  return delaySlot === 'on' ? gnu : gnu.replace(/^.*\b(b[a-z1]+|j) .*$/gm, '$&\nnop');
}

/** Runs every case in one program, and gives each one's registers and memory as qemu leaves them. */
function onQemu(cases: Case[]) {
  const name = (register: number) => (register < 32 ? `$${register}` : `$f${register - 32}`);
  const code = cases.map((each, id) => {
    const registers = [...each.registers.keys()];
    const move = (integer: string, float: string) =>
      registers.map((register, at) => `${register < 32 ? integer : float} ${name(register)},${8 * at}($28)`);
    return [
      ...['jal fill', 'nop', `dla $28,inputs_${id}`, ...move('ld', 'ldc1')],
      translate(each, id),
      ...[...move('sd', 'sdc1'), 'move $5,$28', `li $6,${8 * registers.length}`, 'jal dump', 'nop'],
    ].join('\n');
  });
  const program = `
    .set noreorder
    .data
    buffer: .space ${8 * cells}
    image: .dword ${memory.join(',')}
    ${cases.map(({ registers }, id) => `inputs_${id}: .dword ${[...registers.values()].join(',')}`).join('\n')}
    .text
    fill: dla $4,buffer; dla $5,image
    1: ld $6,${8 * cells}($4); daddiu $4,$4,8; bne $4,$5,1b; sd $6,-8($4)
    jr $31; nop
    dump: li $2,5001; li $4,1; syscall
    li $2,5001; li $4,1; dla $5,buffer; li $6,${8 * cells}; syscall
    jr $31; nop
    .globl __start
    __start:
    ${code.join('\n')}
    li $2,5058; li $4,0; syscall
  `;
  const folder = mkdtempSync(path.join(tmpdir(), 'slotwise-mips-'));
  try {
    const run = (tool: string, ...args: string[]) =>
      execFileSync(tool, args, { cwd: folder, maxBuffer: 1 << 28, timeout: 60_000 });
    writeFileSync(path.join(folder, 'all.s'), program);
    run('mips64el-linux-gnuabi64-as', '-mips64r2', '--fatal-warnings', '-o', 'all.o', 'all.s');
    run('mips64el-linux-gnuabi64-ld', `-Tdata=0x${base.toString(16)}`, '-Ttext=0x1000000', '-o', 'all', 'all.o');
    const output = run('qemu-mips64el', './all');
    let at = 0;
    return cases.map(({ registers }) =>
      Array.from({ length: registers.size + cells }, () => output.readBigInt64LE(8 * at++)),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test('random loops, as written, pipelined and unrolled, give on qemu what the simulator gives for the source', async () => {
  const cases: Case[] = [];
  const expected: bigint[][] = [];
  for (let seed = 1000; seed < 1200; seed++) {
    const options = { delaySlot: seed % 4 ? 'on' : 'off', noAlias: seed % 3 > 0 } as const;
    const { text, inputs } = randomLoop(seed, options.delaySlot === 'on');
    const simulate = await simulator(text, options);
    const texts = [text];
    for (const unroll of [undefined, 3 + (seed % 2)]) {
      texts.push((await mips.compile(sourceOf(text), { unroll }, contextOf(options))).output.content);
    }
    for (const trips of [0, 1, 3, 12]) {
      const registers = inputs(trips, !options.noAlias);
      for (const each of texts) {
        cases.push({ text: each, registers, delaySlot: options.delaySlot });
        expected.push(simulate(registers));
      }
    }
  }
  const differing = onQemu(cases).flatMap((actual, at) =>
    String(actual) === String(expected[at]) ? [] : [cases[at].text],
  );
  expect(differing[0]).toBeUndefined();
});

test('single instructions compute what qemu computes', async () => {
  const each = (names: string, operands: string) => names.split(' ').map((name) => `${name} ${operands}`);
  const texts = [
    ...each(
      'daddu dsubu and or xor nor slt sltu dsllv dsrlv dsrav movz movn seq sne sgt sgtu sge sle sleu dmul',
      'r2,r3,r4',
    ),
    ...each('addu subu sllv srlv srav mul', 'r2,r5,r6'),
    ...each('daddiu slti sltiu addiu', 'r2,r5,-77'),
    ...each('andi ori xori', 'r2,r3,0x9abc'),
    ...each('sll srl sra dsll dsrl dsra dsll32 dsrl32 dsra32', 'r2,r5,13'),
    ...each('mult multu div divu', 'r5,r6\nmflo r2\nmfhi r3'),
    ...each('dmult dmultu ddiv ddivu', 'r3,r4\nmflo r2\nmfhi r3'),
    ...each('add.d sub.d mul.d div.d', 'f0,f2,f4'),
    ...each('neg.d abs.d mov.d trunc.l.d cvt.d.l', 'f0,f2'),
    ...each('add.s sub.s mul.s div.s', 'f10,f6,f8\nmfc1 r2,f10'),
    ...each('cvt.s.d trunc.w.d', 'f10,f2\nmfc1 r2,f10'),
    ...each('cvt.d.s cvt.d.w', 'f0,f6'),
    ...each('c.lt.d c.le.d c.eq.d', 'f2,f4\nbc1t done\nnop\nlui r2,0x8001\ndone: nop'),
    ...each('bltz blez bgtz bgez beqz', 'r3,done\nnop\ndmtc1 r4,f0\ndone: nop'),
    ...each('lb lbu lh lhu lw lwu', 'r2,8(r7)'),
    ...each('sb sh sw', 'r3,4(r7)'),
  ];
  const random = new Random(3);
  const word = () => BigInt(random.word() | 0);
  const real = () => 2000 * random.fraction() - 1000;
  const cases = texts.flatMap((text) =>
    Array.from({ length: 6 }, (): Case => {
      const integers = [
        0n,
        (word() << 32n) ^ BigInt(random.word()),
        (word() << 20n) | 1n,
        word(),
        word() >> 9n,
        BigInt(base),
      ];
      const floats = [0n, fromDouble(real()), fromDouble(real()), fromSingle(real()), fromSingle(real())];
      const registers = new Map([
        ...integers.map((value, at) => [2 + at, value] as const),
        ...floats.map((value, at) => [32 + 2 * at, value] as const),
      ]);
      return { text, registers, delaySlot: 'on' };
    }),
  );
  const actual = onQemu(cases);
  for (const [at, { text, registers }] of cases.entries()) {
    expect(String((await simulator(text, {}))(registers)) === String(actual[at]), text).toBe(true);
  }
});
