import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import type { DataOf } from '../../../core/work/events.ts';
import { assess, evidenceIssues } from '../../../core/work/gate.ts';
import { shortfall, usesAgents } from '../../../core/work/next.ts';
import type { RunOptions } from '../../../core/work/records.ts';
import { isFinished } from '../../../core/work/state.ts';
import { Lock } from '../../../services/lock.ts';
import { drive } from '../../driver.ts';
import { openSession, unlessStopped } from '../../ledger/open.ts';
import type { Session } from '../../ledger/session.ts';
import { notifying } from '../../notify.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { publish } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { refuseDuringRebase } from '../../repository/refs.ts';
import { type Site, siteIssues, siteOf } from '../../repository/site.ts';
import { maskedIssues } from '../../secrets.ts';
import { capture, recaptureLeftOut } from '../../steps/capture.ts';
import { checkOut } from '../../steps/check-out.ts';
import { followBase } from '../../steps/merge-base.ts';
import type { Run } from '../../steps/run.ts';
import { reportOn, type WorkReport } from './inspect.ts';
import { agentIssues } from './prepare.ts';

export interface RunRequest extends Omit<RunOptions, 'goal' | 'imported_review'> {
  /** Work in a worktree of its own, and leave this checkout alone. */
  readonly worktree?: boolean;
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

/** Runs a work whose session is open. Every front door comes through here, and they differ only in `options`. */
export const runSession = (session: Session, options: RunOptions, worktree: boolean): Scoped<RunOutcome> =>
  Effect.gen(function* () {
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
    yield* (yield* Lock).hold(site.checkout, `the run of ${work.id}`);
    yield* refuseIf([
      ...finishedIssues(work),
      ...(yield* siteIssues(work, site, options.goal)),
      ...(yield* agentIssues(work, site, options)),
    ]);
    const run = runAt(session, site, options);
    // Whoever works by hand is there to see the end.
    const { issues, warnings } = usesAgents(options)
      ? yield* notifying(session, run)
      : { issues: yield* run, warnings: [] };
    const report = yield* reportOn(session.history);
    return { ...report, warnings: [...report.warnings, ...warnings], issues };
  });

/** Drives the agent from wherever the ledger stands until the gate would open, or a limit or the agent stops it. */
export const runWork = (id: string, { worktree = false, ...options }: RunRequest = {}): Program<RunOutcome> =>
  Effect.scoped(
    Effect.flatMap(openSession(id, 'the run'), (session) =>
      runSession(session, { ...options, goal: 'complete' }, worktree),
    ),
  );

/** Has the present tree validated and reviewed, with no pass by the executor. */
export const reviewWork = (
  id: string,
  options: Pick<RunOptions, 'review_model' | 'review_reasoning_effort'> = {},
): Program<RunOutcome> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the review');
    if (!session.work.base) yield* refuseIf(evidenceIssues(session.work));
    return yield* runSession(session, { ...options, goal: 'review' }, false);
  }).pipe(Effect.scoped);
