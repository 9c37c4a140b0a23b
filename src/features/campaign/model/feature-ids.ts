import { bare } from '../../../core/documents/markdown-inline.ts';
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

/** Gives each feature that has no ID the first free F-number after those of the features before it. */
export function withIds<A extends { readonly id?: string }>(features: ReadonlyArray<A>): Array<A & { id: string }> {
  const taken = new Set(features.map(({ id }) => id?.toUpperCase()));
  let last = 0;
  const free = (): string => {
    do last++;
    while (taken.has(numbered(last)));
    return numbered(last);
  };
  return features.map((feature) => {
    last = Math.max(last, Number(/^F(\d{1,9})$/i.exec(feature.id ?? '')?.[1] ?? 0));
    return { ...feature, id: feature.id ?? free() };
  });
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
