import * as Either from 'effect/Either';
import { type Issue, issue } from '../issue.ts';
import { type Decider, type Decision, unless } from '../ledger/decider.ts';
import type { TreeId } from '../primitives.ts';
import { type Validation, validationsOf, type WorkSpec } from '../spec/work-spec.ts';
import { oneLine, said, shortId, some } from '../text.ts';
import type { DataOf, WorkEvent } from './events.ts';
import { evolve } from './evolve.ts';
import { examObjection } from './exam.ts';
import {
  approvalOf,
  assess,
  foreignCommitIssues,
  type GateFacts,
  guardIssues,
  heldOutFailure,
  heldOutOf,
  isWaivable,
  requestsOf,
  reviewerApproval,
  verdictsOf,
} from './gate.ts';
import { presetOf } from './layout.ts';
import type { Citation, Point, RunOptions } from './records.ts';
import { isFinished, resultsOf, type Work } from './state.ts';
import { statusOf } from './status.ts';

/** The events that only say what was seen to happen. They change no terms, so no rule could turn one down. */
const OBSERVATIONS = [
  'checkout_prepared',
  'pass_started',
  'pass_finished',
  'agent_failed',
  'validation_started',
  'validation_recorded',
  'guard_recorded',
  'held_out_recorded',
  'exam_started',
  'exam_written',
  'exam_recorded',
  'review_started',
  'pull_linked',
  'ledger_mended',
] as const;

export type WorkObservation = Extract<WorkEvent, { readonly type: (typeof OBSERVATIONS)[number] }>;

/** What an operator asks for. */
export type OperatorCommand =
  | ({ readonly kind: 'create' } & DataOf<'work_created'>)
  | ({ readonly kind: 'amend' } & DataOf<'work_amended'>)
  | { readonly kind: 'start_run'; readonly options: RunOptions }
  | ({ readonly kind: 'request_exam' } & DataOf<'exam_requested'>)
  | ({ readonly kind: 'reopen' } & DataOf<'work_reopened'>)
  /** `log` goes into the finding that a failure is. */
  | ({ readonly kind: 'record_ci'; readonly log?: string } & DataOf<'ci_recorded'>)
  | { readonly kind: 'approve'; readonly guard: string; readonly reason: string }
  | ({ readonly kind: 'abandon' } & DataOf<'work_abandoned'>)
  /** `baseTree` is the tree of the base branch at `from`. */
  | ({ readonly kind: 'merge'; readonly baseTree: TreeId } & DataOf<'merge_started'>)
  /** Someone else merged the work, through this commit. */
  | ({ readonly kind: 'acknowledge_merge' } & Omit<DataOf<'work_merged'>, 'by'>)
  | { readonly kind: 'archive'; readonly handedOff: boolean };

/** What the engine asks for while it works. */
export type EngineCommand =
  | ({ readonly kind: 'start_checkout' } & DataOf<'checkout_started'>)
  /** These paths in the checkout are the operator's, and no part of the work. */
  | { readonly kind: 'leave_out'; readonly paths: ReadonlyArray<string> }
  /** `newerBase` is one that the executor merged in during its pass. */
  | ({ readonly kind: 'capture'; readonly newerBase?: Point | null } & DataOf<'tree_captured'>)
  | ({ readonly kind: 'merge_base' } & Omit<DataOf<'base_merged'>, 'by'>)
  /** `citations` are the declared changes to tests that the reviewer accepts. */
  | ({ readonly kind: 'record_review'; readonly citations: ReadonlyArray<Citation> } & DataOf<'review_recorded'>)
  /** `broken` are the checks of other works that the merged tree fails. */
  | ({ readonly kind: 'refuse_landing'; readonly broken?: ReadonlyArray<Validation> } & DataOf<'landing_refused'>);

/** What brings the ledger up to what has happened. A finished work takes these too, and none is recorded twice. */
export type CatchUpCommand =
  | { readonly kind: 'observe'; readonly event: WorkObservation }
  | ({ readonly kind: 'end_run' } & DataOf<'run_ended'>)
  | ({ readonly kind: 'notice_drift' } & DataOf<'drift_noticed'>)
  /** `landed` is whether the base holds the commit that `merge` announced. */
  | { readonly kind: 'settle_merge'; readonly landed: boolean }
  /** The base no longer holds the work. */
  | { readonly kind: 'undo_merge' };

export type WorkCommand = OperatorCommand | EngineCommand | CatchUpCommand;

export type WorkDecision = Decision<WorkEvent>;

const gives = (...events: ReadonlyArray<WorkEvent | false | null | undefined>): WorkDecision =>
  Either.right(events.flatMap((event) => event || []));

const isCatchUp = (command: WorkCommand): command is CatchUpCommand =>
  ['observe', 'end_run', 'notice_drift', 'settle_merge', 'undo_merge'].includes(command.kind);

function specIssues(spec: WorkSpec): ReadonlyArray<Issue> {
  const fix = 'Add a line such as "- VAL-1: `npm test`" under "## Validation IDs" in the contract or in WORKFLOW.md.';
  if (!spec.contract.validations.length && !spec.workflow.validations.length) {
    return [issue('invalid_input', 'The work has no validation.', fix)];
  }
  const own = new Set(spec.contract.validations.map(({ id }) => id.toLowerCase()));
  return spec.workflow.validations
    .filter(({ id }) => own.has(id.toLowerCase()))
    .map(({ id }) =>
      issue('invalid_input', `Both the contract and WORKFLOW.md define ${id}.`, 'Give one of them another ID.'),
    );
}

export function finishedIssues(work: Work): ReadonlyArray<Issue> {
  if (!isFinished(work)) return [];
  const message = `${work.id} is ${statusOf(work)}, and cannot change any more.`;
  return [issue('invalid_input', message, 'Start another work with `assay work create` or `assay do`.')];
}

export function unlandableIssues({ id, spec, branch }: Work): ReadonlyArray<Issue> {
  const hint = `Read \`assay work report ${id}\`, and if you want the change, run \`git merge ${branch}\`.`;
  return presetOf(spec).lands
    ? []
    : [issue('invalid_input', `${id} is a ${spec.preset} run, which Assay does not merge.`, hint)];
}

/** Raised limits stay raised. Review options outlive only a run that was cut short. */
function inherited({ lastRun }: Work, given: RunOptions): RunOptions {
  const {
    review_budget,
    review_model,
    review_reasoning_effort,
    imported_review: _once,
    ...limits
  } = lastRun?.options ?? given;
  const cutShort = lastRun?.ending === 'interrupted' || lastRun?.ending === 'killed';
  const layers = [limits, cutShort ? { review_budget, review_model, review_reasoning_effort } : {}, given];
  const set = layers.flatMap((layer) => Object.entries(layer)).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(set), goal: given.goal };
}

/** The tree that lands must be one that passed: the candidate on an unmoved base, or else a validated merge. */
export function landingIssues(
  work: Work,
  baseTree: TreeId,
  tree: TreeId,
  inherited: ReadonlyArray<string> = [],
): ReadonlyArray<Issue> {
  if (!inherited.length && baseTree === work.base?.tree && tree === work.candidate?.tree) return [];
  const results = resultsOf(work, 'merged', tree);
  const failures = [...validationsOf(work.spec).map(({ id }) => id), ...inherited].flatMap((id) => {
    const result = results.find((candidate) => candidate.id === id);
    return result?.status === 'passed' ? [] : [`${id} ${result?.detail ?? 'has no result'}`];
  });
  const heldOut = heldOutOf(work, tree) ? heldOutFailure(work, tree) : 'the held-out checks have no result';
  if (!failures.length && work.spec.held_out && heldOut) failures.push(heldOut);
  const exam = examObjection(work, tree);
  if (!failures.length && exam) failures.push(exam);
  if (!failures.length) return [];
  const message = `Merged with today's ${work.baseBranch} (tree ${shortId(tree)}), ${failures.join(', and ')}.`;
  return [issue('merged_tree_failed', message, `Have the agent repair it with \`assay work resume ${work.id}\`.`)];
}

/** An approval is of the very change that the guard saw, so the branch must still hold that change. */
function approve(work: Work, guard: string, reason: string, facts?: GateFacts): WorkDecision {
  const verdict = verdictsOf(work).find((each) => each.guard === guard);
  // One approval may make a further guard due, which is no reason to refuse the next.
  const known = verdict ? assess(work).map(({ message }) => message) : [];
  const stale = assess(work, facts).filter(
    ({ code, message }) => code === 'evidence_stale' && !known.includes(message),
  );
  if (stale.length) return Either.left(stale);
  if (verdict?.outcome === 'fail' && !isWaivable(verdict)) return Either.left(guardIssues(work));
  if (!verdict || verdict.outcome === 'pass') {
    const waiting = requestsOf(work).map((request) => request.guard);
    const hint = waiting.length
      ? `Pass --guard with one of: ${some(waiting)}.`
      : `Run \`assay work inspect ${work.id}\`.`;
    return Either.left([issue('invalid_input', `${guard} asks for no approval in ${work.id}.`, hint)]);
  }
  if (approvalOf(work, verdict)) return gives();
  const silent = reason.trim() ? [] : [issue('usage', 'An approval needs a reason.', 'Pass --reason TEXT.')];
  return unless(silent, { type: 'approval_given', data: { guard, subject: verdict.subject, by: 'operator', reason } });
}

export const ciFinding = (name: string, detail = ''): string =>
  `The remote check ${oneLine(name)} failed${said(detail)}`;

/** A failure is a finding too, or the executor would never hear of it. */
function recordCi(work: Work, command: Extract<WorkCommand, { readonly kind: 'record_ci' }>): WorkDecision {
  const { kind: _, log, ...data } = command;
  const events: WorkEvent[] = [{ type: 'ci_recorded', data }];
  if (data.status === 'failed' && !work.merged) {
    const findings = [ciFinding(data.name)];
    const origin = { source: 'ci', id: data.name, ...(log && { log }) } as const;
    events.push({ type: 'work_reopened', data: { summary: '', findings, origin } });
  }
  return unless(foreignCommitIssues(work, data), ...events);
}

function archive(work: Work, handedOff: boolean, facts?: GateFacts): WorkDecision {
  if (work.abandoned) return Either.left(finishedIssues(work));
  if (work.archived) return gives();
  const archived: WorkEvent = { type: 'work_archived', data: { handed_off: !work.merged } };
  if (work.merged) return gives(archived);
  const merge = presetOf(work.spec).lands ? `assay branch merge --work-id ${work.id}` : `git merge ${work.branch}`;
  const hint = `Run \`${merge}\`, pull a merge made elsewhere, or pass --handed-off.`;
  const notMerged = handedOff ? [] : [issue('not_merged', `${work.baseBranch} does not hold the work.`, hint)];
  return unless([...notMerged, ...assess(work, facts)], archived);
}

/** A check of another work that this one broke becomes its own, so that the agent sees it and is held to it. */
function refuseLanding(
  { spec }: Work,
  data: DataOf<'landing_refused'>,
  broken: ReadonlyArray<Validation>,
): WorkDecision {
  const refused: WorkEvent = { type: 'landing_refused', data };
  if (!broken.length) return gives(refused);
  const workflow = { ...spec.workflow, validations: [...spec.workflow.validations, ...broken] };
  const reason = `It must not break ${some(broken.map(({ id }) => id))}.`;
  return gives({ type: 'work_amended', data: { spec: { ...spec, workflow }, reason } }, refused);
}

function catchUp({ run, drift, merging, merged }: Work, command: CatchUpCommand): WorkDecision {
  switch (command.kind) {
    case 'observe': {
      const { event } = command;
      if (OBSERVATIONS.includes(event.type)) return gives(event);
      return Either.left([
        issue('invalid_input', `${event.type} is no observation.`, 'Use the command that gives it.'),
      ]);
    }
    case 'end_run':
      return gives(run && { type: 'run_ended', data: { ending: command.ending, issues: command.issues } });
    case 'notice_drift': {
      const { path, kept } = command;
      const isKnown = drift.some((known) => known.path === path && known.kept === kept);
      return gives(!isKnown && { type: 'drift_noticed', data: { path, kept } });
    }
    case 'settle_merge':
      if (!command.landed) return gives(merging && { type: 'merge_aborted', data: {} });
      return gives(merging && { type: 'work_merged', data: { commit: merging.to.commit, by: 'assay' } });
    case 'undo_merge':
      return gives(merged && { type: 'merge_undone', data: { commit: merged.commit } });
  }
}

/** The events that a command gives, or every reason to refuse it. */
export function decide(work: Work | null, command: WorkCommand, facts?: GateFacts): WorkDecision {
  if (command.kind === 'create') {
    const { kind: _, ...data } = command;
    const orAmend = work && !isFinished(work) ? `, or change this work with \`assay work amend ${data.id}\`` : '';
    const hint = `Choose another ID${orAmend}.`;
    const taken = work ? [issue('invalid_input', `A work named ${work.id} already exists.`, hint)] : [];
    return unless([...taken, ...specIssues(data.spec)], { type: 'work_created', data });
  }
  if (!work) return Either.left([issue('not_found', 'There is no such work.', 'Run `assay work list`.')]);
  if (isCatchUp(command)) return catchUp(work, command);
  if (command.kind === 'abandon' && work.abandoned) return gives();
  if (command.kind === 'archive') return archive(work, command.handedOff, facts);
  const followsMerge = command.kind === 'record_ci' && work.merged && !work.archived;
  if (isFinished(work) && !followsMerge) return Either.left(finishedIssues(work));
  switch (command.kind) {
    case 'amend':
      return unless(specIssues(command.spec), {
        type: 'work_amended',
        data: { spec: command.spec, reason: command.reason },
      });
    case 'start_run':
      return gives({ type: 'run_started', data: { options: inherited(work, command.options) } });
    case 'request_exam':
      return gives((command.anew || !work.examRequested) && { type: 'exam_requested', data: { anew: command.anew } });
    case 'reopen': {
      const { kind: _, ...data } = command;
      const silent = ![data.summary, ...data.findings].some((text) => text.trim());
      const say = issue('usage', 'Reopening needs a summary or a finding.', 'Pass --summary TEXT or --finding TEXT.');
      return unless(silent ? [say] : [], { type: 'work_reopened', data });
    }
    case 'abandon':
      return gives({ type: 'work_abandoned', data: { reason: command.reason } });
    case 'record_ci':
      return recordCi(work, command);
    case 'approve':
      return approve(work, command.guard, command.reason, facts);
    case 'acknowledge_merge': {
      const { kind: _, ...data } = command;
      return unless(data.pull ? [] : assess(work, facts), {
        type: 'work_merged',
        data: { ...data, by: 'someone_else' },
      });
    }
    case 'merge': {
      const { kind: _, baseTree, ...data } = command;
      const issues = [
        ...unlandableIssues(work),
        ...assess(work, facts),
        ...landingIssues(work, baseTree, data.to.tree, data.inherited),
      ];
      return unless(issues, { type: 'merge_started', data });
    }
    case 'start_checkout':
      // Only a merge of the base moves what a work is measured from.
      return gives({ type: 'checkout_started', data: { base: work.base ?? command.base, worktree: command.worktree } });
    case 'leave_out': {
      const { checkout } = work;
      const loose = [...new Set([...(checkout?.loose ?? []), ...command.paths])];
      const isNew = checkout && loose.length > checkout.loose.length;
      return gives(isNew && { type: 'checkout_prepared', data: { ...checkout, loose } });
    }
    case 'capture': {
      const { kind: _, newerBase: base, ...data } = command;
      const { candidate, conflicts } = data;
      return gives(
        { type: 'tree_captured', data },
        base && { type: 'base_merged', data: { base, candidate, conflicts, by: 'executor' } },
      );
    }
    case 'merge_base': {
      const { kind: _, ...data } = command;
      return gives({ type: 'base_merged', data });
    }
    case 'record_review': {
      const { kind: _, citations, ...data } = command;
      const approval = data.result === 'PASS' && reviewerApproval(work, citations);
      return gives({ type: 'review_recorded', data }, approval && { type: 'approval_given', data: approval });
    }
    case 'refuse_landing': {
      const { kind: _, broken = [], ...data } = command;
      return refuseLanding(work, data, broken);
    }
  }
}

export const WORK_DECIDER: Decider<Work | null, readonly [WorkCommand, GateFacts?], WorkEvent> = {
  initial: null,
  evolve,
  decide: (work, [command, facts]) => decide(work, command, facts),
};
