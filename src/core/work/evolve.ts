import type { Mutable } from 'effect/Types';
import { millisecondsOf } from '../ledger/time.ts';
import { type DataOf, dispatch, type ForEachEvent, type RecordedWorkEvent } from './events.ts';
import { addUsage, isWithoutChange, totalTokens, type Usage } from './records.ts';
import { type Finding, isUnanswered, NO_SUBSTANCE, NOTHING_SPENT, newWork, type Work } from './state.ts';

const REMEMBERED_TREES = 64;
const REMEMBERED_PASSES = 512;

type Update = Partial<Work>;

/** Adds an item in place of any that `same` finds equal to it. */
function replacing<A>(items: ReadonlyArray<A>, item: A, same: (other: A) => boolean): ReadonlyArray<A> {
  const others = items.filter((other) => !same(other));
  others.push(item);
  return others;
}

const spending = (
  { spent }: Work,
  { iterations = 0, failedReviews = 0, tokens = 0, timeMs = 0 }: Partial<Work['spent']>,
): Work['spent'] => ({
  iterations: spent.iterations + iterations,
  failedReviews: spent.failedReviews + failedReviews,
  tokens: spent.tokens + tokens,
  timeMs: spent.timeMs + timeMs,
});

const charged = (work: Work, usage: Usage, failedReviews = 0): Update => ({
  usage: addUsage(work.usage, usage),
  spent: spending(work, { tokens: totalTokens(usage), failedReviews }),
});

const NEW_ROUND: Update = { spent: NOTHING_SPENT, idlePasses: 0 };
const NO_EVIDENCE: Update = { guards: [], heldOut: [], examVerdicts: [], review: null, results: [] };

function passFinished(pass: DataOf<'pass_finished'>, work: Work): Update {
  const answer = (finding: Finding): Finding => ({ ...finding, answeredIn: finding.answeredIn ?? pass.pass });
  const redeclared = new Set(pass.test_changes.map(({ path }) => path));
  return {
    iterations: pass.pass,
    lastPass: pass,
    claim: pass.claim,
    setback: null,
    idlePasses: work.idlePasses + 1,
    declarations: [...work.declarations.filter(({ path }) => !redeclared.has(path)), ...pass.test_changes],
    unwitnessed: pass.unwitnessed ?? work.unwitnessed,
    findings: pass.claim === 'complete' ? work.findings.map(answer) : work.findings,
    // Even an unchanged tree is judged again: a failure is never carried over, and a pass is reused at no cost.
    results: work.results.filter(({ purpose }) => purpose === 'base'),
    guards: [],
    heldOut: [],
    examVerdicts: [],
    review: null,
    usage: addUsage(work.usage, pass.usage),
    spent: spending(work, { tokens: totalTokens(pass.usage), iterations: 1 }),
  };
}

function treeCaptured(captured: DataOf<'tree_captured'>, work: Work): Update {
  const { candidate, by, substance, conflicts, left_out = [] } = captured;
  const from = work.candidate?.tree === candidate.tree ? null : work.candidate?.commit;
  const isNew = !work.tried.includes(substance);
  return {
    candidate,
    conflicts,
    leftOut: left_out,
    uncaptured: null,
    ...(by === 'hand' && { byHand: true }),
    results: from ? work.results.filter(({ purpose }) => !isWithoutChange(purpose)) : work.results,
    operatorEdits:
      from && (by === 'operator' || by === 'hand')
        ? [...work.operatorEdits, { from, to: candidate.commit, byHand: by === 'hand' }]
        : work.operatorEdits,
    tried: isNew ? [...work.tried.slice(1 - REMEMBERED_TREES), substance] : work.tried,
    idlePasses: isNew ? 0 : work.idlePasses,
  };
}

function reviewRecorded(review: DataOf<'review_recorded'>, work: Work): Update {
  const { tree, result, blockers } = review;
  const standing = (finding: Finding): boolean => isUnanswered(finding) && (result !== 'PASS' || finding.tree === tree);
  const raised = blockers.map((blocker): Finding => ({ ...blocker, source: 'reviewer', tree, answeredIn: null }));
  return {
    ...charged(work, review.usage, result === 'FIX_REQUIRED' ? 1 : 0),
    review,
    setback: null,
    run: work.run && { ...work.run, reviewed: true },
    findings: result === 'INVALID' ? work.findings : [...work.findings.filter(standing), ...raised],
  };
}

function examRecorded(verdict: DataOf<'exam_recorded'>, work: Work): Update {
  const { review, examVerdicts } = work;
  const isWeighed = (key: string): boolean => review?.dismissed?.some((each) => each.key === key) ?? false;
  // A review that came first knew nothing of these failures.
  const isOutdated = review?.tree === verdict.tree && review.result === 'PASS' && !verdict.failed.every(isWeighed);
  return {
    examVerdicts: replacing(examVerdicts, verdict, ({ tree }) => tree === verdict.tree),
    ...(isOutdated && { review: null }),
  };
}

function runStarted({ options }: DataOf<'run_started'>, work: Work): Update {
  return {
    run: { options, reviewed: false },
    ...(options.goal === 'capture' && { byHand: true }),
    // A check that is asked for is made anew. What passed is reused at no cost.
    ...(options.goal === 'check' && {
      guards: [],
      heldOut: [],
      examVerdicts: [],
      results: work.results.filter(({ purpose }) => purpose === 'base'),
    }),
  };
}

function runEnded(ended: DataOf<'run_ended'>, work: Work): Update {
  const closed = { run: null, lastRun: work.run ? { ...ended, options: work.run.options } : work.lastRun };
  if (ended.ending !== 'stopped') return closed;
  // The operator has now been told why it stopped, so resuming means trying again.
  return { ...closed, setback: null, idlePasses: 0, claim: work.claim === 'blocked' ? null : work.claim };
}

const UPDATES: ForEachEvent<Update, [Work, number]> = {
  work_created: () => ({}),
  work_amended: ({ spec }, work) => ({
    ...NEW_ROUND,
    ...NO_EVIDENCE,
    spec,
    exam: null,
    drift: [],
    // A reviewer's approval rests on a requirement and a setting, and either may be gone.
    approvals: work.approvals.filter(({ by }) => by === 'operator'),
  }),
  run_started: runStarted,
  run_ended: runEnded,
  checkout_started: ({ base, worktree }, work) => ({
    base,
    candidate: work.candidate ?? base,
    worktree,
    checkout: null,
  }),
  checkout_prepared: (checkout) => ({ checkout, worktree: checkout.worktree }),
  pass_started: ({ operator_files }) => ({
    uncaptured: 'executor',
    claim: null,
    operatorFiles: operator_files,
    byHand: false,
  }),
  pass_finished: passFinished,
  agent_failed: (failed, work) => ({
    ...charged(work, failed.usage),
    setback: {
      ...failed,
      attempts: {
        ...work.setback?.attempts,
        [failed.failure.kind]: (work.setback?.attempts[failed.failure.kind] ?? 0) + 1,
      },
    },
  }),
  tree_captured: treeCaptured,
  drift_noticed: (drift, work) => ({ drift: replacing(work.drift, drift, ({ path }) => path === drift.path) }),
  validation_started: () => ({}),
  validation_recorded: (data, work, seq) => {
    const result = { seq, ...data };
    const others = work.reusable.filter(({ key }) => key !== result.key);
    return {
      results: replacing(work.results, result, ({ purpose, id }) => purpose === result.purpose && id === result.id),
      reusable: result.status === 'passed' ? [...others, result].slice(-REMEMBERED_PASSES) : others,
    };
  },
  guard_recorded: (verdict, work) => ({
    guards: replacing(work.guards, verdict, ({ guard }) => guard === verdict.guard),
  }),
  approval_given: (approval, work) => ({ approvals: [...work.approvals, approval] }),
  held_out_recorded: (verdict, work) => ({
    heldOut: replacing(work.heldOut, verdict, ({ tree }) => tree === verdict.tree),
  }),
  exam_requested: ({ anew }) => ({ examRequested: true, ...(anew && { exam: null, examVerdicts: [] }) }),
  exam_started: () => ({}),
  exam_written: (exam, work) => ({ ...charged(work, exam.usage), exam, examVerdicts: [], setback: null }),
  exam_recorded: examRecorded,
  review_started: () => ({}),
  review_recorded: reviewRecorded,
  ci_recorded: (result, work) => ({
    ci: replacing(work.ci, result, ({ name, tree }) => name === result.name && tree === result.tree),
    // A later verdict of a check takes the place of its failure.
    findings: work.findings.filter(
      ({ origin }) => result.status === 'pending' || origin?.source !== 'ci' || origin.id !== result.name,
    ),
  }),
  pull_linked: ({ url }) => ({ pull: url }),
  work_reopened: ({ summary, findings, origin }, work) => ({
    ...NEW_ROUND,
    // The executor's claim holds again if the check passes after all.
    claim: origin?.source === 'ci' ? work.claim : null,
    findings: [
      ...work.findings,
      ...[summary, ...findings].filter(Boolean).map(
        (message): Finding => ({
          source: origin?.source ?? 'operator',
          ...(origin && { origin }),
          requirement: null,
          message,
          tree: work.candidate?.tree ?? null,
          answeredIn: null,
        }),
      ),
    ],
  }),
  landing_refused: (refusedLanding) => ({ refusedLanding }),
  base_merged: ({ base, candidate, conflicts, by, pushed }, work) => ({
    // An agent does not renew its own budget.
    ...(!by && NEW_ROUND),
    ...NO_EVIDENCE,
    base,
    candidate,
    conflicts,
    uncaptured: 'base',
    claim: conflicts.length ? null : work.claim,
    tried: [NO_SUBSTANCE],
    refusedLanding: null,
    ...(pushed && { operatorEdits: [...work.operatorEdits, { ...pushed, byHand: Boolean(work.spec.gated) }] }),
  }),
  merge_started: (merging) => ({ merging, refusedLanding: null }),
  merge_aborted: () => ({ merging: null }),
  work_merged: (merged) => ({ merged, merging: null, refusedLanding: null }),
  merge_undone: () => ({ merged: null, archived: null }),
  work_archived: (archived) => ({ archived }),
  work_abandoned: (abandoned) => ({ abandoned }),
  ledger_mended: () => ({}),
};

/** Time passes for a work only while a run is known to be alive. */
function elapsedMs(work: Work, event: RecordedWorkEvent): number {
  const wasDead = event.type === 'ledger_mended' || (event.type === 'run_ended' && event.data.ending === 'killed');
  return work.run && !wasDead ? Math.max(0, millisecondsOf(event.at) - millisecondsOf(work.updatedAt)) : 0;
}

/**
 * `evolve`, by changing the work that it is given, since copying one costs more than reading an event. Only for the
 * owner of that object. What lies within it is replaced and never changed, so a shallow copy is a safe snapshot.
 */
export function evolveInPlace(work: Work | null, event: RecordedWorkEvent): Work | null {
  if (!work) return event.type === 'work_created' ? newWork(event.data, event.at) : null;
  const own: Mutable<Work> = work;
  const passedMs = elapsedMs(work, event);
  if (passedMs) {
    own.timeMs += passedMs;
    own.spent = spending(work, { timeMs: passedMs });
  }
  Object.assign(own, dispatch(UPDATES, event, work, event.seq));
  own.updatedAt = event.at;
  return own;
}

/** Folds one event in. It never judges: verdicts are themselves events. `null` is a work not yet created. */
export function evolve(work: Work | null, event: RecordedWorkEvent): Work | null {
  return evolveInPlace(work && { ...work }, event);
}

export const fold = (events: ReadonlyArray<RecordedWorkEvent>, from: Work | null = null): Work | null =>
  events.reduce(evolveInPlace, from && { ...from });
