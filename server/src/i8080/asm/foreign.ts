const set = (names: string): ReadonlySet<string> => new Set(names.split(' '));

/** Zilog's spellings of what the 8080 can do too. A few of them among Intel's mnemonics are slips. */
export const zilogSpellings = set('LD INC DEC AND OR XOR SBC EX CPL CCF SCF HALT RLCA RRCA RLA RRA');

/** What only a Z80 or an 8085 can do: in Zilog's words, in those of MAC's Z80.LIB and of TDL, and RIM and SIM. */
export const foreignOperations = set(
  [
    'JR DJNZ EXX LDI LDIR LDD LDDR CPIR CPD CPDR NEG IM RETI RETN BIT RES RL RR SLA SRA SRL RLD RRD',
    'INI INIR IND INDR OUTI OTIR OUTD OTDR',
    'JRZ JRNZ JRC JRNC JMPR EXAF LBCD LDED LSPD LIXD LIYD SBCD SDED SSPD SIXD SIYD LXIX LXIY LDX LDY STX STY MVIX MVIY',
    'PUSHIX PUSHIY POPIX POPIY PCIX PCIY SPIX SPIY XTIX XTIY INXIX INXIY DCXIX DCXIY DADX DADY DADC DSBC CCI CCIR CCD CCDR',
    'SETB RLCR RALR RRCR RARR SLAR SRAR SRLR INP OUTP OUTIR OUTDR LDAI STAI LDAR STAR IM0 IM1 IM2',
    'RIM SIM',
  ].join(' '),
);

/** Common mnemonics that Zilog spells otherwise. */
export const intelSpellings = set('MOV MVI LXI INX DCX INR DCR DAD LHLD SHLD LDAX STAX XTHL PCHL SPHL XRA ANA');
