// A filter such as git-crypt looks for its keys in the git folder, and each worktree and room has another of those.
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer, Cli } from './cli.ts';
import { unlessAbsent } from './disk.ts';
import { gitDirOf } from './lock-paths.ts';
import { recordsOf } from './records.ts';
import type { Repository } from './repository.ts';

/** What git and Assay keep in a git folder. Names in capitals are git's refs and messages. */
const OWN_NAMES = [
  /^([A-Z_]+|.*\.lock|(config|fsmonitor|gc\.|index|next-index|packed-refs|rebase-|shallow|sharedindex).*)$/,
  /^(assay|branches|commondir|description|gitdir|hooks|info|lfs|locked|logs|modules|objects|refs|reftable)$/,
  /^(remotes|rr-cache|sequencer|worktrees)$/,
];

/** What other programs have put in a git folder. */
export const addOnsIn = (gitDir: string): string[] =>
  fs.readdirSync(gitDir).filter((name) => !OWN_NAMES.some((pattern) => pattern.test(name)));

/** The git folder in which filters find their keys. A repository may have been unlocked in one worktree alone. */
export function keyDirOf({ project, commonDir }: Repository): string {
  const own = gitDirOf(project.checkout);
  const hasKeys = (gitDir: string): boolean =>
    Boolean(unlessAbsent(() => fs.readdirSync(join(gitDir, 'git-crypt/keys')).length));
  return own !== commonDir && hasKeys(own) && !hasKeys(commonDir) ? own : commonDir;
}

/** The filters that are set up, apart from that of LFS, which needs no key. */
export const filterNames = (git: Cli): Answer<ReadonlyArray<string>> =>
  git.run(['config', '-z', '--name-only', '--get-regexp', '^filter\\..+\\.(clean|process)$'], { accept: [1] }).pipe(
    Effect.map(({ stdout }) => recordsOf(stdout).map((key) => key.slice('filter.'.length, key.lastIndexOf('.')))),
    Effect.map((names) => names.filter((name) => name !== 'lfs')),
  );

/** Links, not copies: locking the repository takes the keys away everywhere. */
export function linkAddOns(from: string, to: string): void {
  const present = new Set(fs.readdirSync(to));
  for (const name of addOnsIn(from)) if (!present.has(name)) fs.symlinkSync(join(from, name), join(to, name));
}
