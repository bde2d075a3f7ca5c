import { distance } from 'fastest-levenshtein';

/** The known word that a typo most likely meant, if any is close. Letter case is ignored. */
export function nearest(typo: string, known: Iterable<string>): string | undefined {
  const typed = typo.toUpperCase();
  const letters = (word: string): string => [...word].sort().join('');
  let best: string | undefined;
  let least = typed.length > 3 ? 3 : 2;
  for (const word of known) {
    if (Math.abs(word.length - typed.length) > 2) continue;
    const upper = word.toUpperCase();
    let edits = distance(typed, upper);
    // Two letters swapped count as two edits, yet are the likeliest slip.
    if (edits === 2 && letters(typed) === letters(upper)) edits = 0.5;
    if (edits < least) [best, least] = [word, edits];
  }
  return best;
}
