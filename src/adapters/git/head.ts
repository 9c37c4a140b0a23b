import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Head } from '../../services/git.ts';
import type { Answer, Cli } from './cli.ts';
import { gitDirOf } from './lock-paths.ts';
import { looseHead } from './loose-refs.ts';
import { resolve } from './refs.ts';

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

const askGit = (git: Cli): Answer<{ readonly ref: string; readonly commit: string | null }> =>
  Effect.all(
    { ref: git.text(['symbolic-ref', '-q', 'HEAD'], { accept: [1] }), commit: resolve(git, 'HEAD') },
    { concurrency: 'unbounded' },
  );

export const readHead = (git: Cli, checkout: string): Answer<Head> =>
  Effect.gen(function* () {
    const { ref, commit } = looseHead(checkout) ?? (yield* askGit(git));
    const operation = OPERATION_MARKS.find(([mark]) => existsSync(join(gitDirOf(checkout), mark)))?.[1] ?? null;
    return { branch: branchOf(ref), commit, operation };
  });
