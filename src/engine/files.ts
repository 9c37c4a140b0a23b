import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { decodeSource, LIMITS, type Source } from '../core/documents/source.ts';
import { type AssayError, failure } from '../core/errors.ts';
import { reachOf } from '../core/globs.ts';
import { AGENTS_FILE } from '../core/install/manifest.ts';
import { OWN_SETTINGS } from '../core/places.ts';
import { timeStamp } from '../core/text.ts';
import { isWithin, joinPath, relativeTo } from '../core/tree.ts';
import { Artifacts } from '../services/artifacts.ts';
import { type FileInfo, Files, type WriteOptions } from '../services/files.ts';
import { Lock } from '../services/lock.ts';
import { Project } from '../services/project.ts';
import { orRefuse, type Program, type Scoped } from './program.ts';

/** A file that the operator names by its absolute path, or the text itself. */
export type Document = { readonly path: string } | Source;

const OWN_FILE_BYTES = 256 * 1024 * 1024;

const LAST_FOLDER_WAIT_MS = 24 * 60 * 60_000;

/** Reads a file that Assay wrote, and that nobody should have changed. `null` if it is gone. */
export const readText = (path: string): Effect.Effect<string | null, AssayError, Files> =>
  Files.read(path, OWN_FILE_BYTES).pipe(
    Effect.map((bytes) => bytes && new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes)),
  );

/** JSON that Assay stored. `null` if there is none, or if it is of a form that is not known. */
export const decodeStored = <A, I>(schema: Schema.Schema<A, I>, text: string | null): A | null =>
  Option.getOrNull(Schema.decodeUnknownOption(Schema.parseJson(schema))(text));

/** The same, from the artifact store. */
export const readArtifact = <A, I>(schema: Schema.Schema<A, I>, hash: string): Program<A | null> =>
  Effect.map(Artifacts.get(hash), (text) => decodeStored(schema, text));

/** Those of the paths at which there is something, each with what it is. `folder` is empty for absolute paths. */
export const presentIn = (folder: string, paths: ReadonlyArray<string>): Program<Array<FileInfo & { path: string }>> =>
  Effect.map(Files.inspect(paths.map((path) => joinPath(folder, path))), (found) =>
    found.flatMap((info, at) => (info ? { ...info, path: paths[at] ?? '' } : [])),
  );

/** The paths in `root` that a glob could match. */
export const pathsInReach = (root: string, glob: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { base, deep } = reachOf(glob);
    const folder = joinPath(root, base);
    const [found] = yield* Files.inspect([folder]);
    if (found?.kind !== 'folder') return found ? [base] : [];
    return (yield* deep ? Files.list(folder) : Files.children(folder)).map((name) => joinPath(base, name));
  });

/** Reads a file that a user wrote. `name` is what messages call it. */
export const readSource = (path: string, name: string = path): Program<Source | null> =>
  Effect.flatMap(Files.read(path, LIMITS.documentBytes), (bytes) =>
    bytes ? orRefuse(decodeSource(name, bytes)) : Effect.succeed(null),
  );

export const projectRoot: Program<string> = Effect.map(Project, ({ checkout, directory }) =>
  joinPath(checkout, directory),
);

export const readProjectSource = (name: string): Program<Source | null> =>
  Effect.flatMap(projectRoot, (root) => readSource(joinPath(root, name), name));

export const readDocument = (document: Document): Program<Source> =>
  Effect.gen(function* () {
    if ('text' in document) return document;
    const source = yield* readSource(document.path);
    return source ?? (yield* failure('not_found', `There is no file ${document.path}.`, 'Check the path.'));
  });

/** A path under `<store>/<kind>` that is named for the present second, and not yet taken. */
export const datedFolder = (kind: string): Program<string> =>
  Effect.gen(function* () {
    const parent = joinPath((yield* Project).store, kind);
    const taken = yield* Files.children(parent);
    const second = timeStamp(yield* Clock.currentTimeMillis);
    let name = second;
    for (let count = 2; taken.includes(name); count++) name = `${second}-${count}`;
    return joinPath(parent, name);
  });

/**
 * Copies files, given relative to the project root, byte for byte to a new folder under `<store>/backups`, and gives
 * that folder. `null` if none of them exists. A dry run only names the folder.
 */
export const backUp = (paths: ReadonlyArray<string>, { dryRun = false } = {}): Program<string | null> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const folder = yield* datedFolder('backups');
    let found = false;
    for (const path of paths) {
      const original = joinPath(checkout, directory, path);
      const bytes = yield* Files.read(original, OWN_FILE_BYTES);
      const [info] = yield* Files.inspect([original]);
      found ||= bytes !== null;
      if (bytes && !dryRun) yield* Files.write(joinPath(folder, path), bytes, { executable: info?.executable });
    }
    return found ? folder : null;
  });

/** Writes a file that the user named. What it held is first copied beside it, unless Assay wrote that. Gives the copy. */
export const writeOutput = (
  path: string,
  text: string,
  { isOurs, ...options }: WriteOptions & { readonly isOurs: (old: string) => boolean },
): Effect.Effect<string | null, AssayError, Files> =>
  Effect.gen(function* () {
    const [found] = yield* Files.inspect([yield* Files.follow(path)]);
    // The write refuses any other, and reading a pipe would wait for ever.
    const old = found?.kind === 'file' && !found.readOnly ? yield* Files.read(path, OWN_FILE_BYTES) : null;
    let copy: string | null = null;
    if (old?.length && !isOurs(new TextDecoder().decode(old))) {
      copy = `${path}.bak`;
      for (let count = 2; (yield* Files.inspect([copy]))[0]; count++) copy = `${path}.${count}.bak`;
      yield* Files.write(copy, old, { executable: found?.executable, private: true });
    }
    yield* Files.write(path, text, { ...options, preserve: true });
    return copy;
  });

/** An empty folder that goes when the scope closes. Whatever a killed process left in it goes first. */
export const scratchFolder = (folder: string): Scoped<string> =>
  Effect.acquireRelease(Effect.as(Files.remove([folder]), folder), () => Effect.ignore(Files.remove([folder])));

/** Holds the first of `parent/1`, `parent/2` and so on that is free. Only the `last` is waited for. */
export const claimFolder = (parent: string, purpose: string, last = Number.POSITIVE_INFINITY): Scoped<string> =>
  Effect.gen(function* () {
    for (let number = 1; ; number++) {
      const folder = joinPath(parent, String(number));
      const held = yield* Effect.either(Lock.hold(folder, purpose, number < last ? 0 : LAST_FOLDER_WAIT_MS));
      if (held._tag === 'Right') return folder;
      if (held.left.code !== 'checkout_busy' || number === last) return yield* held.left;
    }
  });

/** Whether a path, from the top of the repository, is one of the project's settings. */
export const isSetting = (directory: string, path: string): boolean =>
  OWN_SETTINGS.some((name) => isWithin(path, joinPath(directory, name)));

/**
 * The file that holds the text of `AGENTS.md`, relative to the project's root: itself, or where its link leads. `null`
 * if that is not one of the project's files, and so not Assay's to write.
 */
export const agentsFileIn = (root: string): Program<string | null> =>
  Effect.gen(function* () {
    const end = yield* Effect.orElseSucceed(Files.follow(joinPath(root, AGENTS_FILE)), () => null);
    const target = end && relativeTo(root, end);
    return target && !/(^|\/)\.git(\/|$)/i.test(target) ? target : null;
  });
