import * as Arr from 'effect/Array';
import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { Role } from '../../../core/spec/work-spec.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import type { DataOf } from '../../../core/work/events.ts';
import { assess, evidenceIssues } from '../../../core/work/gate.ts';
import { limitsOf, mayExamine, shortfall, usesAgents } from '../../../core/work/next.ts';
import type { RunOptions } from '../../../core/work/records.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { Agent } from '../../../services/agent.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { sandboxIssues } from '../../checks/confine.ts';
import { refuseDuringRebase } from '../../git/refs.ts';
import { guardSettingIssues } from '../../guards/registry.ts';
import { checkCopies } from '../../ledger/copies.ts';
import { readFolded, readHistory, streamOf } from '../../ledger/history.ts';
import type { Session } from '../../ledger/session.ts';
import { collect, type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { type Site, siteIssues, siteOf } from '../../repository/checkout.ts';
import { publish, snapshotFiles } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { putAway } from '../../repository/put-away.ts';
import { maskedIssues } from '../../secrets.ts';
import { underRulesOf } from '../../settings.ts';
import { capture, recaptureLeftOut } from '../../steps/capture.ts';
import { checkOut, type Run } from '../../steps/check-out.ts';
import { drive } from '../../steps/driver.ts';
import { isExamLost } from '../../steps/exam.ts';
import { followBase } from '../../steps/merge-base.ts';
import { editsIn } from '../../steps/operator-files.ts';
import { agentChoice } from '../../steps/turn.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { notifying } from './notify.ts';
import { openSession, unlessStopped } from './open.ts';

export interface Preflight extends WorkReport {
  readonly site: Site;
  readonly checks: ReadonlyArray<{ readonly name: string; readonly issues: ReadonlyArray<Issue> }>;
}

const issuesOf = (check: Program<ReadonlyArray<Issue>>): Program<ReadonlyArray<Issue>> =>
  Effect.catchAll(check, ({ issues }) => Effect.succeed(issues));

/** Whether the agents that a run needs are there, and logged in as far as can be told. Calls no model. */
export const agentIssues = (work: Work, site: Site, options: RunOptions): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const agent = yield* Agent;
    const { execution, review } = work.spec.workflow;
    const executes = options.goal === 'complete';
    // An agent that may execute may review.
    const reviews =
      (!executes && usesAgents(options)) ||
      (executes && (options.review_budget ?? limitsOf(work).reviewBudget) > 0 && review.agent !== execution.agent);
    const needed = { executor: executes, reviewer: reviews, examiner: mayExamine(work, options) };
    const roles = Role.literals.filter((role) => needed[role]);
    const root = site.entry === 'worktree' ? (yield* Project).checkout : site.checkout;
    const found = yield* collect(roles, (role) =>
      issuesOf(Effect.flatMap(agentChoice(work, role, root), agent.check).pipe(Effect.as([]))),
    );
    const all = [
      ...found,
      ...(options.goal === 'capture' ? [] : yield* sandboxIssues(work.spec.workflow)),
      ...(yield* guardSettingIssues(work.spec.workflow)),
    ];
    return Arr.dedupeWith(all, (a, b) => a.message === b.message);
  });

const busyIssues = ({ checkout }: Site): Program<ReadonlyArray<Issue>> =>
  Effect.map(Lock.holder(checkout), (holder) =>
    holder
      ? [issue('checkout_busy', `${checkout} is in use by ${holder.purpose}.`, 'Wait for it, or pass --worktree.')]
      : [],
  );

/** Why the agent could not be set to work at a site. Changes nothing. */
export const checkoutIssues = (work: Work, site: Site): Program<ReadonlyArray<Issue>> =>
  Effect.flatMap(busyIssues(site), (busy) =>
    busy.length ? Effect.succeed(busy) : issuesOf(siteIssues(work, site, 'complete')),
  );

/** Says whether a run could start, with every reason why not. Changes nothing. */
export const prepareWork = (
  id: WorkId,
  { worktree = false }: { readonly worktree?: boolean } = {},
): Program<Preflight> =>
  Effect.gen(function* () {
    const history = yield* readHistory(id);
    const { work } = history;
    const site = yield* siteOf(work, worktree);
    const dossier = Effect.andThen(snapshotFiles(work), checkCopies(history));
    const checks = [
      { name: 'dossier', issues: [...finishedIssues(work), ...(yield* issuesOf(dossier))] },
      { name: 'checkout', issues: yield* checkoutIssues(work, site) },
      { name: 'agent', issues: yield* agentIssues(work, site, { goal: 'complete' }) },
    ];
    const report = yield* reportOn(history);
    const root = site.entry === 'stay' ? site.checkout : (yield* Project).checkout;
    const edited = (yield* Effect.orElseSucceed(editsIn(work, root), () => [])).map(({ path }) =>
      issue(
        'contract_drift',
        `${path} has changed since it was snapshotted; runs read the snapshot.`,
        `Take it in with \`assay work amend ${id}\`.`,
      ),
    );
    return { ...report, warnings: edited.length ? edited : report.warnings, site, checks };
  });

export interface RunRequest extends Omit<RunOptions, 'goal' | 'imported_review'> {
  /** Work in a worktree of its own, and leave this checkout alone. */
  readonly worktree?: boolean;
  /** Have an examiner write further tests. It holds for the work from then on. */
  readonly examine?: boolean;
}

export interface RunOutcome extends WorkReport {
  /** Why the run stopped short of its goal. None, if it reached it. */
  readonly issues: ReadonlyArray<Issue>;
}

const endRun = (
  session: Session,
  ending: DataOf<'run_ended'>['ending'],
  reasons: ReadonlyArray<Issue>,
): Program<void> =>
  Effect.gen(function* () {
    const issues = yield* maskedIssues(reasons);
    yield* session.decide({ kind: 'end_run', ending, issues });
    if (session.work.checkout && !session.work.uncaptured) yield* publish(session.history);
  });

/** Keeps the agent's partial work and closes the run. Whatever fails here, the next resume does again. */
const breakOff = (session: Session, run: Run | null, cause: Cause.Cause<AssayError>): Program<void> =>
  Effect.gen(function* () {
    const issues = [...Cause.failures(cause)].flatMap((error) => (error.code === 'interrupted' ? [] : error.issues));
    if (run && session.work.uncaptured) yield* Effect.ignore(capture(run));
    yield* Effect.ignore(endRun(session, issues.length ? 'stopped' : 'interrupted', issues));
  });

const runAt = (session: Session, site: Site, options: RunOptions): Program<ReadonlyArray<Issue>> =>
  Effect.uninterruptibleMask((interruptible) =>
    Effect.gen(function* () {
      let run: Run | null = null;
      yield* session.decide({ kind: 'start_run', options });
      const issues = yield* Effect.gen(function* () {
        run = yield* checkOut(session, site);
        yield* followBase(run);
        if (site.entry === 'stay' || session.work.leftOut.length) yield* recaptureLeftOut(run);
        const stopped = yield* drive(run);
        const { work } = session;
        return stopped.length ? stopped : shortfall(work, assess(work, yield* gateFacts(work)));
      }).pipe(
        (program) => interruptible(unlessStopped(session, program)),
        Effect.onError((cause) => Effect.orDie(breakOff(session, run, cause))),
      );
      yield* endRun(session, issues.length ? 'stopped' : 'ready', issues);
      return issues;
    }),
  );

/** Runs a work whose session is open. Every command that runs one comes through here, and they differ only in `options`. */
export const runSession = (
  session: Session,
  { examine, ...options }: RunOptions & Pick<RunRequest, 'examine'>,
  worktree: boolean,
): Scoped<RunOutcome> =>
  Effect.gen(function* () {
    // Before anything can refuse the run, so that it holds for the next one too.
    if (examine && !isFinished(session.work)) {
      yield* session.decide({ kind: 'request_exam', anew: yield* isExamLost(session.work) });
    }
    const { work } = session;
    if (work.abandoned) yield* refuseIf(finishedIssues(work));
    const done = (): Program<boolean> =>
      Effect.map(gateFacts(work), (facts) => !work.refusedLanding && !work.uncaptured && !assess(work, facts).length);
    if (options.goal === 'complete' && (isFinished(work) || (work.review && (yield* done())))) {
      if (!isFinished(work)) yield* publish(session.history);
      return { ...(yield* reportOn(session.history)), issues: [] };
    }
    yield* refuseDuringRebase(work.branch);
    const site = yield* siteOf(work, worktree);
    if (worktree && site.entry !== 'worktree' && !work.worktree)
      yield* note(`No worktree is made: ${work.branch} is already checked out in ${site.checkout}.`);
    yield* Lock.hold(site.checkout, `the run of ${work.id}`);
    yield* refuseIf([
      ...finishedIssues(work),
      ...(yield* siteIssues(work, site, options.goal)),
      ...(yield* agentIssues(work, site, options)),
    ]);
    const run = Effect.onExit(runAt(session, site, options), () => Effect.ignore(putAway(session.work)));
    // Whoever works by hand is there to see the end.
    const { issues, warnings } = usesAgents(options)
      ? yield* notifying(session, run)
      : { issues: yield* run, warnings: [] };
    const report = yield* reportOn(session.history);
    return { ...report, warnings: [...report.warnings, ...warnings], issues };
  }).pipe(underRulesOf(session.work));

/** Drives the agent from wherever the ledger stands until the gate would open, or a limit or the agent stops it. */
export const runWork = (id: WorkId, { worktree = false, ...options }: RunRequest = {}): Program<RunOutcome> =>
  Effect.flatMap(openSession(id, 'the run'), (session) =>
    runSession(session, { ...options, goal: 'complete' }, worktree),
  ).pipe(Effect.scoped);

/** Has the present tree validated and reviewed, with no pass by the executor. */
export const reviewWork = (
  id: WorkId,
  options: Pick<RunRequest, 'review_model' | 'review_reasoning_effort' | 'examine'> = {},
): Program<RunOutcome> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the review');
    if (!session.work.base) yield* refuseIf(evidenceIssues(session.work));
    return yield* runSession(session, { ...options, goal: 'review' }, false);
  }).pipe(Effect.scoped);

/** Long enough for an agent that ignores SIGTERM to be killed, and for its work to be committed. */
const STOP_WAIT_MS = 120_000;

/** Ends the work's run, from any process, and returns once it has. What a killed run left running is ended too. */
export const stopWork = (id: WorkId): Program<WorkReport & { readonly stopped: boolean }> =>
  Effect.gen(function* () {
    const { head } = yield* readFolded(id);
    yield* Lock.askToRelease(streamOf(id));
    const session = yield* openSession(id, 'the stopping', STOP_WAIT_MS);
    const stopped = session.history.events.slice(head.seq).some(({ type }) => type === 'run_ended');
    return { ...(yield* reportOn(session.history)), stopped };
  }).pipe(Effect.scoped);
