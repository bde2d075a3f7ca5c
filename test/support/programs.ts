/** A routine in each language, numbered so that a file can hold many, and what goes around them. */
const templates = {
  'linear C6000': {
    id: 'c6000',
    suffix: '.sa',
    routine: (n) => `sum${n}: .cproc p, count
        .reg x, total, scaled
        ZERO total
loop${n}: .trip 8
        LDH *p++, x             ; the next sample
        MPY x, x, scaled
        ADD scaled, total, total
 [count] SUB count, 1, count
 [count] B loop${n}
        .return total
        .endproc
`,
  },
  'scheduled C6000': {
    id: 'c6000',
    suffix: '.s64',
    routine: (n) => `sum${n}:  MV .L2 B4, B0
||      ZERO .L1 A7
loop${n}: LDH .D1 *A4++, A5       ; the next sample
|| [B0] SUB .L2 B0, 1, B0
   [B0] B .S2 loop${n}
        NOP 3
        ADD .L1 A5, A7, A7
        NOP
        B .S2 B3
        MV .L1 A7, A4
        NOP 4
`,
  },
  'PL/I': {
    id: 'pli-float',
    suffix: '.pli',
    routine: (n) => `f${n}: procedure (a, b) returns (float binary(53));
  declare (a, b, t) float binary(53);
  declare i fixed binary(31);
  t = 0;  /* the running sum */
  do i = 1 to 10;
    t = t + (a + b) * (a - b) / (t * t + 1);
  end;
  return (t);
end f${n};
`,
  },
  x87: {
    id: 'x87',
    suffix: '.x87',
    routine: (n) => `global sum${n}
sum${n}:
        fldz
loop${n}:
        fld qword [rdi]         ; the next sample
        fmul st0, st0
        faddp st1, st0
        add rdi, 8
        dec rsi
        jnz loop${n}
        ret
`,
  },
  MIPS: {
    id: 'mips-dlx',
    suffix: '.mips',
    routine: (n) => `        DADDIU R1, R0, 80
loop${n}: L.D F0, 0(R1)           ; the next sample
        ADD.D F4, F0, F2
        S.D F4, 0(R1)
        DADDIU R1, R1, -8
        BNE R1, R0, loop${n}
        NOP
`,
  },
  '8080': {
    id: 'i8080',
    suffix: '.8080',
    // Mostly comments, so that 100,000 lines fit in 64 KB.
    routine: (n) => `${'; What the routine takes, and what it leaves behind.\n'.repeat(10)}LOOP${n}: ADD M
        INX H
        DCR B
        JNZ LOOP${n}
        RET
`,
  },
};

/** Correct programs of any length, in every language. */
export const programs = Object.entries(templates).map(([name, { id, suffix, routine }]) => ({
  name,
  id,
  suffix,
  text(lines = 1): string {
    const count = Math.ceil(lines / (routine(0).split('\n').length - 1));
    return Array.from({ length: count }, (_, n) => routine(n)).join('');
  },
}));

export const program = (name: keyof typeof templates) => programs.find((candidate) => candidate.name === name).text();
