/** Past one of these, the answer is a `limit-exceeded` diagnostic. */
export const limits = {
  /** About 100,000 lines of a compiler's commented output, twice over. */
  fileCharacters: 16_000_000,
  fileLines: 250_000,
  /** Brackets, blocks, conditionals and macro calls; far below what the call stack holds. */
  nesting: 200,
  includeDepth: 32,
  /** Lines that macros, repetitions and includes may add to one file. */
  expandedLines: 500_000,
} as const;
