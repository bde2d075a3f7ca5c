/*
 * Sources with the bytes that MAC 2.0 and M80 3.44 make of them at 100H; a dialect with no bytes rejects the source.
 * The benchmark runs MAC.COM, and M80.COM where the corpus has it, to confirm them.
 */
export const dialectCases: Record<string, { source: string; mac?: string; m80?: string }> = {
  numbers: {
    source: ' DB 10,10H,10Q,10O,10B,10D,0ffh\n DW 70000',
    mac: '0A100808020AFF7011',
    m80: '0A100808020AFF7011',
  },
  'a spacer in a name or number': { source: 'LONG$NAME EQU 1111$0000B\n DB LONGNAME', mac: 'F0' },
  'a dollar that counts': { source: 'A$B EQU 1\nAB EQU 2\n DB A$B,AB', m80: '0102' },
  'two characters': { source: " DW 'AB'\n LXI H,'AB'", mac: '4142214142', m80: '4241214241' },
  strings: { source: " DB 'it''s;!','A'+80H,''", mac: '697427733B21C1', m80: '697427733B21C1' },
  'strings of M80': { source: " DB \"a'b\"\n DC 'ab'\n DB X'FF'", m80: '61276261E2FF' },
  'HIGH and LOW': { source: ' DW HIGH 1234H+1\n DW LOW 1234H+100H', mac: '12003400', m80: '13003401' },
  minus: { source: ' DW -4 SHR 1,-1+2,-7 MOD 2', mac: 'FEFF0100FFFF', m80: 'FE7F0100FFFF' },
  division: { source: ' DW 0FFFEH/2', mac: 'FF7F', m80: 'FFFF' },
  logic: {
    source: ' DB 1 OR 2 AND 4,1 XOR 3 OR 1,NOT 0 AND 5,1 SHL 2+1\n DW NOT 1 EQ 2,-1 LT 1',
    mac: '01030505FFFF0000',
    m80: '01030505FFFF0000',
  },
  'signs of comparison': { source: ' DW 1 < 2,1 = 2,1 >= 1', mac: 'FFFF0000FFFF' },
  'the location': { source: ' DW $,$\n JMP $+3', mac: '00010201C30701', m80: '00010201C30701' },
  'opcodes and registers as values': {
    source: ' MVI A,JMP\n DB B,M,A,PSW\n MOV 1,2\n LXI 2,0',
    mac: '3EC3000607064A110000',
    m80: '3EC3000607064A110000',
  },
  'an opcode with registers': { source: ' MVI A,(LXI H)\n MVI A,(ADD B)', m80: '3E213E80' },
  'what IF takes for true': { source: ' IF 2\n DB 1\n ELSE\n DB 2\n ENDIF', mac: '02', m80: '01' },
  'nested IF': { source: ' IF 0\n IF 1\n DB 1\n ELSE\n DB 2\n ENDIF\n ELSE\n DB 3\n ENDIF', mac: '03', m80: '03' },
  'other conditionals': {
    source:
      'X EQU 0\n IFE X\n DB 1\n ENDIF\n IFDEF X\n DB 2\n ENDIF\n IFNDEF Y\n DB 3\n ENDIF\n IFB <>\n DB 4\n ENDIF\n IFIDN <a>,<a>\n DB 5\n ENDIF\n IFDIF <a>,<a>\n DB 6\n ENDIF',
    m80: '0102030405',
  },
  'a macro of the first pass': {
    source: ' IF1\nK EQU 7\nM1 MACRO\n DB K\n ENDM\n ENDIF\n M1\n IFDEF K\n DB 1\n ENDIF',
    m80: '0701',
  },
  'several statements': { source: 'L1: NOP! INR A ! L2: JMP L2', mac: '003CC30201' },
  'code in a comment': { source: ' NOP ; first! INR A\n NOP ; look! there', mac: '003C00', m80: '0000' },
  'labels and old line numbers': {
    source: '10 L1 NOP\n  L2 NOP\nNOP\n* remark\n  L3\n DW L1,L2,L3',
    mac: '000000000101010301',
  },
  'SET, and EQU with a colon': { source: 'V SET 1\n DB V\nV SET V+1\n DB V\nK: EQU 3\n DB K', mac: '010203' },
  'forward references': { source: ' JMP L1\n DB N\nL1: NOP\nN EQU $-L1', mac: 'C304010100', m80: 'C304010100' },
  'the label of an ORG': { source: 'L1: ORG 102H\n DW L1', mac: '0201', m80: '0001' },
  'parameters in strings': {
    source: "M1 MACRO P\n DB 'P','&P','&p','x&P&y'\n ENDM\n M1 ab",
    mac: '504142267078414279',
    m80: '506162616278616279',
  },
  'joined names': { source: 'M1 MACRO C1,N\n J&C1 L&N\nL&N: DB N\n ENDM\n M1 NZ,10', mac: 'C203010A', m80: 'C203010A' },
  'brackets and values': {
    source: "M1 MACRO P,Q\n DB P,'&Q'\n ENDM\n M1 <1,';'>,%4*3",
    mac: '013B3132',
    m80: '013B3132',
  },
  'an escape of MAC': { source: 'M1 MACRO P\n DB P\n ENDM\n M1 1^,2', mac: '0102' },
  'an escape of M80, and spaces': { source: 'M1 MACRO P,Q\n DB P,Q\n ENDM\n M1 1!,2 3', m80: '010203' },
  'LOCAL, NUL and EXITM': {
    source: 'M1 MACRO P\n LOCAL L1\nL1: DW L1\n IF NUL P\n EXITM\n ENDIF\n DB P\n ENDM\n M1\n M1 7',
    mac: '0001020107',
    m80: '0001020107',
  },
  repetitions: {
    source:
      "V SET 0\n REPT 9\nV SET V+1\n IF V GT 2\n EXITM\n ENDIF\n DB V\n ENDM\n IRP X,<3,<4,5>>\n DB X\n ENDM\n IRPC X,AB\n DB '&X'\n ENDM",
    mac: '01020304054142',
    m80: '01020304054142',
  },
  'empty lists': { source: ' IRP X,<>\n DB 1\n ENDM\n IRPC X,\n DB 2\n ENDM', mac: '0102', m80: '01' },
  'a macro that redefines itself': {
    source: 'M1 MACRO\n DB 1\nM1 MACRO\n DB 2\n ENDM\n ENDM\n M1\n M1',
    mac: '0102',
    m80: '0102',
  },
  'an IF that a macro leaves open': { source: 'M1 MACRO P\n IF P\n DB 1\n ENDM\n M1 0\n M1 1\n DB 2', mac: '0102' },
  recursion: { source: 'M1 MACRO N\n IF N GT 0\n DB N\n M1 %N-1\n ENDIF\n ENDM\n M1 3', mac: '030201', m80: '030201' },
  'a macro in place of an instruction': { source: 'INR MACRO X\n DB 55H\n ENDM\n INR A', m80: '55' },
  'values with no DB': { source: 'K EQU 5\n 1,2\n K\n K+1,"a"', m80: '0102050661' },
  radix: { source: ' .RADIX 16\n DB 10,1D,1B\n .RADIX 8\n DB 10\n .RADIX 10', m80: '101D1B08' },
  phase: { source: ' .PHASE 8000H\nL1: JMP L1\n .DEPHASE\n DW $', m80: 'C300800301' },
  'block comments and filled space': { source: ' .COMMENT * one\n NOP\n two *\n DS 2,7', m80: '0707' },
};
