export const pliLimits = {
  /** About 120,000 ordinary lines. Each token costs about 400 bytes, with its share of the tree and the code. */
  tokens: 1_100_000,
  /** Room for 10,000 terms of 15 tokens each. */
  statementTokens: 150_000,
  /** INITIAL values that one file may spell out through repetition. */
  initialValues: 200_000,
  /** LIKE and TYPE can multiply declarations without end. */
  copiedMembers: 100_000,
  /** Of one procedure's frame, and of all static storage: x86-64 offsets have 32 bits. */
  storageBytes: 2 ** 30,
  /** Statements and FPU steps of a run: a few seconds. */
  steps: 1_000_000,
  /** Each call of a run takes a dozen frames of our own stack. */
  callDepth: 250,
} as const;
