import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { type Draft, draftInputs } from '../inputs/draft.ts';
import { snapshotSpec } from '../inputs/snapshot.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { recordCreation, unusedId } from './create.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface WatchdogRequest extends Draft, Omit<RunRequest, 'review_budget'> {}

/** A bounded run in this checkout that leaves no dossier and is never merged. `runWork` resumes it. */
export const runWatchdog = (request: WatchdogRequest): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { task, contract, checks, policies, heldOut, base, worktree = false, ...options } = request;
    const inputs = yield* draftInputs({ task, contract, checks, policies, heldOut, base });
    const { review } = inputs.workflow;
    // Only a review can close an obligation, so one that the operator wrote down is never left without.
    const budget = contract || policies?.length ? Math.max(1, review.budget) : review.budget;
    const workflow = { ...inputs.workflow, review: { ...review, budget } };
    const spec = { ...(yield* snapshotSpec({ ...inputs, workflow })), preset: 'watchdog' as const };

    const second = new Date(yield* Clock.currentTimeMillis).toISOString().replace(/[-:]|\.\d+Z/g, '');
    const id = yield* unusedId(`watchdog-${second.replace('T', '-')}`, spec, base);
    const session = yield* recordCreation(id, spec, base);
    yield* note(`The run is ${id}, on the branch ${session.work.branch}.`);
    return yield* runSession(session, { ...options, goal: 'complete' }, worktree);
  }).pipe(Effect.scoped);
