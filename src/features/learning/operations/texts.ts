import { randomUUID } from 'node:crypto';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../../core/digest.ts';
import { type AtHome, pathsIn, requireDisk } from '../../../engine/home-disk.ts';
import { TEXTS, type Texts } from '../model/collection.ts';

/** A text after its salt, without which the hash in a ledger would confirm a guess at what was deleted. */
type Salted = string;

const SALT_CHARS = 36;

/** Texts by their hash. They share sixteen files, since a file for each would make an import wait for the disk. */
type Blobs = ReadonlyMap<string, Salted>;

const decodeLine = Schema.decodeUnknownOption(Schema.parseJson(Schema.Tuple(Schema.String, Schema.String)));

const fileOf = (kind: string, hash: string): string => `${TEXTS}/${kind}/${hash[0]}.jsonl`;

const linesIn = (path: string): AtHome<ReadonlyArray<string>> =>
  Effect.flatMap(requireDisk, (disk) => disk.read(path)).pipe(
    Effect.map((text) => text?.split('\n').filter(Boolean) ?? []),
  );

const writeLines = (path: string, lines: ReadonlyArray<string>): AtHome<void> =>
  Effect.flatMap(requireDisk, (disk) => (lines.length ? disk.write(path, `${lines.join('\n')}\n`) : disk.remove(path)));

const isDraft = (path: string): boolean => !path.endsWith('.jsonl');

export function salted(text: string): readonly [hash: string, blob: Salted] {
  const blob = randomUUID() + text.toWellFormed();
  return [digest(blob), blob];
}

export const textsIn =
  (blobs: Blobs): Texts =>
  (hash) => {
    const blob = blobs.get(hash);
    return blob !== undefined && digest(blob) === hash ? blob.slice(SALT_CHARS) : null;
  };

/** A damaged line loses its own text and no other. */
export const readBlobs = (kind: string): AtHome<Blobs> =>
  Effect.gen(function* () {
    const paths = (yield* pathsIn(`${TEXTS}/${kind}`)).filter((path) => !isDraft(path));
    return new Map(Arr.filterMap((yield* Effect.forEach(paths, linesIn)).flat(), (line) => decodeLine(line)));
  });

export const addBlobs = (kind: string, blobs: Blobs): AtHome<void> =>
  Effect.gen(function* () {
    for (const [path, added] of Object.entries(Arr.groupBy(blobs, ([hash]) => fileOf(kind, hash)))) {
      yield* writeLines(path, [...(yield* linesIn(path)), ...added.map((blob) => JSON.stringify(blob))]);
    }
  });

/** Erases every other text, and what a killed writer left. Gives how many texts went. */
export const keepOnly = (kind: string, isWanted: (hash: string) => boolean): AtHome<number> =>
  Effect.gen(function* () {
    let erased = 0;
    for (const path of yield* pathsIn(`${TEXTS}/${kind}`)) {
      const lines = isDraft(path) ? [] : yield* linesIn(path);
      const kept = lines.filter((line) => Option.exists(decodeLine(line), ([hash]) => isWanted(hash)));
      erased += lines.length - kept.length;
      if (kept.length < lines.length || !kept.length) yield* writeLines(path, kept);
    }
    return erased;
  });
