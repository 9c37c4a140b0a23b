import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { messageIssues } from '../../../core/commit/message.ts';
import { isCovered, type PreCommit } from '../../../core/detect/pre-commit.ts';
import { digest, fingerprint } from '../../../core/digest.ts';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { some, timeStamp } from '../../../core/text.ts';
import { placeDossier } from '../../../core/work/layout.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { baseTipOf, DETACHED, headCommit, identityIssues, NO_COMMITS, operationIssues, tipOf } from '../../git/refs.ts';
import { detectIn, draftInputs, preCommitIn, type TaskDraft } from '../../inputs/draft.ts';
import { type Documents, type Inputs, readInputs, snapshotSpec, withObligatoryReview } from '../../inputs/snapshot.ts';
import { findCopy, findFolded, findHistory, type History, isHeld } from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { maskTyped } from '../../privacy/mask.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note, Observer } from '../../progress.ts';
import { siteOf } from '../../repository/checkout.ts';
import { publish } from '../../repository/dossier.ts';
import { uncommittedIn } from '../../repository/facts.ts';
import { RulesFrom, readWorkflow } from '../../settings.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { holdWork } from './open.ts';
import { agentIssues, checkoutIssues, type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface CreateRequest extends Documents {
  readonly id: WorkId;
  /** The branch to land on. The default is the workflow's, or else the one that is checked out. */
  readonly base?: string;
  /** `task` gives the dossier the file names of those commands. `watchdog` keeps no dossier, and is never merged. */
  readonly preset?: WorkSpec['preset'];
  /** Report on the work as it would be, and write nothing. */
  readonly dryRun?: boolean;
}

const branchesOf = (
  id: WorkId,
  { workflow, gated }: WorkSpec,
  base?: string,
): Program<{ base_branch: string; branch: string }> =>
  Effect.gen(function* () {
    const head = yield* Git.head((yield* Project).checkout);
    if (!head.commit) return yield* errorOf([NO_COMMITS]);
    const base_branch = base ?? workflow.handoff.base_branch ?? head.branch;
    if (!base_branch) return yield* errorOf([DETACHED]);
    const branch = workflow.handoff.branch_prefix + id;
    for (const name of [base_branch, branch]) {
      if (yield* Git.isValidBranch(name)) continue;
      return yield* failure(
        'invalid_input',
        `Git does not allow a branch named ${name}.`,
        'Fix it under "## Handoff" in WORKFLOW.md.',
      );
    }
    if (branch === base_branch) {
      return yield* failure(
        'invalid_input',
        `${branch} cannot be both the work's branch and its base.`,
        'Name the branch to land on with --base.',
      );
    }
    if (!gated) yield* baseTipOf({ baseBranch: base_branch });
    return { base_branch, branch };
  });

/** Whether a ledger holds nothing but the creation of this very work. */
const isUntouched = ({ events, work }: History<Work | null>, spec: WorkSpec, baseBranch: string | null): boolean =>
  events.length === 1 && work?.baseBranch === baseBranch && fingerprint(work.spec) === fingerprint(spec);

/** `stem`, or that with a number. A work that the same request made, and that was refused before it ran, is taken up again. */
const unusedId = (stem: string, spec: WorkSpec, base?: string): Program<string> =>
  Effect.gen(function* () {
    const { base_branch, branch_prefix } = spec.workflow.handoff;
    const baseBranch = base ?? base_branch ?? (yield* Git.head((yield* Project).checkout)).branch;
    for (let number = 1; ; number++) {
      const id = number === 1 ? stem : `${stem}-${number}`;
      const history = yield* Effect.orElseSucceed(findHistory(id), () => null);
      const retried =
        history && isUntouched(history, spec, baseBranch) && !(yield* findCopy(id)) && !(yield* isHeld(id));
      if ((retried || history?.work === null) && !(yield* tipOf(branch_prefix + id))) return id;
    }
  });

const create = (id: WorkId, spec: WorkSpec, base: string | undefined, durable: boolean): Scoped<Session> =>
  Effect.gen(function* () {
    const branches = yield* branchesOf(id, spec, base);
    if (durable) yield* holdWork(id, 'the creation');
    const history = yield* findHistory(id);
    const session = new Session(id, history, durable);
    const same = isUntouched(history, spec, branches.base_branch);
    // The same request finishes a creation that was killed before its dossier was whole.
    if (!same || (yield* findCopy(id))) yield* session.decide({ kind: 'create', id, spec, ...branches });
    return session;
  });

/** Starts a work's ledger. */
export const recordCreation = (id: WorkId, spec: WorkSpec, base?: string): Scoped<Session> =>
  create(id, spec, base, true);

/** The history that `recordCreation` would start, or its refusal. Stores nothing, and tells no observer. */
const rehearseCreation = (id: WorkId, spec: WorkSpec, base?: string): Program<History> =>
  Effect.scoped(create(id, spec, base, false)).pipe(
    Effect.provideService(Observer, () => Effect.void),
    Effect.map(({ history }) => history),
  );

/** `snapshotSpec`, which in a dry run hashes the texts without storing them. */
const specFrom = (inputs: Inputs, dryRun = false): Program<WorkSpec> =>
  Effect.updateService(snapshotSpec(inputs), Artifacts, (artifacts) =>
    dryRun ? { ...artifacts, put: (text: string | Uint8Array) => Effect.succeed(digest(text)) } : artifacts,
  );

/** Starts a work's ledger and writes its dossier. */
const establishWork = (
  id: WorkId,
  spec: WorkSpec,
  { base, dryRun }: Pick<CreateRequest, 'base' | 'dryRun'>,
): Program<WorkReport> =>
  Effect.gen(function* () {
    if (dryRun) return yield* reportOn(yield* rehearseCreation(id, spec, base));
    const session = yield* recordCreation(id, spec, base);
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);

/** Snapshots a brief and a contract as a new work, and writes its dossier. */
export const createWork = ({ id, base, preset, dryRun, ...documents }: CreateRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    yield* findFolded(id);
    const spec = yield* specFrom(yield* readInputs(documents), dryRun);
    return yield* establishWork(id, placeDossier(preset ? { ...spec, preset } : spec, 'committed'), { base, dryRun });
  });

export interface ScaffoldRequest extends TaskDraft, Pick<CreateRequest, 'dryRun'> {
  /** The default is made from the task's title. */
  readonly id?: WorkId;
}

/** Creates a work from a title or a task file, with a contract drawn up for the operator to improve. */
export const scaffoldWork = ({ id: given, dryRun, ...draft }: ScaffoldRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    if (given !== undefined) yield* findHistory(given);
    const spec = placeDossier(yield* specFrom(yield* draftInputs(draft), dryRun), 'committed');
    const id = given ?? (yield* unusedId(workIdFrom(spec.title), spec, draft.base));
    return yield* establishWork(id, spec, { base: draft.base, dryRun });
  });

export interface DoRequest extends Omit<RunRequest, 'worktree'> {
  readonly task: string;
  /** Commands that must pass. The default is the project's own test command. */
  readonly checks?: ReadonlyArray<string>;
  readonly id?: WorkId;
  readonly base?: string;
  /** Work in this checkout, not in a worktree. */
  readonly here?: boolean;
  /** The message of the commit that lands. Trailers are added to it. */
  readonly message?: string;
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

/** What a task that does not come from the operator's own words brings along. */
export interface TaskOrigin {
  readonly title?: string;
  /** For the ID, where none is given. */
  readonly stem?: string;
  readonly spec?: Pick<WorkSpec, 'issue' | 'wants_pull'>;
  /** The base, where it is newer than the local one. The settings and the commands are then its own. */
  readonly newerBase?: CommitId;
}

/** Creates the work that `doTask` runs. */
export const createTask = (
  request: DoRequest,
  { title, stem, spec: more, newerBase }: TaskOrigin = {},
): Scoped<Session> =>
  Effect.gen(function* () {
    const { task, checks = [], id: given, base, here = false, message } = request;
    if (given !== undefined) yield* findFolded(given);
    const { checkout } = yield* Project;
    const commit = yield* headCommit;
    yield* refuseIf([
      ...messageIssues(message),
      ...(yield* identityIssues),
      ...(here ? operationIssues(checkout, yield* Git.head(checkout)) : []),
    ]);
    const drafted = yield* draftInputs({ task, title, checks, base, detectAt: newerBase }).pipe(
      Effect.flatMap(snapshotSpec),
      Effect.map((snapshot) => placeDossier(snapshot, 'ref')),
      Effect.provideService(RulesFrom, newerBase ? { base: newerBase, judged: newerBase } : null),
    );
    const spec = { ...drafted, ...more, ...(message !== undefined && { message: yield* maskTyped(message) }) };
    const id = given ?? (yield* unusedId(stem ?? workIdFrom(yield* maskTyped(task)), spec, base));
    const session = yield* recordCreation(id, spec, base);
    yield* note(`Created ${id}, to land on ${session.work.baseBranch}.`);
    const { dirty } = here ? { dirty: [] } : yield* uncommittedIn(session.work, checkout, commit);
    if (dirty.length)
      yield* note(`The work starts from ${session.work.baseBranch}, without your uncommitted ${some(dirty, 3)}.`);
    return session;
  });

export function runTask(session: Session, request: Partial<DoRequest>): Scoped<RunOutcome> {
  const { task: _task, checks: _checks, id: _id, base: _base, message: _message, here, ...options } = request;
  return runSession(session, { ...options, goal: 'complete' }, !here);
}

/** A whole work from one sentence: creates it and runs it. Merging is still the operator's call. */
export const doTask = (request: DoRequest): Program<RunOutcome> =>
  Effect.scoped(Effect.flatMap(createTask(request), (session) => runTask(session, request)));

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
    const rehearsed = yield* rehearseCreation(id, spec, base);
    const work = { ...rehearsed.work, examRequested: options.examine ?? false };
    const site = yield* siteOf(work, worktree);
    yield* refuseIf([...(yield* checkoutIssues(work, site)), ...(yield* agentIssues(work, site, run))]);

    const session = yield* recordCreation(id, spec, base);
    yield* note(`The run is ${id}, on the branch ${work.branch} from ${work.baseBranch}.`);
    return yield* runSession(session, run, worktree);
  }).pipe(Effect.scoped);
