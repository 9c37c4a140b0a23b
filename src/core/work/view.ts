import type { Totals } from '../census/census.ts';
import type { Approval, GuardVerdict, WatchedChange } from '../guards/verdict.ts';
import type { DataOf } from './events.ts';
import { caveatsOf, checksOf, evidenceOf, type ObligationEvidence, testChangesOf } from './evidence.ts';
import { ciOf, type GateFacts } from './gate.ts';
import { approvalOf, heldOutOf, verdictsOf } from './guarding.ts';
import type { Point, ReviewVerdict, Usage, ValidationResult } from './records.ts';
import { currentReview, type Finding, type Work } from './state.ts';
import { summaryOf, type WorkSummary } from './status.ts';

export interface ValidationView {
  readonly id: string;
  readonly command: string;
  readonly covers: ReadonlyArray<string>;
  /** On the candidate. */
  readonly status: ValidationResult['status'] | 'not_run';
  readonly base_status: ValidationResult['status'] | 'not_run';
  readonly detail: string | null;
  readonly reused: boolean;
  readonly flaky: boolean;
  /** `null` without a census. */
  readonly tests: Totals | null;
}

export interface GuardView extends Pick<GuardVerdict, 'guard' | 'outcome' | 'concerns' | 'omitted'> {
  readonly approval: Pick<Approval, 'by' | 'reason'> | null;
}

/** All that a person or a wrapper asks of one work. This is the shape of `--json`. */
export interface WorkView extends WorkSummary {
  readonly base: Point | null;
  readonly candidate: Point | null;
  readonly merged_as: string | null;
  readonly usage: Usage;
  readonly time_ms: number;
  /** What the executor last said. */
  readonly summary: string | null;
  readonly requirements: ReadonlyArray<ObligationEvidence>;
  readonly validations: ReadonlyArray<ValidationView>;
  readonly guards: ReadonlyArray<GuardView>;
  readonly test_changes: ReadonlyArray<WatchedChange>;
  /** `null` for a work that has no held-out checks. */
  readonly held_out: 'passed' | 'failed' | 'not_run' | null;
  readonly not_proven: ReadonlyArray<string>;
  readonly review: (ReviewVerdict & { readonly imported: boolean }) | null;
  readonly ci: ReadonlyArray<DataOf<'ci_recorded'>>;
  readonly findings: ReadonlyArray<Omit<Finding, 'answeredIn'> & { readonly answered_in: number | null }>;
}

function guardView(work: Work, verdict: GuardVerdict): GuardView {
  const { guard, outcome, concerns, omitted } = verdict;
  const approval = approvalOf(work, verdict);
  return { guard, outcome, concerns, omitted, approval: approval && { by: approval.by, reason: approval.reason } };
}

export function heldOutStatus(work: Work): WorkView['held_out'] {
  const verdict = heldOutOf(work, work.candidate?.tree);
  if (!verdict) return work.spec.held_out ? 'not_run' : null;
  return verdict.failed.length ? 'failed' : 'passed';
}

export function viewOf(work: Work, facts?: GateFacts): WorkView {
  const review = currentReview(work);
  return {
    ...summaryOf(work, facts),
    base: work.base,
    candidate: work.candidate,
    merged_as: work.merged?.commit ?? null,
    usage: work.usage,
    time_ms: work.timeMs,
    summary: work.lastPass?.summary ?? null,
    requirements: evidenceOf(work),
    validations: checksOf(work).map(({ validation: { id, command, covers }, before, after }) => ({
      id,
      command,
      covers,
      status: after?.status ?? 'not_run',
      base_status: before?.status ?? 'not_run',
      detail: after?.detail ?? null,
      reused: after?.reused ?? false,
      flaky: after?.flaky ?? false,
      tests: after?.census?.totals ?? null,
    })),
    guards: verdictsOf(work).map((verdict) => guardView(work, verdict)),
    test_changes: testChangesOf(work),
    held_out: heldOutStatus(work),
    not_proven: caveatsOf(work),
    review: review && {
      result: review.result,
      summary: review.summary,
      met: review.met,
      blockers: review.blockers,
      imported: review.imported ?? false,
    },
    ci: ciOf(work),
    findings: work.findings.map(({ answeredIn, ...finding }) => ({ ...finding, answered_in: answeredIn })),
  };
}
