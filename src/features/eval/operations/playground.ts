import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { onDisk, realPathOf, removeAll, unlessAbsent } from '../../../adapters/filesystem/disk.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { digest, fingerprint } from '../../../core/digest.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { isWithin } from '../../../core/tree.ts';
import type { AssayOptions } from '../../../library/live.ts';
import type { Answer } from '../../../services/git.ts';
import { commitAll, copyApp, inCorpus } from './corpus.ts';

const MARKER = '.assay-playground.json';

export type Whereabouts = Pick<AssayOptions, 'root' | 'cwd' | 'env'>;

export interface PlaygroundRequest extends Whereabouts {
  /** The default is the playground around the project, or else `assay-playground` beside its checkout. */
  readonly playground?: string;
}

function nearestWith(name: string, folder: string): string | null {
  if (fs.existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? null : nearestWith(name, dirname(folder));
}

/** An empty `.git`, as Codex's sandbox can leave in the temporary folder, is no repository. */
export function checkoutAround(folder: string): string | null {
  const found = nearestWith('.git', folder);
  if (!found) return null;
  const mark = join(found, '.git');
  if (fs.existsSync(join(mark, 'HEAD')) || unlessAbsent(() => fs.statSync(mark))?.isFile()) return found;
  return dirname(found) === found ? null : checkoutAround(dirname(found));
}

function defaultFor(folder: string): string {
  const checkout = checkoutAround(folder);
  return nearestWith(MARKER, folder) ?? join(checkout ? dirname(checkout) : folder, 'assay-playground');
}

function objectionTo(path: string, home: string): string | null {
  const stats = unlessAbsent(() => fs.lstatSync(path));
  if (stats?.isSymbolicLink()) return 'it is a symbolic link';
  if (stats && !stats.isDirectory()) return 'it is not a folder';
  const real = realPathOf(path);
  if (dirname(real) === real) return 'it is the top of the file system';
  if (isWithin(realPathOf(home), real)) return 'it is, or holds, your home folder';
  const checkout = checkoutAround(real);
  return checkout && `it is in the checkout ${checkout}`;
}

/** The real path of a folder that could be a playground. Writes nothing. */
export const placeOf = ({ playground, root = '.', cwd = '.', env }: PlaygroundRequest): Answer<string> =>
  Effect.gen(function* () {
    const hint = 'Name a new folder outside any repository with --root.';
    if (playground === '') return yield* failure('usage', "The playground's folder has no name.", hint);
    const path = playground ? resolve(cwd, playground) : defaultFor(resolve(cwd, root));
    const objection = yield* onDisk('read', path, () => objectionTo(path, resolve(env.HOME || homedir())));
    if (objection) return yield* failure('invalid_input', `${path} cannot be a playground: ${objection}.`, hint);
    return yield* onDisk('read', path, () => realPathOf(path));
  });

/** Which folder Assay made, and the seal of each thing that it put there. */
const Marker = Schema.Struct({
  version: Schema.Literal(1),
  root: Schema.String,
  made: Schema.Record({ key: Schema.String, value: Schema.String }),
});
type Marker = typeof Marker.Type;

/** What merely looking at an app, or testing it, rewrites. */
const INCIDENTAL = /\/(\.git\/index|__pycache__\/[^/]+\.pyc)$/;

/** Links are not followed. An empty folder holds nothing to lose. */
function contentsOf(root: string, name: string): ReadonlyArray<string> {
  const path = join(root, name);
  const stats = fs.lstatSync(path);
  if (stats.isDirectory()) return namesIn(path).flatMap((child) => contentsOf(root, join(name, child)));
  if (!stats.isFile()) return [`not a file: ${name}`];
  return INCIDENTAL.test(name) ? [] : [`${digest(fs.readFileSync(path))} ${name}`];
}

const namesIn = (folder: string): ReadonlyArray<string> => unlessAbsent(() => fs.readdirSync(folder).sort()) ?? [];

const sealOf = (root: string, name: string): string => fingerprint(contentsOf(root, name));

const writeMarker = (marker: Marker): Answer<void> =>
  onDisk('write', marker.root, () => {
    fs.mkdirSync(marker.root, { recursive: true });
    fs.writeFileSync(join(marker.root, MARKER), `${JSON.stringify(marker, null, 2)}\n`);
  });

const readMarker = (root: string): Answer<Marker> =>
  Effect.gen(function* () {
    const path = join(root, MARKER);
    if (!fs.existsSync(root)) {
      return yield* failure(
        'not_found',
        `There is no playground at ${root}.`,
        '`assay eval playground init` makes one.',
      );
    }
    const text = yield* onDisk('read', path, () =>
      unlessAbsent(() => fs.lstatSync(path))?.isFile() ? fs.readFileSync(path, 'utf8') : '',
    );
    const marker = Option.getOrNull(Schema.decodeOption(Schema.parseJson(Marker))(text));
    if (marker?.root === root) return marker;
    const reason = marker ? `its marker was written for ${marker.root}` : `it has no valid ${MARKER}`;
    const hint = 'Nothing was changed. Name another folder with --root.';
    return yield* failure('invalid_input', `Assay did not make ${root}: ${reason}.`, hint);
  });

/** Marks a missing or empty folder as a playground. Any other is left to `survey` to judge. */
const claim = (root: string, dryRun: boolean): Answer<boolean> =>
  onDisk('read', root, () => !namesIn(root).length).pipe(
    Effect.tap((isNew) => (isNew && !dryRun ? writeMarker({ version: 1, root, made: {} }) : Effect.void)),
  );

export interface PlaygroundSurvey {
  /** The names in the playground that are still as Assay made them. */
  readonly own: ReadonlyArray<string>;
  /** Those that someone else has added or changed. An app counts whole, with its history. */
  readonly foreign: ReadonlyArray<string>;
}

/** Refuses a folder that Assay did not make. */
export const survey = (root: string): Answer<PlaygroundSurvey> =>
  Effect.flatMap(readMarker(root), ({ made }) =>
    onDisk('read', root, () => {
      const names = namesIn(root).filter((name) => name !== MARKER);
      const own = names.filter((name) => Object.hasOwn(made, name) && made[name] === sealOf(root, name));
      return { own, foreign: names.filter((name) => !own.includes(name)) };
    }),
  );

/** Makes one thing in a playground anew, and seals it. The name must not be `foreign`. */
export const remake = (root: string, name: string, make: (path: string) => Answer<void>): Answer<void> =>
  Effect.gen(function* () {
    const path = join(root, name);
    const marker = yield* readMarker(root);
    yield* removeAll(path);
    yield* Effect.onError(make(path), () => Effect.ignore(removeAll(path)));
    const seal = yield* onDisk('read', path, () => sealOf(root, name));
    yield* writeMarker({ ...marker, made: { ...marker.made, [name]: seal } });
  }).pipe(Effect.uninterruptible);

export interface PlaygroundChange {
  readonly root: string;
  readonly dry_run: boolean;
  /** The names in the playground that were written or removed. */
  readonly changed: ReadonlyArray<string>;
  /** Those that were left alone, because someone else has added or changed them. */
  readonly kept: ReadonlyArray<string>;
}

export type PlaygroundChangeRequest = PlaygroundRequest & { readonly dryRun?: boolean };

type Maker = (path: string, env: Environment) => Answer<void>;

const copyOf =
  (name: string): Maker =>
  (path) =>
    onDisk('write', path, () => fs.cpSync(inCorpus(name), path, { recursive: true }));

const repositoryOf =
  (app: string): Maker =>
  (path, env) =>
    onDisk('write', path, () => copyApp(app, path)).pipe(Effect.andThen(commitAll(path, env)));

const CONTENTS: Readonly<Record<string, Maker>> = {
  'eval-corpus.json': copyOf('corpus.json'),
  'python-app': repositoryOf('python-app'),
  tasks: copyOf('tasks'),
  'ts-app': repositoryOf('ts-app'),
};

/** Makes a playground, or brings up to date what nobody has changed in one. */
export const initPlayground = (request: PlaygroundChangeRequest): Effect.Effect<PlaygroundChange, AssayError> =>
  Effect.gen(function* () {
    const { dryRun = false, env } = request;
    const root = yield* placeOf(request);
    const kept = (yield* claim(root, dryRun)) ? [] : (yield* survey(root)).foreign;
    const due = Object.entries(CONTENTS).filter(([name]) => !kept.includes(name));
    if (!dryRun) for (const [name, make] of due) yield* remake(root, name, (path) => make(path, env));
    return { root, dry_run: dryRun, changed: due.map(([name]) => name), kept };
  });

/** Removes what is still as Assay made it, and then the folder if nothing else is in it. */
export const cleanPlayground = (request: PlaygroundChangeRequest): Effect.Effect<PlaygroundChange, AssayError> =>
  Effect.gen(function* () {
    const { dryRun = false } = request;
    const root = yield* placeOf(request);
    const { own, foreign } = yield* survey(root);
    const changed = foreign.length ? own : [...own, MARKER];
    if (!dryRun) {
      for (const name of changed) yield* removeAll(join(root, name));
      if (!foreign.length) yield* onDisk('remove', root, () => fs.rmdirSync(root));
    }
    return { root, dry_run: dryRun, changed, kept: foreign };
  });
