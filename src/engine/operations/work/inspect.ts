import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { shortId } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { commitsDossier, dossierPath, hasDossierRef, presetOf, workFolder } from '../../../core/work/layout.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { statusOf, viewOf, type WorkView } from '../../../core/work/status.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { sideEffectWarnings } from '../../git/inventory.ts';
import { dossierRef, holderOf, pinRef } from '../../git/refs.ts';
import { checkCopiesOf } from '../../ledger/copies.ts';
import { type Folded, isHeld, readFolded } from '../../ledger/history.ts';
import type { Program } from '../../program.ts';
import { asOfNow, branchStanding, gateFacts } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';

/** A work as it stands, with where to find its parts on this machine. */
export interface WorkReport {
  readonly work: WorkView & {
    readonly ledger: string;
    /** Where its branch is checked out, if anywhere. */
    readonly checkout: string | null;
    /** A folder or, where the dossier is only under its ref, `REF:FOLDER` as `git show` takes it. */
    readonly dossier: string;
  };
  /** The fold itself, for renderers. */
  readonly state: Work;
  readonly warnings: ReadonlyArray<Issue>;
}

const driftWarnings = (work: Work): Program<ReadonlyArray<Issue>> =>
  Effect.map(Artifacts, (artifacts) =>
    work.drift.map(({ path, kept }) =>
      issue(
        'contract_drift',
        `${path} was edited, which has no effect on ${work.id}. The edited text is kept in ${artifacts.locate(kept)}.`,
        `If you meant it, hand it in with \`assay work amend ${work.id}\`.`,
      ),
    ),
  );

const undoneWarning = ({ id, baseBranch, merged }: Work): Issue =>
  issue(
    'not_merged',
    `${id} was merged as ${shortId(merged?.commit ?? '')}, but ${baseBranch} no longer holds it.`,
    `Merge it again, or run \`assay work abandon ${id}\`.`,
  );

const placeOfDossier = (work: Work, holder: string | null): Program<string> =>
  Effect.gen(function* () {
    const { id, spec } = work;
    const top = (!work.merged && holder) || (yield* Project).checkout;
    if (commitsDossier(spec) && work.archived) return joinPath(top, dossierPath(spec.directory, id, 'completed'));
    const folder = joinPath(spec.directory, workFolder(work));
    if (!hasDossierRef(spec)) return joinPath(top, folder);
    const [found] = yield* Files.inspect([joinPath(top, folder, presetOf(spec).brief)]);
    if (found && !isFinished(work)) return joinPath(top, folder);
    const isPinned = (yield* Git.resolve(dossierRef(id))) !== null;
    // Nothing is written yet, as in a dry run.
    if (!isPinned && !work.base) return joinPath(top, folder);
    return `${isPinned ? dossierRef(id) : pinRef(id, 'evidence')}:${folder}`;
  });

/** The copy that lands with a work was made before the merge, and so cannot tell of it. */
const copyAsOfNow = (work: Work): Program<Work> =>
  Effect.gen(function* () {
    const commit = statusOf(work) === 'ready' && (yield* landedElsewhere(work));
    return commit ? { ...work, merged: { commit, by: 'someone_else' } } : work;
  });

export const reportOn = ({ work: recorded, live, file, torn }: Folded): Program<WorkReport> =>
  Effect.gen(function* () {
    const work = yield* live ? asOfNow(recorded) : copyAsOfNow(recorded);
    const running = work.run !== null && (yield* isHeld(work.id));
    const view = viewOf(work, running || isFinished(work) ? undefined : yield* gateFacts(work));
    const checkout = work.base && (yield* holderOf(work.branch));
    const tornLine = issue(
      'ledger_corrupt',
      `${file} ends in a torn line, which does not count.`,
      'The next command that writes sets it aside.',
    );
    return {
      work: {
        ...view,
        status: view.status === 'running' && !running ? 'interrupted' : view.status,
        ledger: file,
        checkout,
        dossier: yield* placeOfDossier(work, checkout),
      },
      state: work,
      warnings: [
        ...(recorded.merged && !work.merged ? [undoneWarning(recorded)] : []),
        ...(isFinished(work) ? [] : yield* driftWarnings(work)),
        ...(work.archived || work.abandoned ? [] : yield* sideEffectWarnings(work.id)),
        ...(yield* branchStanding(work)).unrepaired,
        ...(torn && !running ? [tornLine] : []),
      ],
    };
  });

export const inspectWork = (id: WorkId): Program<WorkReport> =>
  Effect.gen(function* () {
    const folded = yield* readFolded(id);
    // A writer commits copies that are newer than what was just read.
    const isRunning = folded.work.run ? isHeld(id) : Effect.succeed(false);
    const copies = Effect.flatMap(isRunning, (running) => (running ? Effect.succeed([]) : checkCopiesOf(folded)));
    const [report, ofCopies] = yield* Effect.all([reportOn(folded), copies], { concurrency: 2 });
    const diverged = [...ofCopies, ...(yield* branchStanding(report.state)).moved];
    if (!diverged.length) return report;
    const status = report.work.status === 'ready' ? 'stopped' : report.work.status;
    return { ...report, work: { ...report.work, status, obstacles: [...diverged, ...report.work.obstacles] } };
  });
