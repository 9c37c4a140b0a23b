import * as Effect from 'effect/Effect';
import type { GitService } from '../../services/git.ts';
import type { Cli } from './cli.ts';
import { recordsOf } from './records.ts';

const STASH = 'refs/stash';

export const stashOperations = (
  git: Cli,
  resolve: GitService['resolve'],
): Pick<GitService, 'stashes' | 'storeStash'> => ({
  stashes: Effect.gen(function* () {
    if (!(yield* resolve(STASH))) return [];
    const { stdout } = yield* git.run(['log', '-g', '-z', '--no-show-signature', '--format=%H %P%n%gs', STASH, '--']);
    return recordsOf(stdout).map((record) => {
      const [ids = '', message = ''] = record.split('\n');
      const [commit = '', ...parents] = ids.split(' ');
      return { commit, parents, message };
    });
  }),

  storeStash: ({ commit, message }) =>
    Effect.asVoid(git.mutate(['update-ref', '--create-reflog', '-m', message || 'Put back', '--', STASH, commit])),
});
