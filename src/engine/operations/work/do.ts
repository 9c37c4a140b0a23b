import * as Effect from 'effect/Effect';
import { isCovered, type PreCommit } from '../../../core/detect/pre-commit.ts';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import { errorOf } from '../../../core/errors.ts';
import { some } from '../../../core/text.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { detectIn, preCommitIn } from '../../inputs/detect.ts';
import { draftInputs } from '../../inputs/draft.ts';
import { readWorkflow } from '../../inputs/settings.ts';
import { snapshotSpec } from '../../inputs/snapshot.ts';
import { findFolded } from '../../ledger/history.ts';
import { maskTyped } from '../../mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { note } from '../../progress.ts';
import { uncommittedIn } from '../../repository/loose.ts';
import { identityIssues, NO_COMMITS, operationIssues } from '../../repository/readiness.ts';
import { baseTipOf } from '../../repository/refs.ts';
import { recordCreation, unusedId } from './create.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface DoRequest extends Omit<RunRequest, 'worktree'> {
  readonly task: string;
  /** Commands that must pass. The default is the project's own test command. */
  readonly checks?: ReadonlyArray<string>;
  readonly id?: string;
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
    const { commit: head } = yield* (yield* Git).head((yield* Project).checkout);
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
    const head = yield* (yield* Git).head(checkout);
    const { commit } = head;
    if (!commit) return yield* errorOf([NO_COMMITS]);
    yield* refuseIf([...(yield* identityIssues), ...(here ? operationIssues(checkout, head) : [])]);
    const spec = yield* snapshotSpec(yield* draftInputs({ task, checks, base }));
    const id = given ?? (yield* unusedId(workIdFrom(yield* maskTyped(task)), spec, base));
    const session = yield* recordCreation(id, spec, base);
    yield* note(`Created ${id}, to land on ${session.work.baseBranch}.`);
    const { dirty } = here ? { dirty: [] } : yield* uncommittedIn(session.work, checkout, commit);
    if (dirty.length)
      yield* note(`The work starts from ${session.work.baseBranch}, without your uncommitted ${some(dirty, 3)}.`);
    return yield* runSession(session, { ...options, goal: 'complete' }, !here);
  }).pipe(Effect.scoped);
