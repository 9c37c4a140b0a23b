import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Head } from '../../services/git.ts';
import type { Answer, Cli } from './cli.ts';
import { gitDirOf } from './lock-paths.ts';
import { keepsRefsInFiles, looseHead } from './loose-refs.ts';
import { FULL_ID } from './records.ts';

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
