import * as Schema from 'effect/Schema';
import { WORK_UPCASTERS } from '../../../migrations/upcasters.ts';
import { Unwitnessed } from '../guards/proof.ts';
import { Approval, Declaration, GuardVerdict } from '../guards/verdict.ts';
import { Issue } from '../issue.ts';
import {
  type ArtifactUse,
  type EventOf,
  type LedgerFormat,
  ledgerFormat,
  type Recorded,
  v1,
} from '../ledger/format.ts';
import { CommitId, Count, Hash, Strings, TreeId } from '../primitives.ts';
import { Role, WorkSpec } from '../spec/work-spec.ts';
import { LeftOut } from './left-out.ts';
import {
  AgentFailure,
  Dismissal,
  isHeldOut,
  Origin,
  Point,
  Purpose,
  ReviewVerdict,
  RunOptions,
  Usage,
  ValidationResult,
} from './records.ts';

const Text = Schema.String;
const AgentUsed = { agent: Text, model: Schema.NullOr(Text), prompt: Hash };

/** Everything that can happen to a work. An event that ends in `_started` is an intent, written before the act. */
export const WORK_EVENTS = {
  work_created: v1({ id: Text, base_branch: Text, branch: Text, spec: WorkSpec }),
  work_amended: v1({ spec: WorkSpec, reason: Text }),

  run_started: v1({ options: RunOptions }),
  /** A `killed` run could not record its own end; the next command does. */
  run_ended: v1({ ending: Schema.Literal('ready', 'stopped', 'interrupted', 'killed'), issues: Schema.Array(Issue) }),

  checkout_started: v1({ base: Point, worktree: Schema.Boolean }),
  /** `loose` paths lie in the checkout and are not the work's: the operator's inputs, and what Setup and Carry made. */
  checkout_prepared: v1({ worktree: Schema.Boolean, loose: Strings }),

  /** `operator_files` notes what lay in the checkout and in no tree, to be put back after the pass. */
  pass_started: v1({ pass: Count, ...AgentUsed, operator_files: Hash }),
  pass_finished: v1({
    pass: Count,
    /** `failed` is a turn that crashed, fell silent or ran out of time. */
    claim: Schema.Literal('complete', 'continue', 'blocked', 'failed'),
    summary: Text,
    /** The message that the executor offers for the whole change. */
    commit: Schema.optional(Text),
    test_changes: Schema.Array(Declaration),
    /** Replaces those of earlier passes. Without it, they stand. */
    unwitnessed: Schema.optional(Schema.Array(Unwitnessed)),
    usage: Usage,
    log: Hash,
  }),
  /** A turn that failed through no fault of the work. It spends no iteration. */
  agent_failed: v1({ role: Role, failure: AgentFailure, retry_at_ms: Schema.NullOr(Count), usage: Usage, log: Hash }),
  tree_captured: v1({
    candidate: Point,
    /** `hand` is an agent that the operator drives, or the operator in its place. */
    by: Schema.Literal('executor', 'operator', 'base', 'hand'),
    /** How many files differ from the base. */
    files: Count,
    /** Names the change without its notes and plans, so that progress can be told from motion. */
    substance: Hash,
    conflicts: Strings,
    /** What the agent left in the checkout, and the tree lacks. */
    left_out: Schema.optional(Schema.Array(LeftOut)),
  }),
  /** Snapshotted files were edited. `kept` holds the edited text. */
  drift_noticed: v1({ path: Text, kept: Hash }),

  validation_started: v1({ purpose: Purpose, tree: TreeId, id: Text }),
  validation_recorded: v1(ValidationResult.fields),

  guard_recorded: v1(GuardVerdict.fields),
  approval_given: v1(Approval.fields),
  /** `failed` holds validation IDs. `idle` means that the held-out files added no test to any of them. */
  held_out_recorded: v1({ tree: TreeId, failed: Strings, idle: Schema.Boolean }),

  /** The operator asks for an examiner, whatever the workflow says. `anew` gives up an exam that is not stored here. */
  exam_requested: v1({ anew: Schema.Boolean }),
  exam_started: v1({ tree: TreeId, ...AgentUsed }),
  /** `exam` holds the files that were kept, which `files` counts. */
  exam_written: v1({ exam: Hash, files: Count, dropped: Count, usage: Usage, log: Hash }),
  /** `failed` has a key for each failure, which only `report` names. `tests` is `null` where there was no census. */
  exam_recorded: v1({
    tree: TreeId,
    tests: Schema.NullOr(Count),
    failed: Schema.Array(Hash),
    red_on_base: Schema.Boolean,
    report: Hash,
  }),

  review_started: v1({ tree: TreeId, ...AgentUsed }),
  review_recorded: v1({
    tree: TreeId,
    ...ReviewVerdict.fields,
    usage: Usage,
    log: Hash,
    imported: Schema.optional(Schema.Boolean),
    dismissed: Schema.optional(Schema.Array(Dismissal)),
  }),
  ci_recorded: v1({
    ...Point.fields,
    name: Text,
    status: Schema.Literal('passed', 'failed', 'pending'),
    url: Schema.NullOr(Text),
  }),
  work_reopened: v1({ summary: Text, findings: Strings, origin: Schema.optional(Origin) }),
  pull_linked: v1({ url: Text }),

  /** The work does not land on the base as it now is: here or, if `remote`, where its pull request is. */
  landing_refused: v1({ base_commit: CommitId, issue: Issue, remote: Schema.optional(Schema.Boolean) }),
  /**
   * The work's branch took in a newer base, from which it is now measured. `by` is set if a pass did that. With
   * `pushed`, it took in what people added to its pull request, and the base only if they had.
   */
  base_merged: v1({
    base: Point,
    candidate: Point,
    conflicts: Strings,
    by: Schema.optional(Schema.Literal('executor')),
    pushed: Schema.optional(Schema.Struct({ from: CommitId, to: CommitId })),
  }),
  /** `inherited` names the checks of other features that the tree has passed too. */
  merge_started: v1({
    from: CommitId,
    to: Point,
    strategy: Schema.Literal('merge', 'squash', 'ff'),
    inherited: Schema.optional(Strings),
  }),
  merge_aborted: v1({}),
  /** `pull` is the pull request through which people merged it, whatever the gate said. The local base may lag behind. */
  work_merged: v1({ commit: CommitId, by: Schema.Literal('assay', 'someone_else'), pull: Schema.optional(Text) }),
  /** The base no longer holds what landed as this commit, so the work is open again. */
  merge_undone: v1({ commit: CommitId }),
  work_archived: v1({ handed_off: Schema.Boolean }),
  work_abandoned: v1({ reason: Text }),

  /** `kept` is the name of the file, beside the ledger, that holds what was set aside. */
  ledger_mended: v1({ cause: Schema.Literal('torn_line', 'tampered', 'damaged'), kept: Text }),
} as const;

export type WorkEvent = EventOf<typeof WORK_EVENTS>;
export type WorkEventType = WorkEvent['type'];
export type DataOf<Type extends WorkEventType> = (typeof WORK_EVENTS)[Type]['data']['Type'];
export type RecordedWorkEvent = Recorded<WorkEvent>;

/** One function for each type of event. A missing one does not compile, so none is skipped in silence. */
export type ForEachEvent<Result, Extra extends ReadonlyArray<unknown> = []> = {
  readonly [Type in WorkEventType]: (data: DataOf<Type>, ...extra: Extra) => Result;
};

export function dispatch<Result, Extra extends ReadonlyArray<unknown>>(
  handlers: ForEachEvent<Result, Extra>,
  event: WorkEvent,
  ...extra: Extra
): Result {
  return (handlers[event.type] as (data: WorkEvent['data'], ...extra: Extra) => Result)(event.data, ...extra);
}

export const WORK_LEDGER: LedgerFormat<WorkEvent> = ledgerFormat(WORK_EVENTS, WORK_UPCASTERS);

const uses =
  (secret: boolean) =>
  (...hashes: ReadonlyArray<string | null | undefined>): ReadonlyArray<ArtifactUse> => {
    const found: ArtifactUse[] = [];
    for (const hash of hashes) if (hash) found.push({ hash, secret });
    return found;
  };

const open = uses(false);
const secret = uses(true);

/** The stored texts that an event names. */
export function artifactsIn({ type, data }: WorkEvent): ReadonlyArray<ArtifactUse> {
  switch (type) {
    case 'work_created':
    case 'work_amended':
      return [...open(...Object.values(data.spec.texts)), ...secret(data.spec.agents, data.spec.held_out)];
    case 'run_started':
      return open(data.options.imported_review);
    case 'pass_started':
      return [...open(data.prompt), ...secret(data.operator_files)];
    case 'exam_started':
    case 'review_started':
      return open(data.prompt);
    case 'exam_written':
      return secret(data.exam, data.log);
    case 'exam_recorded':
      return secret(data.report);
    case 'agent_failed':
      return uses(data.role === 'examiner')(data.log);
    case 'pass_finished':
    case 'review_recorded':
      return open(data.log);
    case 'validation_recorded':
      return uses(isHeldOut(data.purpose))(data.log, data.census?.hash);
    // The edited file may be the local settings, a carried file, or a contract with its held-out commands.
    case 'drift_noticed':
      return secret(data.kept);
    default:
      return [];
  }
}
