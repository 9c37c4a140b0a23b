import * as Effect from 'effect/Effect';
import type { GitService } from '../../services/git.ts';
import { encodeName } from '../filesystem/names.ts';
import type { Answer, Cli } from './cli.ts';
import { signingFailure } from './failures.ts';
import { memory } from './memory.ts';
import { merge } from './merge.ts';
import { FULL_ID } from './records.ts';
import { isEnabled, linesOf, resolve } from './refs.ts';
import type { Repository } from './repository.ts';
import type { Trees } from './trees.ts';

const KEPT_ANCESTRIES = 32;

const askIdentity = (git: Cli): Answer<boolean> =>
  Effect.every(['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'], (name) =>
    Effect.map(git.run(['var', name], { accept: [128] }), ({ status }) => status === 0),
  );

const askAncestry = (git: Cli, ancestor: string, descendant: string): Answer<boolean> =>
  git.run(['merge-base', '--is-ancestor', '--', ancestor, descendant], { accept: [1] }).pipe(
    Effect.map(({ status }) => status === 0),
    Effect.catchAll((error) =>
      Effect.flatMap(Effect.all([resolve(git, ancestor), resolve(git, descendant)]), (ids) =>
        ids.includes(null) ? Effect.succeed(false) : Effect.fail(error),
      ),
    ),
  );

/** An argument can hold only UTF-8, and a line of input anything but a line end. */
const askHistory = (git: Cli, commit: string, path: string): Answer<string> =>
  path.isWellFormed()
    ? git.text(['rev-list', '--first-parent', '--end-of-options', commit, '--', path || '.'])
    : git.text(['rev-list', '--first-parent', '--stdin'], { input: encodeName(`${commit}\n--\n${path}\n`) });

export function commitOperations(
  repository: Repository,
  trees: Trees,
): Pick<GitService, 'hasIdentity' | 'commit' | 'isAncestor' | 'forkPoint' | 'history' | 'merge'> {
  const { git } = repository;
  // Only a yes is kept: a name may yet be set, and a commit fetched.
  const identities = memory<boolean>(1, Boolean);
  const ancestries = memory<boolean>(KEPT_ANCESTRIES, Boolean);
  return {
    hasIdentity: identities('user', askIdentity(git)),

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

    isAncestor: (ancestor, descendant) => {
      const ask = askAncestry(git, ancestor, descendant);
      return FULL_ID.test(ancestor) && FULL_ID.test(descendant) ? ancestries([ancestor, descendant], ask) : ask;
    },

    forkPoint: (ref, commit) =>
      Effect.map(git.text(['merge-base', '--fork-point', ref, commit], { accept: [1] }), (id) => id || null),

    history: (commit, path) => Effect.map(askHistory(git, commit, path), linesOf),

    merge: (ours, theirs) => merge(repository, trees, ours, theirs),
  };
}
