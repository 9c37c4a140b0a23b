import * as Effect from 'effect/Effect';
import { dossierPath, LEDGER_COPY, SHELVES } from '../../core/dossier/paths.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { divergence, withLineFeeds } from '../../core/ledger/chain.ts';
import { joinPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { tipOf } from '../repository/refs.ts';
import type { History } from './history.ts';

export interface LedgerCopy {
  /** Such as `codex/fix:docs/exec-plans/active/fix/events.jsonl`. */
  readonly file: string;
  readonly text: string;
}

/** The copies of a work's ledger that are committed on a branch. */
export const copiesOn = (work: Pick<Work, 'id' | 'spec'>, branch: string): Program<ReadonlyArray<LedgerCopy>> =>
  Effect.gen(function* () {
    const tip = yield* tipOf(branch);
    if (!tip) return [];
    const paths = SHELVES.map((shelf) => joinPath(dossierPath(work.spec.directory, work.id, shelf), LEDGER_COPY));
    const texts = yield* (yield* Git).read(tip, paths);
    return texts.flatMap((text, at) =>
      text === null ? [] : [{ file: `${branch}:${paths[at]}`, text: withLineFeeds(text) }],
    );
  });

export function divergenceIssues({ work, text }: History, copies: ReadonlyArray<LedgerCopy>): ReadonlyArray<Issue> {
  return copies.flatMap((copy) => {
    const line = divergence(text, copy.text);
    const hint = `Run \`assay ledger repair ${work.id}\`. It keeps both, and goes on from the sound one.`;
    return line ? [issue('ledger_diverged', `${copy.file} differs from the live ledger from line ${line}.`, hint)] : [];
  });
}

/** An agent that had the checkout may have committed anything there. The next capture puts that right. */
export const checkCopies = (history: History): Program<ReadonlyArray<Issue>> =>
  history.work.base && !history.work.uncaptured
    ? Effect.map(copiesOn(history.work, history.work.branch), (copies) => divergenceIssues(history, copies))
    : Effect.succeed([]);
