import * as Effect from 'effect/Effect';
import { decodeSource, LIMITS, type Source } from '../../core/documents/source.ts';
import { type AssayError, failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { orRefuse, type Program } from '../program.ts';

/** A file that the operator names by its absolute path, or the text itself. */
export type Document = { readonly path: string } | Source;

const OWN_FILE_BYTES = 256 * 1024 * 1024;

/** Reads a file that Assay wrote, and that nobody should have changed. `null` if it is gone. */
export const readText = (path: string): Effect.Effect<string | null, AssayError, Files> =>
  Effect.flatMap(Files, (files) => files.read(path, OWN_FILE_BYTES)).pipe(
    Effect.map((bytes) => bytes && new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes)),
  );

/** Reads a file that a user wrote. `name` is what messages call it. */
export const readSource = (path: string, name: string = path): Program<Source | null> =>
  Effect.gen(function* () {
    const bytes = yield* (yield* Files).read(path, LIMITS.documentBytes);
    return bytes && (yield* orRefuse(decodeSource(name, bytes)));
  });

export const readProjectSource = (name: string): Program<Source | null> =>
  Effect.flatMap(Project, ({ checkout, directory }) => readSource(joinPath(checkout, directory, name), name));

export const readDocument = (document: Document): Program<Source> =>
  Effect.gen(function* () {
    if ('text' in document) return document;
    const source = yield* readSource(document.path);
    return source ?? (yield* failure('not_found', `There is no file ${document.path}.`, 'Check the path.'));
  });
