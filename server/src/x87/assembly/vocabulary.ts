/** Words by their kind. Each text holds regular expressions, parted by white space. */
export type Vocabulary<Kind extends string> = Partial<Record<Kind, string>>;

export const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;

/** Gives the kind of a whole word. The first vocabulary and the first kind that has it win. */
export function classifier<Kind extends string>(
  ...vocabularies: Vocabulary<Kind>[]
): (word: string) => Kind | undefined {
  const entries = vocabularies.flatMap((vocabulary) => Object.entries(vocabulary) as [Kind, string][]);
  const pattern = new RegExp(`^(?:${entries.map(([, words]) => `(${anyOf(words)})`).join('|')})$`);
  return (word) => {
    const match = pattern.exec(word);
    return match ? entries[match.indexOf(word, 1) - 1][0] : undefined;
  };
}
