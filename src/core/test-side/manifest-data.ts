import * as Either from 'effect/Either';
import { isRecord } from 'effect/Predicate';

export type Data = { [key: string]: unknown };
export type KeyPath = ReadonlyArray<string>;

/** `null` if the text is broken. A missing file is an empty one. */
export const parsed = (text: string, parse: (text: string) => unknown): Data | null =>
  text.trim() === '' ? {} : Either.getOrNull(Either.try(() => ({ ...recordOf(parse(text)) })));

export const recordOf = (value: unknown): Data => (isRecord(value) ? value : {});

export const valueAt = (data: unknown, path: KeyPath): unknown =>
  path.reduce((value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined), data);

export const stringsIn = (value: unknown): ReadonlyArray<string> =>
  typeof value === 'string'
    ? [value]
    : Object.values(Array.isArray(value) ? value : recordOf(value)).flatMap(stringsIn);

/** The keys that a table has on either side. */
export const keysAt = (path: KeyPath, ...sides: ReadonlyArray<Data>): ReadonlyArray<string> => [
  ...new Set(sides.flatMap((side) => Object.keys(recordOf(valueAt(side, path))))),
];

export function isSame(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.length === other.length && one.every((item, index) => isSame(item, other[index]));
  }
  if (!isRecord(one) || !isRecord(other)) return one === other;
  return keysAt([], one, other).every((key) => isSame(one[key], other[key]));
}

function withEntry(from: Data, data: Data, [key = '', ...rest]: KeyPath): Data {
  const value = rest.length > 0 ? withEntry(recordOf(from[key]), recordOf(data[key]), rest) : from[key];
  const isGone = from[key] === undefined && Object.keys(recordOf(value)).length === 0;
  return isGone ? Object.fromEntries(Object.entries(data).filter(([name]) => name !== key)) : { ...data, [key]: value };
}

export const differing = (before: Data, after: Data, paths: ReadonlyArray<KeyPath>): ReadonlyArray<KeyPath> =>
  paths.filter((path) => !isSame(valueAt(before, path), valueAt(after, path)));

/** `after`, with these entries as they are in `before`. */
export const withEntriesOf = (before: Data, after: Data, paths: ReadonlyArray<KeyPath>): Data =>
  paths.reduce((data, path) => withEntry(before, data, path), after);
