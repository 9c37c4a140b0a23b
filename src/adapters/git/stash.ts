import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { GitService, Stash } from '../../services/git.ts';
import { onDisk, unlessAbsent } from './disk.ts';
import { recordsOf } from './records.ts';
import { linesOf } from './refs.ts';
import type { Repository } from './repository.ts';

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
