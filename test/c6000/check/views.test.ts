import { expect, test } from 'vitest';
import { words } from '../../../server/src/core/message';
import { fullKernel, simulate } from '../sim/support';
import { analysisOf, hoverText, lines } from './support';

const lenses = async (text: string, cpu?: string) =>
  (await analysisOf(text, cpu)).lenses().map(({ title }) => words(title));
const loops = async (text: string, cpu?: string) => (await analysisOf(text, cpu)).loops();
const hints = async (text: string, kind: string, cpu?: string) =>
  (await analysisOf(text, cpu))
    .hints()
    .filter((hint) => hint.kind === kind)
    .map(({ at, text }) => `${at.line + 1}: ${words(text)}`);

const stalling = `f:${lines('MVK .S1 1,A5 | ADD .L2X B4,A5,B5 || B .S2 B3 | NOP 2 | MV .L1 A5,A4 | NOP 9')}`;

test('hints give the cycle of each packet, where a branch lands, and stalls', async () => {
  expect(await hints(stalling, 'packetCycles')).toEqual([
    '1: cycle 0',
    '2: cycle 1',
    '4: cycle 2',
    '5: cycle 4',
    '6: cycle 5',
  ]);
  expect(await hints(stalling, 'branchLandings')).toEqual(['6: branch to B3 lands']);
  expect(await hints(stalling, 'stalls')).toEqual(['2: stall on A5']);
  expect(await hints(stalling, 'stalls', 'c62x')).toEqual([]);
});

test('loaded data crosses without a stall, and an updated pointer does not', async () => {
  expect(await hints(lines('LDW *A4,A5 | NOP 4 | MV .L2X A5,B5'), 'stalls')).toEqual([]);
  expect(await hints(lines('LDW *A4++,A5 | MV .L2X A4,B5'), 'stalls')).toEqual(['2: stall on A4']);
});

test('no cycle is given past an unknown line', async () => {
  expect(await hints(lines('NOP | FOO | NOP'), 'packetCycles')).toEqual(['1: cycle 0']);
});

test('a straight function takes the cycles that a run takes', async () => {
  expect(await lenses(stalling)).toEqual(['8 cycles, with 1 cross-path stall']);
  expect(await simulate(stalling, 'f()')).toMatchObject({ cycles: 8, stalls: 1 });
  expect(await lenses(`f:${lines('[B0] B B3 | NOP 5 | B B3 | NOP 5')}`)).toEqual([]);
  expect(await lenses(` .ref g\nf:${lines('CALLP g,B3 | B B3 | NOP 5')}`)).toEqual([]);
});

test('a selection gives its cycles, in scheduled and in linear code', async () => {
  const selected = async (text: string, line: number, endLine: number) =>
    words((await analysisOf(text)).selectionCycles({ uri: '', line, column: 0, endLine, endColumn: 0 }) ?? '');
  expect(await selected(stalling, 1, 4)).toBe('3 cycles');
  expect(await selected(stalling, 0, 2)).toBe('3 cycles, with 1 cross-path stall');
  expect(await selected('f: .cproc p\n .reg x\n LDW *p,x\n ADD x,1,x\n .return x\n .endproc', 2, 4)).toBe(
    '6 cycles unpipelined',
  );
});

test('a hover on a register says whose value it reads', async () => {
  const text = lines('MVK 1,A5 | LDW *A4,A5 | ADD A5,1,A6 | NOP 3 | [B0] MV A6,A5 | ADD A5,A6,A4');
  expect(await hoverText(text.replace('A5,1', '‸A5,1'))).toBe(
    'A5 reads the value from MVK on line 1. A newer result, of LDW on line 2, arrives 4 cycles later.',
  );
  expect(await hoverText(text.replace('A5,A6', '‸A5,A6'))).toBe(
    'A5 reads the value from one of: LDW on line 2, MV on line 5.',
  );
  expect(await hoverText(text.replace('*A4', '*‸A4'))).toBe(
    'A4 reads the value from the code that ran before the entry.',
  );
  expect(await hoverText(text.replace('A4,A5', 'A4,‸A5'))).toBe('A5 gets a value that can be read 5 cycles later.');
});

test('a kernel has the figures of the linear loop that it came from', async () => {
  expect(await loops(fullKernel, 'c62x')).toMatchObject([
    {
      label: 'LOOP',
      ii: 1,
      resourceBound: 1,
      recurrenceBound: 1,
      stages: 8,
      optimal: true,
      serialCycles: 17,
      cycles: 107,
    },
  ]);
  expect(await lenses(fullKernel, 'c62x')).toEqual(['II = 1 · 107 cycles for 100 iterations · resource bound 1']);
  expect(await hoverText(fullKernel.replace('LOOP: ADD', 'LOOP: ‸ADD'), 'c62x')).toContain(
    '.L1, cycle 7 of its iteration: stage 7',
  );
  const { sections } = await (await analysisOf(fullKernel, 'c62x')).panels()[0].view({}, undefined);
  expect(sections.map(({ title }) => words(title))).toEqual([
    'Resources',
    'Dependences',
    'Schedule',
    'Kernel',
    'Why not faster',
  ]);
});

const serial = `f: MV B4,B0\nloop:${lines(
  'LDW *A4++,A5 | NOP 4 | ADDSP .L1 A5,A6,A6 || SUB B0,1,B0 || MV A4,A7 | [B0] B loop || MV .L2X A7,B7 | NOP 5 | B B3 | NOP 5',
)}`;

test("a loop's interval counts its NOPs and its stalls, as a run does", async () => {
  expect(await hoverText(serial.replace('loop:', '‸loop:'))).toMatchInlineSnapshot(`
    "II = 13 · 1 stage · 1300 cycles for 100 iterations · 15 each unpipelined
    Resource bound 1, loop-carried dependency bound 4. As written, it is 9 cycles above that.
    Units busy: .L1 1/12, .L2 1/12, .S1 2/12, .D1 1/12, .D2 1/12. Recurrence: ADDSP on line 4 (4) and round again: 4 cycles for 1 iteration. Cross-path stalls cost 1 cycle a pass, at MV on line 8.
    Assumes no memory stalls, and a full prolog and epilog. Stages are inferred from the flow of values. The bounds leave out dependences through memory."
  `);
  const [few, more] = await Promise.all([10, 11].map((trips) => simulate(serial, `f(f32[16], ${trips})`)));
  expect((await loops(serial))[0].ii).toBe(more.cycles - few.cycles);
});

test('a buffered loop has its interval and stages', async () => {
  const text = lines(
    'MVC B4,ILC | NOP 3 | SPLOOP 2 | LDW *A4++,A5 | NOP 4 | MPY A5,A5,A6 | NOP | SPKERNEL || STW A6,*A8++',
  );
  expect(await loops(text)).toMatchObject([
    { span: { line: 2 }, ii: 2, stages: 4, resourceBound: 1, optimal: false, cycles: 206 },
  ]);
});

test.each([
  ['CALLP g,B3', 'it holds a call'],
  ['[A1] B skip | NOP 5 | MVK 1,A4\nskip: NOP', 'it holds another branch'],
  ['.loop 3000 | MVK 1,A4 | .endloop', 'it holds more than 500 instructions'],
  ['FOO', 'it holds a line that is faulty or not modelled'],
])('a loop around %j has no interval, and says why', async (body, reason) => {
  const [loop] = await loops(` .ref g\nloop:${lines(`${body} | [B0] B loop | NOP 5`)}`);
  expect([loop.ii, words(loop.reason)]).toEqual([null, reason]);
});

test('an outer loop gives one pass, an exit does not hide the interval, and a jump back is no loop', async () => {
  const nest = `outer: MVK 4,B0\ninner:${lines('[B0] B inner || SUB B0,1,B0 | NOP 5 | [B1] B outer | NOP 5')}`;
  expect(await lenses(nest)).toEqual([
    expect.stringContaining('Outer loop · 13 cycles'),
    expect.stringContaining('II = 6'),
  ]);
  expect(await loops(`loop:${lines('[A1] B out | NOP 5 | B loop | NOP 5\nout: NOP')}`)).toMatchObject([{ ii: 12 }]);
  expect(await loops(lines('B on | NOP 5\nend: B B3 | NOP 5\non: B end | NOP 5'))).toEqual([]);
});

test('an outer loop that shares the label of its kernel does not hide it', async () => {
  const text = `loop:${lines('[B0] B loop || SUB B0,1,B0 | NOP 5 | [B1] B loop | NOP 5')}`;
  expect(await loops(text)).toMatchObject([{ ii: 6 }]);
});
