import * as Schema from 'effect/Schema';
import type { Totals } from '../census/census.ts';
import type { Approval, GuardVerdict, WatchedChange } from '../guards/verdict.ts';
import { Issue } from '../issue.ts';
import { Count } from '../primitives.ts';
import type { Grants } from '../spec/work-spec.ts';
import { Gated, WorkSpec } from '../spec/work-spec.ts';
import type { DataOf } from './events.ts';
import { caveatsOf, checksOf, evidenceOf, isProven, type ObligationEvidence, testChangesOf } from './evidence.ts';
import { type ExamView, examViewOf } from './exam.ts';
import { approvalOf, assess, ciOf, type GateFacts, heldOutOf, verdictsOf } from './gate.ts';
import { gateCommand, holdsRepair, inGateTerms } from './gated.ts';
import { runFolder } from './layout.ts';
import { isAboutPasses } from './next.ts';
import { type Point, type ReviewVerdict, totalTokens, type Usage, type ValidationResult } from './records.ts';
import { currentReview, type Finding, isFinished, type Work } from './state.ts';

export const WorkStatus = Schema.Literal(
  'created',
  'running',
  'interrupted',
  'stopped',
  'candidate',
  'awaiting_approval',
  'ready',
  'reopened',
  'merged',
  'archived',
  'abandoned',
);
export type WorkStatus = typeof WorkStatus.Type;

/** What stands between the work and its merge, the reason for the last stop first. */
export function obstacles(work: Work, facts?: GateFacts): ReadonlyArray<Issue> {
  if (isFinished(work)) return [];
  const gate = [...(work.refusedLanding ? [work.refusedLanding.issue] : []), ...assess(work, facts)];
  const stops = [
    'agent_blocked',
    'stalled',
    'budget_spent',
    'agent_unavailable',
    'setup_failed',
    'sandbox_blocked',
    'sandbox_unavailable',
    'ledger_tampered',
  ];
  // An approval can leave nothing for another pass to do.
  const needsPass =
    work.claim !== 'complete' || gate.some(({ code }) => !['review_missing', 'approval_needed'].includes(code));
  const told = gate.length && !work.run ? (work.lastRun?.issues ?? []) : [];
  const stopped = told.filter((each) => needsPass || !isAboutPasses(each));
  const reasons = stopped.filter(({ code }) => stops.includes(code));
  return [...inGateTerms(work, reasons, work.lastRun?.options.goal === 'complete'), ...gate];
}

/** A ledger cannot tell a run that is alive from one that was killed: both read `running` here. */
export function statusOf(work: Work, facts?: GateFacts): WorkStatus {
  if (work.abandoned) return 'abandoned';
  if (work.archived) return 'archived';
  if (work.merged) return 'merged';
  if (work.run) return 'running';
  const codes = obstacles(work, facts).map(({ code }) => code);
  if (!codes.length) return 'ready';
  if (work.lastRun?.ending === 'interrupted' || work.lastRun?.ending === 'killed') return 'interrupted';
  if (!work.lastRun || (work.byHand && work.candidate?.tree === work.base?.tree && !work.iterations)) return 'created';
  if (codes.includes('findings_open') && work.spent.iterations === 0) return 'reopened';
  if (codes.every((code) => code === 'review_missing')) return 'candidate';
  if (codes.every((code) => code === 'review_missing' || code === 'approval_needed')) return 'awaiting_approval';
  return 'stopped';
}

/** A work in one line of a list. */
export const WorkSummary = Schema.Struct({
  id: Schema.String,
  title: Schema.String,
  status: WorkStatus,
  preset: Schema.Literal('work', 'task', 'watchdog'),
  iterations: Count,
  tokens: Count,
  branch: Schema.String,
  base_branch: Schema.String,
  created_at: Schema.String,
  updated_at: Schema.String,
  obstacles: Schema.Array(Issue),
  campaign: WorkSpec.fields.campaign,
  /** For a work of `assay gate`. `repaired` means that the candidate is the agent's, and not yet on the branch. */
  gated: Schema.optional(
    Schema.Struct({ ...Gated.pick('branch', 'commit', 'base', 'args').fields, repaired: Schema.Boolean }),
  ),
  /** In a list: a gate's verdict that asks nothing more of anyone. */
  past: Schema.optional(Schema.Boolean),
  issue: WorkSpec.fields.issue,
  /** The address of its pull request. `null` while that is still to be opened. */
  pull: Schema.optional(Schema.NullOr(Schema.String)),
});
export type WorkSummary = typeof WorkSummary.Type;

function gatedSummary(work: Work, { branch, commit, base, args }: Gated): WorkSummary['gated'] {
  const repaired = holdsRepair(work);
  const taken = work.operatorEdits.findLast(({ byHand }) => byHand)?.to;
  return { branch, commit: (repaired ? taken : work.candidate?.commit) ?? commit, base, args, repaired };
}

export const summaryOf = (work: Work, facts?: GateFacts): WorkSummary => ({
  id: work.id,
  title: work.spec.title,
  status: statusOf(work, facts),
  preset: work.spec.preset ?? 'work',
  iterations: work.iterations,
  tokens: totalTokens(work.usage),
  branch: work.branch,
  base_branch: work.baseBranch,
  created_at: work.createdAt,
  updated_at: work.updatedAt,
  obstacles: obstacles(work, facts),
  ...(work.spec.campaign && { campaign: work.spec.campaign }),
  ...(work.spec.gated && { gated: gatedSummary(work, work.spec.gated) }),
  ...(work.spec.issue && { issue: work.spec.issue }),
  ...((work.pull || work.spec.wants_pull) && { pull: work.pull }),
});

/** A campaign must learn that its work has landed, so the landing is left to it. */
export function landingCommand(id: string, campaign: WorkSpec['campaign']): string {
  if (!campaign) return `assay branch merge --work-id ${id}`;
  return campaign.feature === null
    ? `assay branch merge --campaign ${campaign.name}`
    : `assay campaign transition --name ${campaign.name} --feature-id ${campaign.feature} --to done`;
}

export const pullCommand = (id: string, pull: string | null): string => `assay pr ${pull ? 'sync' : 'open'} ${id}`;

/** The command that usually comes next, up to the work's name. */
const USUAL: Readonly<Partial<Record<WorkStatus, string>>> = {
  created: 'work run',
  running: 'work log',
  interrupted: 'work resume',
  stopped: 'work resume',
  candidate: 'work review',
  awaiting_approval: 'work inspect',
  reopened: 'work run',
  merged: 'work archive',
};

/** The first command that a hint names, of those that begin so. */
export const commandIn = (issue: Issue | undefined, start = 'assay '): string | undefined =>
  issue?.hint.split('`').find((part, at) => at % 2 === 1 && part.startsWith(start));

/** What follows a stop depends on why it stopped, which the hint of the first obstacle says. */
export function nextCommand({ id, status, preset, obstacles, campaign, pull, gated }: WorkSummary): string | null {
  if (status === 'ready' && pull !== undefined) return pullCommand(id, pull);
  // Commits that have passed are their author's to push or merge.
  if (gated && status === 'ready' && !gated.repaired) return null;
  if (gated && ['ready', 'created', 'interrupted', 'candidate', 'reopened'].includes(status))
    return gateCommand(gated, gated.repaired || status === 'reopened');
  if (preset === 'watchdog' && status === 'ready') return `assay watchdog report --run-dir ${runFolder(id)}`;
  if (status === 'ready') return landingCommand(id, campaign);
  const named = status === 'stopped' && commandIn(obstacles[0]);
  const approval = status === 'awaiting_approval' && commandIn(obstacles[0], 'assay work approve ');
  const usual = USUAL[status];
  return named || approval || (usual ? `assay ${usual} ${id}` : null);
}

/** The most pressing first. Nothing comes of these until a person acts. */
export const WAITING: ReadonlyArray<WorkStatus> = [
  'ready',
  'awaiting_approval',
  'stopped',
  'interrupted',
  'reopened',
  'candidate',
];

/** No merge follows a watchdog run. */
const isOver = ({ preset, status, past = false }: WorkSummary): boolean =>
  past || (preset === 'watchdog' && status === 'ready');

/** Its campaign speaks for it. */
export const isFeature = ({ campaign }: WorkSummary): boolean => Boolean(campaign?.feature);

/** The works with which there is more to do, those that wait for a person first. */
export const openWorks = (works: ReadonlyArray<WorkSummary>): ReadonlyArray<WorkSummary> =>
  [...WAITING, 'running', 'merged', 'created'].flatMap((wanted) =>
    works.filter((work) => work.status === wanted && !isOver(work)),
  );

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

export interface GuardView
  extends Pick<GuardVerdict, 'guard' | 'outcome' | 'concerns' | 'omitted' | 'mutants' | 'remarks'> {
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
  /** `null` for a work that has no examiner. */
  readonly exam: ExamView | null;
  /** What was confined, and with which grants. `null` for a work of 0.1.0, whose earlier runs may not have been. */
  readonly sandbox: (Grants & { readonly checks: boolean; readonly network: boolean }) | null;
  /** Each requirement's checks failed without the change and pass with it, and no test was excused. */
  readonly proven: boolean;
  readonly not_proven: ReadonlyArray<string>;
  readonly review: (ReviewVerdict & { readonly imported: boolean }) | null;
  readonly ci: ReadonlyArray<DataOf<'ci_recorded'>>;
  readonly findings: ReadonlyArray<Omit<Finding, 'answeredIn' | 'origin'> & { readonly answered_in: number | null }>;
}

function guardView(work: Work, verdict: GuardVerdict): GuardView {
  const { guard, outcome, concerns, omitted, mutants, remarks } = verdict;
  const approval = approvalOf(work, verdict);
  return {
    guard,
    outcome,
    concerns,
    omitted,
    ...(mutants && { mutants }),
    ...(remarks && { remarks }),
    approval: approval && { by: approval.by, reason: approval.reason },
  };
}

export function heldOutStatus(work: Work): WorkView['held_out'] {
  const verdict = heldOutOf(work, work.candidate?.tree);
  if (!verdict) return work.spec.held_out ? 'not_run' : null;
  return verdict.failed.length ? 'failed' : 'passed';
}

export function viewOf(work: Work, facts?: GateFacts): WorkView {
  const review = currentReview(work);
  const { sandbox, execution } = work.spec.workflow;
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
    exam: examViewOf(work),
    sandbox: sandbox ? { ...sandbox, checks: execution.validation_sandbox, network: execution.network } : null,
    proven: isProven(work),
    not_proven: caveatsOf(work),
    review: review && {
      result: review.result,
      summary: review.summary,
      met: review.met,
      blockers: review.blockers,
      imported: review.imported ?? false,
    },
    ci: ciOf(work),
    findings: work.findings.map(({ answeredIn, origin: _, ...finding }) => ({ ...finding, answered_in: answeredIn })),
  };
}
