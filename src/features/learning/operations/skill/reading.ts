import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { decodeSource } from '../../../../core/documents/source.ts';
import { failure } from '../../../../core/errors.ts';
import type { Program } from '../../../../engine/program.ts';
import { type FileInfo, Files } from '../../../../services/files.ts';
import { SKILL_LIMITS } from '../../model/skill/draft.ts';
import type { ReadYamlText } from '../../model/skill/front-matter.ts';
import { foldersOf } from '../../model/skill/seed-files.ts';

/** Loaded when it is needed, so that no other command pays for it. */
export const yamlReader: Effect.Effect<ReadYamlText> = Effect.map(
  Effect.promise(() => import('yaml')),
  ({ parseDocument, isMap }) =>
    (entry) => {
      const { contents, errors, warnings } = parseDocument(entry, { schema: 'failsafe' });
      if (errors.length || warnings.length || !isMap(contents)) return null;
      const value: unknown = contents.get(contents.items[0]?.key);
      return typeof value === 'string' ? value : null;
    },
);

interface TextFile {
  readonly bytes: Uint8Array;
  readonly text: string;
}

/** A file's text, or why it has none that a skill may hold. */
export const readTextFile = (
  path: string,
  info: FileInfo | null | undefined,
): Program<Either.Either<TextFile, 'link' | 'too_large' | 'not_utf8'>> =>
  Effect.gen(function* () {
    if (info?.kind === 'link') return Either.left('link' as const);
    if (info && info.sizeBytes > SKILL_LIMITS.fileBytes) return Either.left('too_large' as const);
    const bytes = (yield* (yield* Files).read(path, SKILL_LIMITS.fileBytes)) ?? new Uint8Array();
    return Either.mapBoth(decodeSource(path, bytes), {
      onLeft: () => 'not_utf8' as const,
      onRight: ({ text }) => ({ bytes, text }),
    });
  });

/** Fails if any part of an absolute path is a link. Gives what is at the path. */
export const refuseLinkedPath = (path: string): Program<FileInfo | null> =>
  Effect.gen(function* () {
    const parts = [path, ...foldersOf(path).map((folder) => folder.slice(0, -1))].filter(Boolean);
    const found = yield* (yield* Files).inspect(parts);
    const link = parts.find((_, at) => found[at]?.kind === 'link');
    if (link) return yield* failure('invalid_input', `${link} is a symbolic link.`, 'Give the path that it leads to.');
    return found[0] ?? null;
  });
