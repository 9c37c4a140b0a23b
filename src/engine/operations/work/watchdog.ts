import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { timeStamp } from '../../../core/text.ts';
import { type Draft, draftInputs } from '../../inputs/draft.ts';
import { withObligatoryReview } from '../../inputs/obligatory-review.ts';
import { snapshotSpec } from '../../inputs/snapshot.ts';
import { type Program, refuseIf } from '../../program.ts';
import { note } from '../../progress.ts';
import { siteOf } from '../../repository/site.ts';
import { recordCreation, rehearseCreation, unusedId } from './create.ts';
import { agentIssues, checkoutIssues } from './prepare.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface WatchdogRequest extends Draft, Omit<RunRequest, 'review_budget'> {}

/** A bounded run in this checkout that leaves no dossier and is never merged. `runWork` resumes it. */
export const runWatchdog = (request: WatchdogRequest): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { task, contract, checks, policies, heldOut, base, worktree = false, ...options } = request;
    const inputs = yield* draftInputs({ task, contract, checks, policies, heldOut, base });
    const snapshot = yield* snapshotSpec(withObligatoryReview(inputs, inputs.hasOwnContract));
    const spec = { ...snapshot, preset: 'watchdog' as const };

    const second = timeStamp(yield* Clock.currentTimeMillis).replace('Z', '');
    const id = yield* unusedId(`watchdog-${second.replace('T', '-')}`, spec, base);
    const run = { ...options, goal: 'complete' as const };
    // Each attempt has an ID of its own, so one that was refused after its creation would be left behind for good.
    const { work } = yield* rehearseCreation(id, spec, base);
    const site = yield* siteOf(work, worktree);
    yield* refuseIf([...(yield* checkoutIssues(work, site)), ...(yield* agentIssues(work, site, run))]);

    const session = yield* recordCreation(id, spec, base);
    yield* note(`The run is ${id}, on the branch ${work.branch} from ${work.baseBranch}.`);
    return yield* runSession(session, run, worktree);
  }).pipe(Effect.scoped);
