import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { onDisk, realPathOf, unlessAbsent } from '../../../adapters/filesystem/disk.ts';
import type { Answer } from '../../../adapters/git/cli.ts';
import { failure } from '../../../core/errors.ts';
import { isWithin } from '../../../core/tree.ts';
import type { AssayOptions } from '../../../library/live.ts';

export const MARKER = '.assay-playground.json';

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
