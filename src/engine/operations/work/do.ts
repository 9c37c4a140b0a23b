import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { isCovered, type PreCommit } from '../../../core/detect/pre-commit.ts';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { some, timeStamp } from '../../../core/text.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { baseTipOf, headCommit, identityIssues, operationIssues } from '../../git/refs.ts';
import { detectIn, draftInputs, preCommitIn, type TaskDraft } from '../../inputs/draft.ts';
import { snapshotSpec, withObligatoryReview } from '../../inputs/snapshot.ts';
import { findFolded } from '../../ledger/history.ts';
import { maskTyped } from '../../privacy/mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { note } from '../../progress.ts';
import { siteOf } from '../../repository/checkout.ts';
import { uncommittedIn } from '../../repository/facts.ts';
import { readWorkflow } from '../../settings.ts';
import { recordCreation, rehearseCreation, unusedId } from './create.ts';
import { agentIssues, checkoutIssues, type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface DoRequest extends Omit<RunRequest, 'worktree'> {
  readonly task: string;
  /** Commands that must pass. The default is the project's own test command. */
  readonly checks?: ReadonlyArray<string>;
  readonly id?: WorkId;
  readonly base?: string;
  /** Work in this checkout, not in a worktree. */
  readonly here?: boolean;
}

export interface CheckOffer extends PreCommit {
  /** The request's checks with this one among them. `null` if there is no command to offer. */
  readonly checks: ReadonlyArray<string> | null;
}

/** The repository's pre-commit check, unless the request would run it anyway. */
export const preCommitOffer = ({ checks = [], base }: Pick<DoRequest, 'checks' | 'base'>): Program<CheckOffer | null> =>
  Effect.gen(function* () {
    const { commit: head } = yield* Git.head((yield* Project).checkout);
    if (!head) return null;
    const { validations, handoff } = yield* readWorkflow;
    const baseBranch = base ?? handoff.base_branch;
    const commit = baseBranch ? yield* baseTipOf({ baseBranch }) : head;
    const found = yield* preCommitIn(commit);
    if (!found || isCovered(found, validations)) return null;
    const standing = validations.map(({ command }) => command);
    const { test } = yield* detectIn(commit);
    const own = checks.length || !test || standing.includes(test.command) ? checks : [test.command];
    if (!found.command) return { ...found, checks: null };
    return own.includes(found.command) ? null : { ...found, checks: [...own, found.command] };
  });

/** A whole work from one sentence: creates it and runs it. Merging is still the operator's call. */
export const doTask = (request: DoRequest): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { task, checks = [], id: given, base, here = false, ...options } = request;
    if (given !== undefined) yield* findFolded(given);
    const { checkout } = yield* Project;
    const commit = yield* headCommit;
    yield* refuseIf([
      ...(yield* identityIssues),
      ...(here ? operationIssues(checkout, yield* Git.head(checkout)) : []),
    ]);
    const spec = yield* snapshotSpec(yield* draftInputs({ task, checks, base }));
    const id = given ?? (yield* unusedId(workIdFrom(yield* maskTyped(task)), spec, base));
    const session = yield* recordCreation(id, spec, base);
    yield* note(`Created ${id}, to land on ${session.work.baseBranch}.`);
    const { dirty } = here ? { dirty: [] } : yield* uncommittedIn(session.work, checkout, commit);
    if (dirty.length)
      yield* note(`The work starts from ${session.work.baseBranch}, without your uncommitted ${some(dirty, 3)}.`);
    return yield* runSession(session, { ...options, goal: 'complete' }, !here);
  }).pipe(Effect.scoped);

export interface WatchdogRequest extends TaskDraft, Omit<RunRequest, 'review_budget'> {}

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
