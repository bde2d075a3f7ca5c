/** y[i] += a * x[i], with two pointers and a bound. */
export const daxpy = `loop: L.D    F2,0(R1)
      MUL.D  F4,F2,F0
      L.D    F6,0(R2)
      ADD.D  F6,F4,F6
      S.D    F6,0(R2)
      DADDIU R1,R1,8
      DADDIU R2,R2,8
      DSGTUI R3,R1,800
      BEQZ   R3,loop
      NOP
`;

/** x[i] += s, counting down. */
export const addScalar = `Loop: L.D    F0,0(R1)
      ADD.D  F4,F0,F2
      S.D    F4,0(R1)
      DADDUI R1,R1,#-8
      BNE    R1,R2,Loop
`;

/** `daxpy` pipelined by hand, with no guard. */
export const answer = `      L.D    F2,0(R1)
      MUL.D  F4,F2,F0
      L.D    F8,0(R2)
      L.D    F2,8(R1)
      ADD.D  F6,F4,F8
      MUL.D  F4,F2,F0
      L.D    F8,8(R2)
      L.D    F2,16(R1)
      DADDIU R1,R1,24
      DADDIU R2,R2,24
loop: S.D    F6,-24(R2)
      ADD.D  F6,F4,F8
      MUL.D  F4,F2,F0
      L.D    F8,-8(R2)
      L.D    F2,0(R1)
      DADDIU R1,R1,8
      DSGTUI R3,R1,800
      BEQZ   R3,loop
      DADDIU R2,R2,8
      S.D    F6,-24(R2)
      ADD.D  F6,F4,F8
      MUL.D  F4,F2,F0
      L.D    F8,-8(R2)
      S.D    F6,-16(R2)
      ADD.D  F6,F4,F8
      S.D    F6,-8(R2)
`;
