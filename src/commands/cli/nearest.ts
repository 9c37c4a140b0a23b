import { levensteinDistance } from '@effect/cli/AutoCorrect';
import { defaultConfig } from '@effect/cli/CliConfig';

/** The known word that `typed` is most likely a slip for, or the start of. */
export function nearest(typed: string, known: ReadonlyArray<string>): string | undefined {
  // Two swapped letters count as two edits.
  const allowed = typed.length < 3 ? 1 : 2;
  const [best] = known
    .filter((word) => Math.abs(word.length - typed.length) <= allowed)
    .map((word) => ({ word, distance: levensteinDistance(typed, word, defaultConfig) }))
    .filter(({ word, distance }) => distance <= allowed && distance < word.length)
    .sort((a, b) => a.distance - b.distance);
  return best?.word ?? known.find((word) => typed.length > 1 && word.startsWith(typed));
}
