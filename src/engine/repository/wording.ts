// The messages of Assay's commits, in the repository's own style.

import * as Effect from 'effect/Effect';
import { COMMITLINT_FILES, readLintRules } from '../../core/commit/commitlint.ts';
import { type Account, wordMessage } from '../../core/commit/message.ts';
import { COMMITS_READ, type Style, styleOf } from '../../core/commit/style.ts';
import type { CommitId } from '../../core/primitives.ts';
import { joinPath } from '../../core/tree.ts';
import type { DossierState } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';

export const styleAt = (base: CommitId): Program<Style> =>
  Effect.zipWith(Git.recentCommits(base, COMMITS_READ), Git.read(base, COMMITLINT_FILES), (commits, configs) =>
    styleOf(commits, readLintRules(configs)),
  );

/** Whether the landing will publish the commits of the work's branch. Otherwise their style is not worth finding. */
export const isPublished = ({ spec }: Work): boolean => spec.workflow.handoff.merge !== 'squash';

/** For a commit on the work's branch. */
export const branchMessage = (work: Work, account: Account): Program<string> =>
  Effect.map(work.base && isPublished(work) ? styleAt(work.base.commit) : Effect.succeed(styleOf([], null)), (style) =>
    wordMessage(style, account),
  );

/** For a commit on top of `tip` that changes nothing but the work's dossier. */
export function dossierMessage(work: Work, branch: string, tip: CommitId, state: DossierState): Program<string> {
  const title = `${state === 'active' ? 'Update the dossier of' : 'Archive'} ${work.id}`;
  const account: Account = { title, kind: 'chore', paths: [joinPath(work.spec.directory, 'docs', work.id)] };
  if (branch !== work.baseBranch) return branchMessage(work, account);
  return Effect.map(styleAt(tip), (style) => wordMessage(style, account));
}
