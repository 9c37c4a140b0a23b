import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../../core/errors.ts';
import { plural } from '../../../../core/text.ts';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import { Files } from '../../../../services/files.ts';
import { isLicenseFile, licenseIn } from '../../model/skill/license.ts';
import { substanceOf } from '../../model/skill/proposal.ts';
import {
  foldersOf,
  isInCategory,
  isMarkdown,
  readSeed,
  type SeedContent,
  type Skipped,
  type SkipReason,
  skipsAmong,
} from '../../model/skill/seed-files.ts';
import { readTextFile, yamlReader } from './reading.ts';
import type { SeedSource } from './seed-source.ts';

const MOST_SEED_FILES = 5000;

export interface SeedChoice {
  /** A folder of the source, at any depth. */
  readonly category?: string | undefined;
  /** The first so many, by path. */
  readonly limit?: number | undefined;
}

export interface Survey {
  readonly seeds: ReadonlyArray<SeedContent>;
  readonly skipped: ReadonlyArray<Skipped>;
}

/** Finds the licence of a file in the nearest folder above it that has one. */
const licensesIn = (top: string, paths: ReadonlyArray<string>): Program<(path: string) => string | null> =>
  Effect.gen(function* () {
    const found = paths.filter((path) => isLicenseFile(basename(path)));
    const infos = yield* (yield* Files).inspect(found.map((path) => join(top, path)));
    const byFolder = new Map<string | undefined, string>();
    for (const [at, path] of found.entries()) {
      const file = Either.getOrNull(yield* readTextFile(join(top, path), infos[at]));
      byFolder.set(foldersOf(path)[0], licenseIn(path, file?.text ?? ''));
    }
    return (path) => foldersOf(path).flatMap((folder) => byFolder.get(folder) ?? [])[0] ?? null;
  });

/** Reads a source, and writes nothing. */
export const surveySeeds = (
  { name: source, folder, commitOf }: SeedSource,
  { category, limit = Number.POSITIVE_INFINITY }: SeedChoice,
): Program<Survey> =>
  Effect.gen(function* () {
    const [files, secrets, readYaml] = [yield* Files, yield* Secrets, yield* yamlReader];
    const all = yield* files.list(folder);
    const paths = all.filter((path) => !category || isInCategory(path, category));
    if (Math.min(paths.filter(isMarkdown).length, limit) > MOST_SEED_FILES) {
      const message = `${source} has more than ${plural(MOST_SEED_FILES, 'Markdown file')}.`;
      return yield* failure('limit_exceeded', message, 'Choose some with --category or --limit.');
    }
    const [licenseOf, skipOf] = [yield* licensesIn(folder, all), skipsAmong(all)];
    const infos = yield* files.inspect(paths.map((path) => join(folder, path)));
    const [seeds, skipped] = [new Map<string | null, SeedContent>(), [] as Skipped[]];

    for (const [at, path] of paths.entries()) {
      if (seeds.size >= limit) break;
      if (!isMarkdown(path) && infos[at]?.kind !== 'link') continue;
      const early = skipOf(path);
      const file: Either.Either<{ bytes: Uint8Array; text: string }, SkipReason> = early
        ? Either.left(early)
        : yield* readTextFile(join(folder, path), infos[at]);
      const seed = Either.flatMap(file, ({ bytes, text }) =>
        readSeed({ text, source, path, commit: commitOf(path, bytes), license: licenseOf(path) }, readYaml, secrets),
      );
      if (Either.isLeft(seed)) skipped.push({ path, reason: seed.left });
      else if (seeds.has(substanceOf(seed.right))) skipped.push({ path, reason: 'duplicate' });
      else seeds.set(substanceOf(seed.right), seed.right);
    }
    return { seeds: [...seeds.values()], skipped };
  });
