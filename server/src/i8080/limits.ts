export const i8080Limits = {
  /** Above the 2,919,050,698 of 8080EXM, the longest test of the processor. */
  steps: 4_000_000_000,
  outputCharacters: 4_000_000,
  /** The largest file of CP/M 2.2. */
  fileBytes: 8 * 2 ** 20,
  /** What the files that a run makes may add up to. Past these the disk is full. */
  diskBytes: 64 * 2 ** 20,
  newFiles: 1024,
  /** Of one line, after its macro arguments are put in. */
  lineCharacters: 10_000,
  /** Of all the lines that macros make. */
  expandedCharacters: 16_000_000,
  /** Each pass settles one more link in a chain of forward references. */
  passes: 10,
  /** A longer loop is the program's main loop, and has no useful cycle count. */
  loopInstructions: 500,
} as const;
