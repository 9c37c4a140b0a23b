import * as fs from 'node:fs';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve as resolvePath } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer, GitService, Head, Stash } from '../../services/git.ts';
import { onDisk, unlessAbsent } from '../filesystem/disk.ts';
import type { Cli } from './cli.ts';
import { FULL_ID, isTreePath, recordsOf } from './formats.ts';
import { gitDirOf, textOf } from './locks.ts';
import type { Repository } from './repository.ts';

const PLAIN_NAME = /^[\w-]+(\/[\w-]+)*$/;

const verify = (git: Cli, name: string): Answer<string | null> =>
  Effect.map(git.text(['rev-parse', '-q', '--verify', '--end-of-options', name], { accept: [1] }), (id) => id || null);

export const resolve = (git: Cli, ref: string): Answer<string | null> => verify(git, `${ref}^{commit}`);

export const isEnabled = (git: Cli, setting: string): Answer<boolean> =>
  Effect.map(git.text(['config', '--type=bool', '--get', setting], { accept: [1] }), (value) => value === 'true');

export const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

export const refOperations = (
  git: Cli,
  commonDir: string,
): Pick<GitService, 'resolve' | 'refs' | 'setRef' | 'moveRef' | 'isValidBranch'> => ({
  resolve: (ref) =>
    Effect.suspend(() => {
      const commit = looseRef(commonDir, ref) ?? packedRef(commonDir, ref);
      return commit === undefined ? resolve(git, ref) : Effect.succeed(commit);
    }),

  refs: (prefix) =>
    git
      .text(['for-each-ref', '--format=%(refname)', '--', prefix.slice(0, prefix.lastIndexOf('/') + 1) || 'refs/'])
      .pipe(
        Effect.map((text) => linesOf(text).filter((ref) => ref.startsWith(prefix))),
        Effect.map((refs) => refs.sort()),
      ),

  setRef: (ref, id) => Effect.asVoid(git.mutate(['update-ref', ...(id ? ['--', ref, id] : ['-d', '--', ref])])),

  moveRef: (ref, from, to) =>
    git.mutate(['update-ref', '-m', 'assay', '--', ref, to, from ?? '']).pipe(
      Effect.as(true),
      Effect.catchAll((error) =>
        Effect.flatMap(verify(git, ref), (now) => (now === from ? Effect.fail(error) : Effect.succeed(false))),
      ),
    ),

  isValidBranch: (name) =>
    /^(-|HEAD$|@$)/.test(name) || name.includes('\0')
      ? Effect.succeed(false)
      : PLAIN_NAME.test(name)
        ? Effect.succeed(true)
        : Effect.map(
            git.run(['check-ref-format', `refs/heads/${name}`], { accept: [1] }),
            ({ status }) => status === 0,
          ),
});

// A run asks hundreds of times where a branch is, and starting git costs a hundred times more than reading the answer.

/** Other pins may name a tree. */
const HOLDS_COMMITS = /^refs\/(heads\/|assay\/.+\/candidate$)/;

/** Git leaves this HEAD for older versions to trip over, where refs are not kept in files. */
export const keepsRefsInFiles = (gitDir: string): boolean => /^(?!.*\/\.invalid$)./.test(textOf(join(gitDir, 'HEAD')));

/** The commit of a branch or a pin, if it has a file of its own. `null` leaves the question to git. */
export function looseRef(commonDir: string, ref: string): string | null {
  const text = HOLDS_COMMITS.test(ref) && isTreePath(ref) ? textOf(`${commonDir}/${ref}`) : '';
  return FULL_ID.test(text) ? text : null;
}

let lastPacked: { readonly stamp: string; readonly ids: ReadonlyMap<string, string> } | undefined;

/** Git replaces this file whole, so it is parsed again only when its stamp changes. Nothing, if it cannot be read. */
function packedRefs(commonDir: string): ReadonlyMap<string, string> | undefined {
  const path = `${commonDir}/packed-refs`;
  const stats = statSync(path, { throwIfNoEntry: false });
  const stamp = `${path} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  if (lastPacked?.stamp !== stamp) {
    const text = textOf(path);
    if (stats && !text) return undefined;
    const lines = text.matchAll(/^([0-9a-f]+) (refs\/(?:heads|assay)\/.+)$/gm);
    lastPacked = { stamp, ids: new Map(Array.from(lines, ([, id = '', ref = '']) => [ref, id])) };
  }
  return lastPacked.ids;
}

/**
 * The commit of a ref that has no file of its own, or `null` if it is surely absent. `undefined` leaves the question to
 * git. Git packs a ref before it removes the file, so looking in this order cannot miss one that is being packed.
 */
export function packedRef(commonDir: string, ref: string): string | null | undefined {
  const isPlain = /^refs\/(heads|assay)(\/\w[\w.-]*)+$/.test(ref) && !ref.includes('..');
  if (!isPlain || existsSync(`${commonDir}/${ref}`)) return undefined;
  const packed = packedRefs(commonDir);
  const id = packed?.get(ref);
  if (id) return HOLDS_COMMITS.test(ref) ? id : undefined;
  return packed && keepsRefsInFiles(commonDir) ? null : undefined;
}

/** The branch of an ordinary repository's only checkout. `null` leaves the question to git. */
export function soleCheckoutBranch(commonDir: string, checkout: string): string | null {
  if (commonDir !== join(checkout, '.git') || existsSync(join(commonDir, 'worktrees'))) return null;
  const [, ref = '', branch = null] = /^ref: (refs\/heads\/(.+))$/.exec(textOf(join(commonDir, 'HEAD'))) ?? [];
  return branch && (looseRef(commonDir, ref) ?? packedRef(commonDir, ref)) ? branch : null;
}

export function looseHead(checkout: string): { readonly ref: string; readonly commit: string } | null {
  const gitDir = gitDirOf(checkout);
  const ref = textOf(join(gitDir, 'HEAD')).replace(/^ref: /, '');
  const commit = looseRef(resolvePath(gitDir, textOf(join(gitDir, 'commondir'))), ref);
  return commit ? { ref, commit } : null;
}

/** Changes whenever the list of worktrees does. `null` where refs are not kept in files. */
export function worktreesStamp(commonDir: string): string | null {
  if (!keepsRefsInFiles(commonDir)) return null;
  const linked = unlessAbsent(() => readdirSync(join(commonDir, 'worktrees'))) ?? [];
  const files = linked.flatMap((name) => ['HEAD', 'gitdir', 'locked'].map((file) => join('worktrees', name, file)));
  return ['HEAD', 'config', ...files].map((file) => textOf(join(commonDir, file))).join('\0');
}

/** What git leaves in its folder during each operation. A rebase may stop in a merge, so it comes first. */
const OPERATION_MARKS = [
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['rebase-merge', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['sequencer/todo', 'cherry-pick'],
  ['BISECT_LOG', 'bisect'],
] as const;

export const branchOf = (ref: string | undefined): string | null => ref?.replace(/^refs\/heads\//, '') || null;

/** The marks that are refs, and so have no file of their own under reftable. */
const MARK_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

interface Found {
  readonly ref: string;
  readonly commit: string | null;
  readonly marks?: ReadonlyArray<string>;
}

const askGit = (git: Cli, markRefs: ReadonlyArray<string>): Answer<Found> =>
  Effect.gen(function* () {
    const input = ['HEAD', ...markRefs].map((name) => `${name}^{commit}\n`).join('');
    const [ref, lines] = yield* Effect.all(
      [
        git.text(['symbolic-ref', '-q', 'HEAD'], { accept: [1] }),
        git.text(['cat-file', '--batch-check=%(objectname)'], { input }),
      ],
      { concurrency: 'unbounded' },
    );
    const [commit = null, ...ids] = lines.split('\n').map((line) => (FULL_ID.test(line) ? line : null));
    return { ref, commit, marks: markRefs.filter((_, at) => ids[at]) };
  });

export const readHead = (git: Cli, checkout: string): Answer<Head> =>
  Effect.gen(function* () {
    const gitDir = gitDirOf(checkout);
    const found: Found = looseHead(checkout) ?? (yield* askGit(git, keepsRefsInFiles(gitDir) ? [] : MARK_REFS));
    const isSet = (mark: string): boolean => found.marks?.includes(mark) || existsSync(join(gitDir, mark));
    const operation = OPERATION_MARKS.find(([mark]) => isSet(mark))?.[1] ?? null;
    return { branch: branchOf(found.ref), commit: found.commit, operation };
  });

const STASH = 'refs/stash';
/** Some file systems keep times to the second. */
const SLACK_MS = 1000;

const stashesIn = (log: Buffer): Stash[] =>
  recordsOf(log).map((record) => {
    const [ids = '', message = ''] = record.split('\n');
    const [commit = '', ...parents] = ids.split(' ');
    return { commit, parents, message };
  });

/** A popped entry leaves nothing but its commit, which is a loose object while it is new. */
function objectsSince(commonDir: string, sinceMs: number): string[] {
  const isNew = (...path: string[]): boolean =>
    (unlessAbsent(() => fs.statSync(join(commonDir, ...path)).mtimeMs) ?? 0) >= sinceMs - SLACK_MS;
  // Any change of the stash takes a lock in one of these.
  if (!isNew('refs') && !isNew('reftable')) return [];
  const namesIn = (folder: string): string[] =>
    unlessAbsent(() => fs.readdirSync(join(commonDir, 'objects', folder))) ?? [];
  return namesIn('')
    .filter((folder) => folder.length === 2 && isNew('objects', folder))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (isNew('objects', folder, name) ? folder + name : [])));
}

export const stashOperations = (
  { git, commonDir }: Repository,
  resolve: GitService['resolve'],
): Pick<GitService, 'stashes' | 'stashedSince' | 'storeStash'> => ({
  stashes: Effect.gen(function* () {
    // Asked before every pass, so git is started only if the ref can have a log.
    const mayExist = ['logs/refs/stash', 'reftable'].some((path) => fs.existsSync(join(commonDir, path)));
    if (!mayExist || !(yield* resolve(STASH))) return [];
    const { stdout } = yield* git.run(['log', '-g', '-z', '--no-show-signature', '--format=%H %P%n%gs', STASH, '--']);
    return stashesIn(stdout);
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
      const log = ['log', '--no-walk', '--merges', '-z', '--no-show-signature', '--format=%H %P%n%s', '--stdin'];
      const { stdout } = yield* git.run(log, { input: commits.join('\n') });
      return stashesIn(stdout).filter(({ message }) => /^(WIP on|On) /.test(message));
    }),

  storeStash: ({ commit, message }) =>
    Effect.asVoid(git.mutate(['update-ref', '--create-reflog', '-m', message || 'Put back', '--', STASH, commit])),
});
