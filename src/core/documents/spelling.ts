/** Whether one word becomes the other in so many insertions, deletions, changes or swaps of neighbours. */
function isWithinEdits(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (edits === 0 || Math.abs(a.length - b.length) > edits) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const restMatches = (skipA: number, skipB: number) =>
    isWithinEdits(a.slice(at + skipA), b.slice(at + skipB), edits - 1);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1) || (swapped && restMatches(2, 2));
}

/** The known word that `typed` is a typo of. */
export const misspelt = (typed: string, known: ReadonlyArray<string>): string | undefined =>
  known.find((word) => isWithinEdits(typed, word, 1)) ??
  known.find((word) => word.length > 6 && isWithinEdits(typed, word, 2));

/** The known word that `typed` is a typo of, or the start of, in whatever case. */
export function nearest(typed: string, known: ReadonlyArray<string>): string | undefined {
  const wanted = typed.toLowerCase();
  const words = known.map((word) => word.toLowerCase());
  const found = misspelt(wanted, words) ?? words.find((word) => wanted.length > 1 && word.startsWith(wanted));
  return known.find((word) => word.toLowerCase() === found);
}

/** A hint for an unknown key: the nearest one, if any is near, and all of them. */
export function keyHint(typed: string, known: ReadonlyArray<string>): string {
  const near =
    misspelt(typed, known) ?? known.find((word) => typed.length > 2 && (word.includes(typed) || typed.includes(word)));
  return `${near ? `Did you mean "${near}"? ` : ''}The keys here are: ${known.join(', ')}.`;
}
