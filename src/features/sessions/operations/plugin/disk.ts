import * as Effect from 'effect/Effect';
import { decodeSource, LIMITS, type Source } from '../../../../core/documents/source.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';

export const followLink = (path: string): Program<string> =>
  Effect.flatMap(Files, (files) => files.follow?.(path) ?? Effect.succeed(path));

/** A user's file with its byte order mark, so that the text gives back the same bytes. `null` if there is none. */
export const readExactly = (file: string): Program<Source | null> =>
  Effect.gen(function* () {
    const bytes = yield* (yield* Files).read(file, LIMITS.documentBytes);
    if (!bytes) return null;
    yield* orRefuse(decodeSource(file, bytes));
    return { file, text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) };
  });
