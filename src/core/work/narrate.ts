import { formatDuration } from '../documents/duration.ts';
import { oneLine, plural, said, shortId, some } from '../text.ts';
import { type DataOf, dispatch, type ForEachEvent, type WorkEvent } from './events.ts';
import { isWithoutChange, type Purpose } from './records.ts';
import type { WorkStatus } from './status.ts';

export const ON_TREE: Readonly<Record<Purpose, string>> = {
  base: 'on the base',
  candidate: 'on the candidate',
  present: 'on the present tree',
  put_back: 'with the tests put back',
  new_tests: 'on the base, with the new tests',
  base_again: 'on the base again',
  held_out: 'with the held-out checks',
  held_out_base: 'on the base, with the held-out checks',
  exam: "with the examiner's tests",
  exam_base: "on the base, with the examiner's tests",
  merged: 'on the merged tree',
  moved_base: "on today's base",
};

const CLAIMS: Readonly<Record<DataOf<'pass_finished'>['claim'], string>> = {
  complete: 'The agent claims completion',
  continue: 'The agent asks for another pass',
  blocked: 'The agent is blocked',
  failed: 'The agent broke off',
};

const CAPTURED: Readonly<Record<DataOf<'tree_captured'>['by'], string>> = {
  executor: "Committed the agent's work",
  operator: "Took in the operator's changes",
  hand: 'Took in the work done by hand',
  base: 'Brought the checkout up to date',
};

const VERDICTS: Readonly<Record<DataOf<'review_recorded'>['result'], string>> = {
  PASS: 'The reviewer passes it',
  FIX_REQUIRED: 'The reviewer asks for fixes',
  INVALID: 'The review does not count',
};

const REPAIRS: Readonly<Record<DataOf<'ledger_mended'>['cause'], string>> = {
  torn_line: 'A torn last line of the ledger was set aside',
  tampered: 'The ledger was changed during a run, and was restored',
  damaged: 'The ledger was repaired from its last sound copy',
};

function validated({ id, purpose, detail, duration_ms, reused, flaky, census }: DataOf<'validation_recorded'>): string {
  const counts = Object.entries(census?.totals ?? {}).flatMap(([outcome, count]) =>
    count ? [`${count} ${outcome}`] : [],
  );
  const notes = [
    ...(census && !counts.length ? ['no tests'] : counts),
    reused ? 'reused' : formatDuration(duration_ms),
  ];
  return `${id} ${ON_TREE[purpose]}: ${detail} (${[...notes, ...(flaky ? ['flaky'] : [])].join(', ')}).`;
}

function guarded({ guard, outcome, concerns, mutants }: DataOf<'guard_recorded'>): string {
  if (outcome === 'pass' && mutants?.tried.length === 0) return 'No mutant was tried.';
  if (outcome === 'pass') return `${guard} passed.`;
  return `${guard} ${outcome === 'fail' ? 'failed' : 'needs approval'}${said(concerns[0]?.message ?? '')}`;
}

function examRecorded({ tests, failed }: DataOf<'exam_recorded'>): string {
  if (failed.length) return "The examiner's tests failed.";
  return tests === 0 ? "None of the examiner's tests ran." : "The examiner's tests passed.";
}

function runEnded({ ending, issues }: DataOf<'run_ended'>): string {
  if (ending === 'ready') return 'The run reached its goal.';
  if (ending === 'stopped') return `The run stopped${said(issues[0]?.message ?? '')}`;
  return `The run was ${ending}.`;
}

const LINES: ForEachEvent<string> = {
  work_created: ({ branch, base_branch }) => `Created, to land on ${base_branch} from ${branch}.`,
  work_amended: ({ reason }) => `Amended${said(reason)}`,
  run_started: ({ options }) => (options.goal === 'complete' ? 'A run started.' : `A ${options.goal} was asked for.`),
  run_ended: runEnded,
  checkout_started: ({ base, worktree }) =>
    `Preparing ${worktree ? 'a worktree' : 'the checkout'}; the base is ${shortId(base.commit)}.`,
  checkout_prepared: ({ worktree }) => `The ${worktree ? 'worktree' : 'checkout'} is ready.`,
  pass_started: ({ pass, agent, model }) => `Pass ${pass} started (${model ? `${agent}, ${model}` : agent}).`,
  pass_finished: ({ claim, summary }) => `${CLAIMS[claim]}${said(summary)}`,
  agent_failed: ({ role, failure, retry_at_ms }) => {
    const then = retry_at_ms === null ? '' : `; waiting until ${new Date(retry_at_ms).toISOString().slice(0, 19)}Z`;
    return `The ${role} could not work (${failure.kind.replace('_', ' ')}${then})${said(failure.message)}`;
  },
  tree_captured: ({ candidate, by, files }) =>
    files
      ? `${CAPTURED[by]}: tree ${shortId(candidate.tree)}, ${plural(files, 'file')} changed from the base.`
      : 'Nothing differs from the base.',
  drift_noticed: ({ path }) => `${path} was edited. The edit has no effect on this work.`,
  validation_started: ({ id, purpose }) => `Running ${id} ${ON_TREE[purpose]}.`,
  validation_recorded: validated,
  guard_recorded: guarded,
  approval_given: ({ guard, by, reason }) => `The ${by} approves for ${guard}${said(reason)}`,
  held_out_recorded: ({ failed }) => `The held-out checks ${failed.length ? 'failed' : 'passed'}.`,
  exam_requested: ({ anew }) => `${anew ? 'A new' : 'An'} exam was asked for.`,
  exam_started: ({ agent, model }) => `The examiner started (${model ? `${agent}, ${model}` : agent}).`,
  exam_written: ({ files, dropped }) =>
    `The examiner wrote ${files ? plural(files, 'file') : 'no test'}${dropped ? `; ${plural(dropped, 'other change')} did not count` : ''}.`,
  exam_recorded: examRecorded,
  review_started: ({ tree, agent, model }) =>
    `Review of tree ${shortId(tree)} started (${model ? `${agent}, ${model}` : agent}).`,
  review_recorded: ({ result, summary, blockers, imported }) =>
    `${VERDICTS[result]}${imported ? ' (imported)' : ''}${said([summary, ...blockers.map(({ message }) => message)].join(' '))}`,
  ci_recorded: ({ name, status, commit }) => `Remote check ${oneLine(name)} on ${shortId(commit)}: ${status}.`,
  work_reopened: ({ summary, findings }) => `Reopened${said([summary, ...findings].join(' '))}`,
  landing_refused: ({ issue }) => `Nothing landed${said(issue.message)}`,
  pull_linked: ({ url }) => `Its pull request is ${oneLine(url)}.`,
  base_merged: ({ base, conflicts, pushed }) =>
    `Took in the ${pushed ? 'pull request' : 'base'} at ${shortId(pushed?.to ?? base.commit)}${conflicts.length ? `, with conflicts in ${some(conflicts)}` : ''}.`,
  merge_started: ({ to, strategy }) => `Landing tree ${shortId(to.tree)} (${strategy}).`,
  merge_aborted: () => 'The base did not move; nothing landed.',
  work_merged: ({ commit, by }) => `Merged${by === 'assay' ? '' : ' by someone else'} as ${shortId(commit)}.`,
  merge_undone: ({ commit }) => `The base no longer holds what was merged as ${shortId(commit)}.`,
  work_archived: ({ handed_off }) => (handed_off ? 'Archived, for someone else to land.' : 'Archived.'),
  work_abandoned: ({ reason }) => `Abandoned${said(reason)}`,
  ledger_mended: ({ cause, kept }) => `${REPAIRS[cause]}; see ${kept}.`,
};

/** An event in one line of plain text. The journal, `work log` and live progress all say the same. */
export const narrate = (event: WorkEvent): string => dispatch(LINES, event);

/** Events that the one after them says all about. */
export const isPreamble = ({ type }: WorkEvent): boolean =>
  type === 'validation_started' || type === 'checkout_prepared' || type === 'merge_started';

/** How something should strike a reader. The terminal and the dashboard each have a look for it. */
export type Tone = 'good' | 'bad' | 'wary' | 'busy' | 'quiet' | 'strong';

export const STATUS_TONES: Readonly<Record<WorkStatus, Tone>> = {
  created: 'busy',
  running: 'busy',
  interrupted: 'wary',
  stopped: 'bad',
  candidate: 'wary',
  awaiting_approval: 'wary',
  ready: 'good',
  reopened: 'wary',
  merged: 'good',
  archived: 'quiet',
  abandoned: 'quiet',
};

export function toneOf({ type, data }: WorkEvent): Tone | null {
  switch (type) {
    case 'validation_recorded':
      if (data.status === 'passed') return 'good';
      return data.purpose.endsWith('base') || isWithoutChange(data.purpose) ? 'wary' : 'bad';
    case 'guard_recorded':
      return data.outcome === 'pass' ? 'quiet' : data.outcome === 'fail' ? 'bad' : 'wary';
    case 'review_recorded':
      return data.result === 'PASS' ? 'good' : 'bad';
    case 'exam_recorded':
      return data.failed.length ? 'bad' : data.tests === 0 ? 'wary' : 'good';
    case 'pass_started':
    case 'exam_started':
    case 'review_started':
      return 'strong';
    case 'agent_failed':
    case 'drift_noticed':
    case 'merge_undone':
    case 'ledger_mended':
      return 'wary';
    default:
      return null;
  }
}
