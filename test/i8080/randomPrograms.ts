import { Random } from '../../server/src/core/random';

const conditions = ['NZ', 'Z', 'NC', 'C', 'PO', 'PE', 'P', 'M'];
const plain = [
  'ADD B',
  'SUI 37',
  'CPI 99',
  'XRI 85',
  'INR B',
  'DCR C',
  'DAD B',
  'RLC',
  'RAR',
  'ACI 7',
  'STC',
  'DAA',
  'INX B',
  'MOV B,A',
  'NOP',
];

/** Routines that call one another, and with `tricks` do to the stack and the code what 8080 programmers did. */
export function randomProgram(seed: number, tricks: boolean): string {
  const random = new Random(seed);
  const routines = 2 + random.below(5);
  const lines = [' ORG 100H', ` LXI B,${random.below(0x10000)}`, ` MVI A,${random.below(256)}`];
  let labels = 0;
  for (let routine = 0; routine < routines; routine++) {
    const length = 2 + random.below(8);
    const later = (): string => `R${routine + 1 + random.below(routines - routine)}`;
    for (let at = 0; at < length; at++) {
      const ahead = `R${routine}X${at + 1 + random.below(length - at)}`;
      const [condition, simple, own] = [random.pick(conditions), random.pick(plain), `T${labels++}`];
      const ordinary = [
        simple,
        simple,
        simple,
        simple,
        `J${condition} ${ahead}`,
        `R${condition}`,
        `CALL ${later()}`,
        `CALL ${later()}`,
        `C${condition} ${later()}`,
        `J${condition} ${later()}`,
        `PUSH PSW! ${simple}! POP PSW`,
        `PUSH B! CALL ${later()}! POP B`,
        'MVI C,12! CALL 5',
      ];
      const odd = [
        `LXI H,${ahead}! PUSH H! RET`,
        `LXI H,${ahead}! PCHL`,
        `LXI H,${ahead}! PUSH H! JMP ${later()}`,
        `CALL SKIP! DB 0`,
        `CALL DROP`,
        `DB 21H! ${own}: INR B! DCR C`,
        `DB 0C3H! DW ${ahead}`,
        `LXI H,${ahead}! SHLD ${own}+1! ${own}: JMP R${routines}`,
        `MVI A,RAL! STA ${own}! ${own}: STC`,
        `LXI H,${own}! MVI M,RC! ${own}: ORA A`,
      ];
      lines.push(
        `${at ? `R${routine}X${at}` : `R${routine}`}: ${random.pick(tricks && random.below(6) === 0 ? odd : ordinary)}`,
      );
    }
    lines.push(
      `R${routine}X${length}: ${routine > 0 && random.below(5) === 0 ? 'NOP' : routine > 0 ? 'RET' : 'JMP 0'}`,
    );
  }
  return [...lines, `R${routines}: RET`, 'SKIP: XTHL! INX H! XTHL! RET', 'DROP: POP H! RET'].join('\n');
}
