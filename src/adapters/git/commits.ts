import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Change, pathsOf, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { Answer, GitService } from '../../services/git.ts';
import { onDisk } from '../filesystem/disk.ts';
import { encodeName } from '../filesystem/names.ts';
import { linesOf } from '../process/output.ts';
import { type GitCli, isEnabled } from './cli.ts';
import { filterNames, isRegular } from './encryption.ts';
import { gitFailure, signingFailure } from './failures.ts';
import { entryOf, FULL_ID, logEntryOf, recordsOf } from './formats.ts';
import { gitDirOf } from './git-dir.ts';
import { commitsNamed } from './refs.ts';
import { answerCache, type Repository, withScratch, writeFiles } from './repository.ts';
import { isTrusted } from './submodule-git.ts';
import type { TreeOperations } from './trees.ts';

/** The versions of a path in conflict: the ancestor's, ours and theirs. */
type Stages = Array<TreeEntry | undefined>;

/** `merge-file` exits with the number of conflicts, up to this, and with 255 for a binary file. */
const MOST_CONFLICTS = 127;
const ANY_COUNT = Array.from({ length: MOST_CONFLICTS }, (_, at) => at + 1);
const BINARY = 255;

const mergeCommits = (
  git: GitCli,
  ours: string,
  theirs: string,
): Answer<{ tree: string; stages: Map<string, Stages> }> =>
  Effect.gen(function* () {
    // Status 1 stands both for conflicts and for a commit that is unknown.
    const args = ['merge-tree', '--write-tree', '-z', '--no-messages', '--', ours, theirs];
    const { stdout, stderr } = yield* git.run(args, { accept: [1] });
    const [tree, ...records] = recordsOf(stdout);
    if (!tree) return yield* gitFailure('merge-tree', stderr);
    const stages = new Map<string, Stages>();
    for (const record of records) {
      const [, mode = '', id = '', stage = '', path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
      stages.set(path, (stages.get(path) ?? Array(3).fill(undefined)).with(Number(stage) - 1, entryOf(path, mode, id)));
    }
    return { tree, stages };
  });

/** The merge driver that comes with such a filter leaves a conflict as plain text, and writes in the checkout. */
const withoutDrivers = (git: GitCli): Answer<GitCli> =>
  Effect.map(filterNames(git), (names) => {
    const drivers = names.filter((name) => name.includes('crypt')).map((name) => [`merge.${name}.driver`, 'false']);
    return git.with({ settings: { ...Object.fromEntries(drivers), 'merge.renormalize': 'false' } });
  });

/** `null` if they are not text. */
const mergeTexts = (
  repository: Repository,
  [ancestor, ours, theirs]: ReadonlyArray<Buffer>,
): Answer<{ readonly content: Buffer; readonly isClean: boolean } | null> =>
  withScratch(repository, (folder) =>
    Effect.gen(function* () {
      const sides = Object.entries({ ours, ancestor, theirs }).map(([path, text]) => ({ path, content: text ?? '' }));
      yield* writeFiles(folder, sides);
      const args = ['merge-file', '--stdout', ...pathsOf(sides)];
      const { status, stdout } = yield* repository.at(folder).run(args, { accept: [...ANY_COUNT, BINARY] });
      return status === BINARY ? null : { content: stdout, isClean: status === 0 };
    }),
  );

/** To merge two commits of a submodule git opens it, and would fetch a missing one as the settings there say. */
const withoutStrangeFetches = (
  repository: Repository,
  git: GitCli,
  differences: ReadonlyArray<Change>,
): Answer<GitCli> =>
  onDisk('read', repository.project.checkout, (checkout) => {
    const gitDirs = differences.flatMap(({ path, before, after }) =>
      before?.mode === '160000' && after?.mode === '160000' ? gitDirOf(join(checkout, path)) : [],
    );
    const isStrange = gitDirs.some((gitDir) => existsSync(gitDir) && !isTrusted(repository, gitDir));
    return isStrange ? git.with({ env: { GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' } }) : git;
  });

/** To git, two changes to an encrypted file always conflict. Its plain text is merged, and encrypted with any markers. */
const mergeIn =
  (repository: Repository, trees: TreeOperations): GitService['merge'] =>
  (ours, theirs) =>
    Effect.gen(function* () {
      const { encryption } = trees;
      const mayEncrypt = yield* encryption.isPossible(ours);
      const plain = mayEncrypt ? yield* withoutDrivers(repository.git) : repository.git;
      const git = yield* withoutStrangeFetches(repository, plain, yield* trees.changes(ours, theirs));
      const { tree, stages } = yield* mergeCommits(git, ours, theirs);
      trees.remember(tree, tree);
      const conflicts = new Set(stages.keys());
      const encrypted = mayEncrypt && conflicts.size ? yield* Effect.forEach([ours, theirs], encryption.entriesOf) : [];
      const encryptedIds = new Set(encrypted.flat().map(({ id }) => id));
      const edits: TreeEdit[] = [];
      for (const [path, versions] of stages) {
        const sides = versions.slice(1);
        if (!sides.every((side) => side && isRegular(side)) || !sides.some((side) => encryptedIds.has(side?.id ?? '')))
          continue;
        const texts = yield* Effect.forEach(versions, (entry) =>
          entry ? encryption.decrypt(tree, [entry]) : Effect.succeed([Buffer.alloc(0)]),
        );
        const readable = texts.flat().filter((text) => text !== null);
        const merged = readable.length === versions.length ? yield* mergeTexts(repository, readable) : null;
        if (!merged) continue;
        const mode = (sides.find((side) => side?.mode !== versions[0]?.mode) ?? sides[0])?.mode;
        edits.push({ path, content: merged.content, executable: mode === '100755' });
        if (merged.isClean) conflicts.delete(path);
      }
      return { tree: yield* trees.edit(tree, edits), conflicts: [...conflicts].sort() };
    });

const KEPT_ANCESTRIES = 32;
const LOG = ['log', '-z', '--reverse', '--topo-order', '--no-show-signature', '--format=%H %P%n%B'];
const RECENT = ['log', '-z', '--no-merges', '--no-show-signature', '--encoding=UTF-8', '--format=%H %P%n%an%n%B'];

const askIdentity = (git: GitCli): Answer<boolean> =>
  Effect.every(['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'], (name) =>
    Effect.map(git.run(['var', name], { accept: [128] }), ({ status }) => status === 0),
  );

const askAncestry = (git: GitCli, ancestor: string, descendant: string): Answer<boolean> =>
  Effect.catchAll(git.succeeds(['merge-base', '--is-ancestor', '--', ancestor, descendant]), (error) =>
    Effect.flatMap(commitsNamed(git, [ancestor, descendant]), (ids) =>
      ids.includes(null) ? Effect.succeed(false) : Effect.fail(error),
    ),
  );

/** An argument can hold only UTF-8, and a line of input anything but a line end. */
const askHistory = (git: GitCli, commit: string, path: string): Answer<string> =>
  path.isWellFormed()
    ? git.text(['rev-list', '--first-parent', '--end-of-options', commit, '--', path || '.'])
    : git.text(['rev-list', '--first-parent', '--stdin'], { input: encodeName(`${commit}\n--\n${path}\n`) });

export function commitOperations(
  repository: Repository,
  trees: TreeOperations,
): Pick<
  GitService,
  | 'hasIdentity'
  | 'signOff'
  | 'recentCommits'
  | 'commit'
  | 'messageOf'
  | 'isAncestor'
  | 'mergeBase'
  | 'forkPoint'
  | 'history'
  | 'commitsSince'
  | 'merge'
> {
  const { git } = repository;
  // Only a yes is kept: a name may yet be set, and a commit fetched.
  const identities = answerCache<boolean>(1, Boolean);
  const ancestries = answerCache<boolean>(KEPT_ANCESTRIES, Boolean);
  return {
    hasIdentity: identities('user', askIdentity(git)),

    signOff: Effect.if(isEnabled(git, 'format.signOff'), {
      onTrue: () => Effect.map(git.text(['var', 'GIT_COMMITTER_IDENT']), (ident) => ident.replace(/>.*/s, '>')),
      onFalse: () => Effect.succeed(null),
    }),

    commit: ({ tree, parents, message, maySign }) =>
      Effect.gen(function* () {
        const treeId = yield* trees.treeOf(tree);
        yield* trees.encryption.requireEncrypted(treeId, parents);
        const signs = maySign === true && (yield* isEnabled(git, 'commit.gpgSign'));
        const write = (isSigned: boolean): Answer<string> =>
          git
            .with({ settings: { 'i18n.commitEncoding': 'UTF-8' } })
            .text(['commit-tree', isSigned ? '-S' : '--no-gpg-sign', ...parents.flatMap((id) => ['-p', id]), treeId], {
              input: `${message.replaceAll('\0', '').trimEnd()}\n`,
              attached: isSigned,
            });
        // Each signing program fails in its own words. The signature is to blame if the commit can be made without it.
        const id = yield* signs
          ? Effect.catchAll(write(true), (error) => Effect.zipRight(write(false), Effect.fail(signingFailure(error))))
          : write(false);
        trees.remember(id, treeId);
        return id;
      }),

    messageOf: (commit) =>
      Effect.map(git.text(['log', '-1', '--no-show-signature', '--format=%B', commit, '--']), (text) => text.trimEnd()),

    isAncestor: (ancestor, descendant) => {
      const ask = askAncestry(git, ancestor, descendant);
      return FULL_ID.test(ancestor) && FULL_ID.test(descendant) ? ancestries([ancestor, descendant], ask) : ask;
    },

    mergeBase: (one, other) =>
      Effect.map(git.text(['merge-base', '--', one, other], { accept: [1] }), (id) => id || null),

    forkPoint: (ref, commit) =>
      Effect.map(git.text(['merge-base', '--fork-point', ref, commit], { accept: [1] }), (id) => id || null),

    history: (commit, path) => Effect.map(askHistory(git, commit, path), linesOf),

    commitsSince: (base, tip) =>
      Effect.map(git.records([...LOG, tip, `^${base}`, '--']), (records) =>
        records.map(logEntryOf).map((commit) => ({ ...commit, message: commit.message.trimEnd() })),
      ),

    recentCommits: (tip, most) =>
      Effect.map(git.records([...RECENT, `--max-count=${most}`, tip, '--']), (records) =>
        records.map(logEntryOf).map(({ parents, message }) => {
          const [author = '', ...lines] = message.trimEnd().split('\n');
          return { author, parents, message: lines.join('\n') };
        }),
      ),

    merge: mergeIn(repository, trees),
  };
}
