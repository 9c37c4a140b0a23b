import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import { PROJECT_MARKS, projectKey } from '../../core/places.ts';
import { foldersOf, isWithin } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { onDisk, realPathOf, removeAll, unlessAbsent } from '../filesystem/disk.ts';
import { osPath } from '../filesystem/names.ts';
import type { Environment } from '../process/environment.ts';
import { askVersion, type GitCli, gitCli } from './cli.ts';
import { gitFailure, OLDEST_GIT } from './failures.ts';
import { FULL_ID } from './formats.ts';

export interface LocateRequest {
  readonly cwd: string;
  /** `--project-root`, made absolute. */
  readonly root: string | null;
  /** `ASSAY_HOME`. */
  readonly home: string;
  readonly env: Environment;
}

/** A numeric `localeCompare` would do, but takes milliseconds to get ready. */
const sortable = (version: string): string => version.replace(/\d+/g, (number) => number.padStart(6, '0'));

export function requireVersion(banner: string): Answer<void> {
  const [version] = /\d+\.\d+(\.\d+)?/.exec(banner) ?? [];
  if (!version || sortable(version) >= sortable(OLDEST_GIT)) return Effect.void;
  return failure('git_failed', `git ${version} is too old.`, `Install git ${OLDEST_GIT} or newer.`);
}

function explain(folder: string, stderr: string): AssayError {
  if (/dubious ownership|unsafe repository/.test(stderr)) {
    const [command = 'git config --global --add safe.directory FOLDER'] = /git config .*/.exec(stderr) ?? [];
    const message = `git does not trust the repository at ${folder}, because another user owns it.`;
    return failure('git_failed', message, `If you trust it, run \`${command}\`.`);
  }
  if (/must be run in a work tree|cannot use bare repository/.test(stderr)) {
    const message = `${folder} is in a bare repository or a .git folder, which has no files to work on.`;
    return failure('invalid_input', message, 'Run Assay in a checkout, or name one with --project-root.');
  }
  if (/not a git repository \(or any/.test(stderr)) {
    const hint = 'Run `git init` and make a first commit, or name a repository with --project-root.';
    return failure('invalid_input', `${folder} is not in a git repository.`, hint);
  }
  return gitFailure('rev-parse', stderr);
}

/** Asked along with the folders, which spares `status` a process. HEAD is asked twice, in case it moves meanwhile. */
const HEAD_AND_TREE = ['--revs-only', 'HEAD', 'HEAD^{tree}', 'HEAD'];

/** What HEAD was in the project that was located last, for the layer that is built next. */
let lastHead: { readonly commonDir: string; readonly commit: string; readonly tree: string } | null = null;

const findCheckout = (env: Environment, folder: string): Answer<{ checkout: string; commonDir: string }> =>
  Effect.gen(function* () {
    const git = gitCli(env, folder);
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', ...HEAD_AND_TREE];
    const [banner, found] = yield* Effect.zip(askVersion(git, env), git.run(args, { accept: [128] }), {
      concurrent: true,
    });
    yield* requireVersion(banner);
    const [checkout, commonDir, ...ids] = found.stdout.toString().split('\n').slice(0, -1);
    // Git gives the folders before it fails on a damaged HEAD, which is for a later call to report.
    if (!checkout || !commonDir) return yield* explain(folder, found.stderr);
    const [commit, tree, again] = ids;
    lastHead = commit && tree && commit === again ? { commonDir, commit, tree } : null;
    if (ids.every((id) => FULL_ID.test(id))) return { checkout, commonDir };
    return yield* failure('invalid_input', "The repository's path has a line break in it.", 'Rename that folder.');
  });

export const locateProject = ({ cwd, root, home, env }: LocateRequest): Answer<ProjectLocation> =>
  Effect.gen(function* () {
    const given = root ?? cwd;
    const folder = yield* onDisk('read', given, () => realPathOf(given));
    if (!(yield* onDisk('read', given, () => unlessAbsent(() => fs.statSync(folder).isDirectory())))) {
      const hint = 'Run Assay in a git checkout, or name one with --project-root.';
      return yield* failure('not_found', `There is no folder ${given}.`, hint);
    }
    const { checkout, commonDir } = yield* findCheckout(env, folder);

    const realHome = yield* onDisk('read', home, () => realPathOf(resolve(cwd, home)));
    if (isWithin(realHome, checkout)) {
      const message = `ASSAY_HOME (${home}) is inside the checkout, where a clean room would see the project's files.`;
      return yield* failure('invalid_input', message, `Set ASSAY_HOME to a folder outside ${checkout}.`);
    }
    // Rooms and prompts are private even in a home that the user made, and left open.
    const projects = join(realHome, 'projects');
    yield* onDisk('create', realHome, () => fs.mkdirSync(projects, { recursive: true, mode: 0o700 }));

    const start = isWithin(folder, checkout) ? relative(checkout, folder) : '';
    const isProject = (path: string): boolean =>
      PROJECT_MARKS.some((mark) => fs.existsSync(join(checkout, path, mark)));
    return {
      checkout,
      directory: root === null ? ([start, ...foldersOf(start).toReversed()].find(isProject) ?? '') : start,
      store: join(commonDir, 'assay'),
      workspace: join(projects, projectKey(commonDir, shortHash(commonDir))),
    };
  });

export interface Repository {
  readonly project: ProjectLocation;
  readonly commonDir: string;
  /** A commit whose tree is known without asking. */
  readonly known: { readonly commit: string; readonly tree: string } | null;
  /** Git in the project's checkout. */
  readonly git: GitCli;
  /** Git in the checkout whose top is this folder. */
  readonly at: (checkout: string) => GitCli;
  /** Git with a repository and a folder of files that need not belong together. */
  readonly over: (gitDir: string, folder: string) => GitCli;
  /** The folder in which Assay keeps what it knows of a checkout. It can be deleted at any time. */
  readonly cacheOf: (checkout: string) => string;
}

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

export function openRepository(env: Environment, project: ProjectLocation): Repository {
  // Without the ceiling, a checkout that has lost its .git would pass for a part of some repository above it.
  const at = (checkout: string): GitCli =>
    gitCli(env, checkout, project).with({ env: { GIT_CEILING_DIRECTORIES: dirname(checkout) } });
  return {
    project,
    commonDir: dirname(project.store),
    known: lastHead?.commonDir === dirname(project.store) ? lastHead : null,
    git: at(project.checkout),
    at,
    over: (gitDir, folder) => gitCli(env, folder, project).with({ env: { GIT_DIR: gitDir, GIT_WORK_TREE: folder } }),
    cacheOf: (checkout) => join(project.store, 'checkouts', shortHash(checkout)),
  };
}

/** A folder that is closed to other users, and is gone afterwards. */
export const withScratch = <A>({ project }: Repository, use: (folder: string) => Answer<A>): Answer<A> =>
  Effect.acquireUseRelease(
    onDisk('create', project.workspace, () => {
      fs.mkdirSync(project.workspace, { recursive: true });
      return fs.mkdtempSync(join(project.workspace, 'scratch-'));
    }),
    use,
    (folder) => Effect.ignore(removeAll(folder)),
  );

export interface FileContent {
  readonly path: string;
  readonly content: string | Uint8Array;
}

/** Lays files out in a scratch folder, for a git command that reads only from a disk. */
export const writeFiles = (folder: string, contents: ReadonlyArray<FileContent>): Answer<void> =>
  onDisk('write', folder, () => {
    for (const { path, content } of contents) {
      fs.mkdirSync(osPath(dirname(join(folder, path))), { recursive: true });
      fs.writeFileSync(osPath(join(folder, path)), content);
    }
  });

type AnswerCache<A> = (question: unknown, ask: Answer<A>) => Answer<A>;

export function keep<A>(cache: Map<string, A>, limit: number, key: string, value: A): void {
  cache.set(key, value);
  for (const oldest of cache.keys()) {
    if (cache.size <= limit) break;
    cache.delete(oldest);
  }
}

/** Remembers the latest answers to questions that name all they depend on, since each asking starts a process. */
export function answerCache<A>(limit: number, isGood: (answer: A) => boolean = () => true): AnswerCache<A> {
  const answers = new Map<string, A>();
  return (question, ask) =>
    Effect.suspend(() => {
      const key = JSON.stringify(question);
      const known = answers.get(key);
      if (known !== undefined && isGood(known)) return Effect.succeed(known);
      return Effect.tap(ask, (answer) => keep(answers, limit, key, answer));
    });
}
