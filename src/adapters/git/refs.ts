import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer, GitService, Head, Stash } from '../../services/git.ts';
import { onDisk } from '../filesystem/disk.ts';
import { linesOf } from '../process/output.ts';
import type { GitCli } from './cli.ts';
import { FULL_ID, fitAsArguments, logEntryOf } from './formats.ts';
import { gitDirOf, holdsCommits, looseHead, looseRef, objectsSince, operationIn } from './git-dir.ts';
import type { Repository } from './repository.ts';

const PLAIN_NAME = /^[\w-]+(\/[\w-]+)*$/;
const STASH = 'refs/stash';

/** The marks of an operation that are refs, and so have no file of their own under reftable. */
const MARK_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** The commit that each name stands for, through one process. */
export function commitsNamed(git: GitCli, names: ReadonlyArray<string>): Answer<Array<string | null>> {
  if (!names.length) return Effect.succeed([]);
  // An empty line finds nothing, and keeps the answers in step.
  const input = names.map((name) => (/[\0\n]/.test(name) ? '\n' : `${name}^{commit}\n`)).join('');
  return Effect.map(git.text(['cat-file', '--batch-check=%(objectname)', '--buffer'], { input }), (lines) =>
    lines.split('\n').map((line) => (FULL_ID.test(line) ? line : null)),
  );
}

/**
 * Asks for the refs of exactly these names. Read as a revision, an absent branch could stand for a tag of that name or,
 * if it ends in `-g` and a short ID, for that commit.
 */
export function commitsAt(git: GitCli, refs: ReadonlyArray<string>): Answer<ReadonlyMap<string, string>> {
  if (!refs.length) return Effect.succeed(new Map());
  const patterns = fitAsArguments(refs) ? refs : ['refs/heads/', 'refs/assay/'];
  return Effect.map(
    git.text(['for-each-ref', '--format=%(refname) %(objectname)', '--', ...patterns]),
    (text) => new Map(linesOf(text).map((line) => line.split(' ') as [string, string])),
  );
}

const only = (commits: Answer<ReadonlyArray<string | null>>): Answer<string | null> =>
  Effect.map(commits, ([commit = null]) => commit);

export const resolve = (git: GitCli, name: string): Answer<string | null> => only(commitsNamed(git, [name]));

export function refOperations({
  git,
  commonDir,
}: Repository): Pick<
  GitService,
  'resolve' | 'resolveAll' | 'fullName' | 'refs' | 'setRef' | 'moveRef' | 'isValidBranch'
> {
  const resolveAll = (refs: ReadonlyArray<string>): Answer<Array<string | null>> =>
    Effect.gen(function* () {
      const loose = refs.map((ref) => looseRef(commonDir, ref));
      const others = refs.filter((ref) => !holdsCommits(ref));
      const unknown = refs.filter((ref, at) => !loose[at] && holdsCommits(ref));
      const [packed, named] = [yield* commitsAt(git, unknown), yield* commitsNamed(git, others)];
      return refs.map((ref, at) => loose[at] ?? (holdsCommits(ref) ? packed.get(ref) : named.shift()) ?? null);
    });
  return {
    resolveAll,
    resolve: (ref) => only(resolveAll([ref])),

    fullName: (name) => {
      if (/^-|\0/.test(name)) return Effect.succeed(null);
      const asked = git.text(['rev-parse', '-q', '--verify', '--symbolic-full-name', name], { accept: [1, 128] });
      return Effect.map(asked, (ref) => (ref.startsWith('refs/') ? ref : null));
    },

    refs: (prefix) => {
      const folder = prefix.slice(0, prefix.lastIndexOf('/') + 1) || 'refs/';
      const listed = Effect.map(git.text(['for-each-ref', '--format=%(refname)', '--', folder]), linesOf);
      return Effect.map(listed, (refs) => refs.filter((ref) => ref.startsWith(prefix)).sort());
    },

    setRef: (ref, id) => Effect.asVoid(git.mutate(['update-ref', ...(id ? ['--', ref, id] : ['-d', '--', ref])])),

    moveRef: (ref, from, to) =>
      git.mutate(['update-ref', '-m', 'assay', '--', ref, to, from ?? '']).pipe(
        Effect.as(true),
        Effect.catchAll((error) =>
          Effect.flatMap(git.text(['rev-parse', '-q', '--verify', '--end-of-options', ref], { accept: [1] }), (now) =>
            now === (from ?? '') ? Effect.fail(error) : Effect.succeed(false),
          ),
        ),
      ),

    isValidBranch: (name) => {
      if (/^(-|HEAD$|@$)/.test(name) || name.includes('\0')) return Effect.succeed(false);
      return PLAIN_NAME.test(name) ? Effect.succeed(true) : git.succeeds(['check-ref-format', `refs/heads/${name}`]);
    },
  };
}

export const branchOf = (ref: string | undefined): string | null => ref?.replace(/^refs\/heads\//, '') || null;

export const readHead = (git: GitCli, checkout: string): Answer<Head> =>
  Effect.gen(function* () {
    const [gitDir, loose] = [gitDirOf(checkout), looseHead(checkout)];
    if (loose) return { branch: branchOf(loose.ref), commit: loose.commit, operation: operationIn(gitDir, []) };
    const marks = existsSync(join(gitDir, 'reftable')) ? MARK_REFS : [];
    const [ref, [commit = null, ...ids]] = yield* Effect.all(
      [git.text(['symbolic-ref', '-q', 'HEAD'], { accept: [1] }), commitsNamed(git, ['HEAD', ...marks])],
      { concurrency: 'unbounded' },
    );
    const markRefs = marks.filter((_, at) => ids[at]);
    return { branch: branchOf(ref), commit, operation: operationIn(gitDir, markRefs) };
  });

const listStashes = (git: GitCli, args: ReadonlyArray<string>, input?: string): Answer<Stash[]> =>
  Effect.map(git.records(['log', '-z', '--no-show-signature', ...args], { input }), (records) =>
    records.map(logEntryOf).map(({ id, ...rest }) => ({ commit: id, ...rest })),
  );

export const stashOperations = ({
  git,
  commonDir,
}: Repository): Pick<GitService, 'stashes' | 'stashedSince' | 'storeStash'> => ({
  stashes: Effect.gen(function* () {
    // Asked before every pass, so git is started only if the ref can have a log.
    const mayExist = ['logs/refs/stash', 'reftable'].some((path) => existsSync(join(commonDir, path)));
    if (!mayExist || !(yield* resolve(git, STASH))) return [];
    return yield* listStashes(git, ['-g', '--format=%H %P%n%gs', STASH, '--']);
  }),

  stashedSince: (sinceMs) =>
    Effect.gen(function* () {
      const ids = yield* onDisk('list', commonDir, () => objectsSince(commonDir, sinceMs));
      if (!ids.length) return [];
      const typed = yield* git.text(['cat-file', '--batch-check=%(objectname) %(objecttype)'], {
        input: ids.join('\n'),
      });
      const commits = linesOf(typed).flatMap((line) => (line.endsWith(' commit') ? line.split(' ', 1) : []));
      if (!commits.length) return [];
      const merges = yield* listStashes(
        git,
        ['--no-walk', '--merges', '--format=%H %P%n%s', '--stdin'],
        commits.join('\n'),
      );
      return merges.filter(({ message }) => /^(WIP on|On) /.test(message));
    }),

  storeStash: ({ commit, message }) =>
    Effect.asVoid(git.mutate(['update-ref', '--create-reflog', '-m', message || 'Put back', '--', STASH, commit])),
});
