import * as Schema from 'effect/Schema';

/** Every code that Assay reports, with the exit status that it gives. */
export const EXIT_STATUS = {
  validation_failed: 1,
  guard_failed: 1,
  approval_needed: 1,
  no_changes: 1,
  agent_blocked: 1,
  stalled: 1,
  budget_spent: 1,
  review_missing: 1,
  review_failed: 1,
  review_invalid: 1,
  findings_open: 1,
  evidence_stale: 1,
  signature_invalid: 1,
  artifact_missing: 1,
  dirty_tree: 1,
  contract_drift: 1,
  branch_mismatch: 1,
  merge_conflict: 1,
  merged_tree_failed: 1,
  not_merged: 1,
  ledger_corrupt: 1,
  ledger_tampered: 1,
  ledger_diverged: 1,
  ledger_too_new: 1,
  usage: 2,
  invalid_input: 2,
  not_found: 2,
  policy_conflict: 2,
  limit_exceeded: 2,
  checkout_busy: 3,
  agent_unavailable: 3,
  setup_failed: 3,
  sandbox_blocked: 3,
  sandbox_unavailable: 3,
  forge_unavailable: 3,
  git_failed: 3,
  io_failed: 3,
  internal_error: 3,
  interrupted: 130,
} as const;

export type IssueCode = keyof typeof EXIT_STATUS;

/** One reason why something cannot go on. The hint names the next command or the line to fix. */
export const Issue = Schema.Struct({
  code: Schema.Literal(...(Object.keys(EXIT_STATUS) as IssueCode[])),
  message: Schema.String,
  hint: Schema.String,
});
export type Issue = typeof Issue.Type;

export const issue = (code: IssueCode, message: string, hint: string): Issue => ({ code, message, hint });

/** The gravest status wins: what cannot run at all matters more than what was judged. */
export const exitStatusOf = (issues: ReadonlyArray<Issue>): number =>
  issues.reduce<number>((status, { code }) => Math.max(status, EXIT_STATUS[code]), 0);
