// Whether a base holds a work that someone else has landed, and then edited.

import { diffArrays } from 'diff';

/** The works that a commit's trailers name. `git merge --squash` indents those of the commits that it lists. */
export const worksNamedIn = (message: string): ReadonlyArray<string> =>
  Array.from(message.matchAll(/^[ \t]*Assay-(?:Work|Campaign): *(\S+)[ \t\r]*$/gm), ([, id = '']) => id);

/** Texts that are further apart are not measured, since the time goes with the square. */
const MOST_EDITS = 10_000;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? [];
const linesOf = (text: string): string[] => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

/** How many pieces must be added and removed to make one text of the other. */
function distance(from: string[], to: string[]): number {
  if (!from.length || !to.length) return from.length + to.length;
  const parts = diffArrays(from, to, { maxEditLength: MOST_EDITS });
  return (
    parts?.reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0) ??
    Number.POSITIVE_INFINITY
  );
}

/** One file, as it was before the work, as the work left it, and as a later base has it. `null` where there is none. */
export interface Versions {
  readonly before: string | null;
  readonly after: string | null;
  readonly landed: string | null;
  /** As the work's earlier passes left it. */
  readonly earlier: ReadonlyArray<string | null>;
}

/**
 * How much of the work's edit is in the landed file, from 0 to 1. It is 1 if the shortest way from the old file to the
 * landed one leads through the work's, and a half if the same words were replaced by others.
 */
function shareHeld({ before, after, landed, earlier }: Versions, split: (text: string) => string[]): number {
  if ((after === null) !== (landed === null)) return 0;
  const between = (from: string | null, to: string | null): number => distance(split(from ?? ''), split(to ?? ''));
  const [edit, further, whole] = [between(before, after), between(after, landed), between(before, landed)];
  if (!edit || !Number.isFinite(edit + further + whole)) return 0;
  if (earlier.some((pass) => pass !== before && between(pass, landed) < further)) return 0;
  return (whole + edit - further) / (2 * edit);
}

/** What says that a commit landed the work, apart from its files: its own dossier or message, or the operator. */
export type Witness = 'commit' | 'operator' | null;

/**
 * Judges the files in which the work and a commit conflict. `othersHeld` is whether the work changes further files,
 * all of which the commit has. The less that speaks for a landing, the more of the change it must show.
 */
export function holdsDespiteEdits(files: ReadonlyArray<Versions>, othersHeld: boolean, witness: Witness): boolean {
  const shares = files.map((file) => shareHeld(file, wordsOf));
  if (witness === 'commit')
    return shares.every((share) => share > 0) && (othersHeld || shares.some((share) => share >= 0.5));
  if (witness === 'operator') return shares.every((share) => share >= 0.75);
  return shares.every((share) => share === 1) && files.every((file) => shareHeld(file, linesOf) === 1);
}
