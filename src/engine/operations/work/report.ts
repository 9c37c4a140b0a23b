import * as Effect from 'effect/Effect';
import { type Recommendation, renderReport } from '../../../core/dossier/report.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { assess } from '../../../core/work/gate.ts';
import { presetOf } from '../../../core/work/preset.ts';
import type { Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { adviceFor } from '../../advice.ts';
import { isHeld } from '../../ledger/held.ts';
import { readHistory } from '../../ledger/history.ts';
import type { Program } from '../../program.ts';
import { refreshRunFolder } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { uncommittedIn } from '../../repository/loose.ts';
import { holderOf, workTip } from '../../repository/refs.ts';
import { latestTree, pointAt } from '../../repository/trees.ts';
import { inspectWork, type WorkReport } from './inspect.ts';
import { workDiff } from './read.ts';

export interface Handover extends WorkReport {
  readonly recommendation: Recommendation;
  /** Why not to merge. */
  readonly reasons: ReadonlyArray<Issue>;
  readonly markdown: string;
}

const uncommitted = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = work.checkout && !work.merged && (yield* holderOf(work.branch));
    const { dirty } = checkout ? yield* uncommittedIn(work, checkout, yield* workTip(work)) : { dirty: [] };
    return dirty.filter((path) => !work.checkout?.loose.includes(path));
  });

/** A new file does not stop a merge, which leaves it behind. A reader of the report would take it for checked. */
const uncheckedIssues = ({ id }: Work, paths: ReadonlyArray<string>): ReadonlyArray<Issue> =>
  paths.length
    ? [
        issue(
          'dirty_tree',
          `No evidence covers ${some(paths)}.`,
          `Take it in with \`assay work capture ${id}\`, or remove it.`,
        ),
      ]
    : [];

/** Someone else has landed the very tree that passed the gate, as is the way of a watchdog run or a pull request. */
const hasLanded = (work: Work, latest: string | null): Program<boolean> =>
  work.abandoned || assess(work).length || (latest && latest !== work.candidate?.tree)
    ? Effect.succeed(false)
    : Effect.map(landedElsewhere(work), (commit) => commit !== null);

const changedFiles = (work: Work, latest: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!work.base || !latest) return (yield* workDiff(work.id)).files;
    const { tree } = yield* pointAt(work, work.base.commit);
    return pathsOf(yield* (yield* Git).changes(tree, latest));
  }).pipe(Effect.orElseSucceed(() => []));

/** The gate's word on the tree as it is on disk now, as a page for a person. Runs no check. */
export const reportWork = (id: string): Program<Handover> =>
  Effect.gen(function* () {
    const report = yield* inspectWork(id);
    const work = report.state;
    if (!presetOf(work.spec).lands && !(yield* isHeld(id))) yield* refreshRunFolder(yield* readHistory(id));

    const dirty = yield* uncommitted(work);
    const latest = work.merged ? null : yield* latestTree(work);
    const merged = work.merged || (yield* hasLanded(work, latest));
    const handedOff = work.archived && !work.merged;
    const gate = work.abandoned
      ? finishedIssues(work)
      : handedOff
        ? assess(work, yield* gateFacts(work))
        : report.work.obstacles;
    const unchecked = gate.some(({ code }) => code === 'dirty_tree') ? [] : uncheckedIssues(work, dirty);
    const reasons = merged ? [] : [...unchecked, ...gate];
    const recommendation = merged ? 'MERGED' : reasons.length ? 'DO NOT MERGE' : 'READY FOR HUMAN REVIEW';
    const markdown = renderReport(work, {
      recommendation,
      obstacles: reasons,
      files: yield* changedFiles(work, latest),
      advice: yield* adviceFor(work, 'operator'),
    });
    return { ...report, recommendation, reasons, markdown };
  });
