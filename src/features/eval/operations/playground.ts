import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { onDisk, removeAll } from '../../../adapters/filesystem/disk.ts';
import type { Answer } from '../../../adapters/git/cli.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import type { AssayError } from '../../../core/errors.ts';
import { commitAll, copyApp, inCorpus } from './corpus.ts';
import { claim, remake, survey } from './marker.ts';
import { MARKER, type PlaygroundRequest, placeOf } from './place.ts';

export interface PlaygroundChange {
  readonly root: string;
  readonly dry_run: boolean;
  /** The names in the playground that were written or removed. */
  readonly changed: ReadonlyArray<string>;
  /** Those that were left alone, because someone else has added or changed them. */
  readonly kept: ReadonlyArray<string>;
}

type ChangeRequest = PlaygroundRequest & { readonly dryRun?: boolean };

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
export const initPlayground = (request: ChangeRequest): Effect.Effect<PlaygroundChange, AssayError> =>
  Effect.gen(function* () {
    const { dryRun = false, env } = request;
    const root = yield* placeOf(request);
    const kept = (yield* claim(root, dryRun)) ? [] : (yield* survey(root)).foreign;
    const due = Object.entries(CONTENTS).filter(([name]) => !kept.includes(name));
    if (!dryRun) for (const [name, make] of due) yield* remake(root, name, (path) => make(path, env));
    return { root, dry_run: dryRun, changed: due.map(([name]) => name), kept };
  });

/** Removes what is still as Assay made it, and then the folder if nothing else is in it. */
export const cleanPlayground = (request: ChangeRequest): Effect.Effect<PlaygroundChange, AssayError> =>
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
