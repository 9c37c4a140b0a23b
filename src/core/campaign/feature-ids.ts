import { bare } from '../documents/markdown/inline.ts';
import type { FeatureSpec } from './plan.ts';

const numbered = (number: number): string => `F${String(number).padStart(3, '0')}`;

/** `7`, `#7` and `Feature 7` are all F007. */
export function idFrom(written: string): string {
  const id = bare(written)
    .normalize()
    .replace(/^feature\s+(?=#?\d|F\d)/i, '');
  const digits = /^#?(\d{1,9})$/.exec(id)?.[1];
  return digits === undefined ? id : numbered(Number(digits));
}

/** Gives the F-numbers after the highest that is taken. */
export function freeIds(taken: ReadonlyArray<string>): () => string {
  let last = taken.reduce((highest, id) => Math.max(highest, Number(/^F(\d{1,9})$/i.exec(id)?.[1] ?? 0)), 0);
  return () => numbered(++last);
}

/** Reads a list of IDs or names as the IDs of these features. What names none is kept, to be refused by name. */
export function idsAmong(features: ReadonlyArray<Pick<FeatureSpec, 'id' | 'name'>>): (text: string) => string[] {
  const known = new Map<string, string | null>();
  // A name that two features share names neither.
  for (const { id, name } of features) known.set(name.toLowerCase(), known.has(name.toLowerCase()) ? null : id);
  for (const { id } of features) known.set(id.toLowerCase(), id);
  const find = (text: string) => known.get(idFrom(text).toLowerCase());
  const inPiece = (piece: string): string | string[] => {
    const words = piece.split(/\s+/).map(find);
    return find(piece) ?? (words.every((id) => typeof id === 'string') ? words : idFrom(piece));
  };
  return (text) => {
    const whole = find(text);
    if (whole) return [whole];
    return text
      .replace(/\([^()]*\)|[[\]`*]|\.$/g, '')
      .split(/[,;&，、]|\sand\s/)
      .map((piece) => piece.trim())
      .filter((piece) => piece !== '')
      .flatMap(inPiece);
  };
}
