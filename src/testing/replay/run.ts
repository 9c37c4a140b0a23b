import { fingerprint } from '../../core/digest.ts';
import { type Concern, concern, TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import type { Issue } from '../../core/issue.ts';
import { obligationsOf, type Role, type Validation, validationsOf } from '../../core/spec/work-spec.ts';
import { readReview } from '../../core/work/answers.ts';
import type { DataOf } from '../../core/work/events.ts';
import { assess, reviewerApproval, reviewerRequest } from '../../core/work/gate.ts';
import { next, retryAtMs, type Step, timeLeftMs } from '../../core/work/next.ts';
import { NO_USAGE, type Purpose, type RunOptions, type Usage, type ValidationResult } from '../../core/work/records.ts';
import { NO_SUBSTANCE } from '../../core/work/state.ts';
import { objectId, type ScriptState, TURN_FAILURES, type TurnFailure } from './script.ts';

function check(state: ScriptState, purpose: Purpose, tree: string, { id, reuse }: Validation): ValidationResult {
  const key = fingerprint([tree, id]);
  const replaced = state.events.findLast(
    ({ type, data }) => type === 'validation_recorded' && data.id === id && data.tree === tree,
  );
  const about = { purpose, tree, id, key, supersedes: replaced?.seq ?? null };
  const earlier = reuse && state.work.reusable.find((result) => result.key === key);
  if (earlier) {
    const { seq: _seq, ...result } = earlier;
    return { ...result, ...about, reused: true };
  }
  state.record({ type: 'validation_started', data: { purpose, tree, id } });
  const onBase = tree === state.base.tree;
  const status = onBase ? (state.script.baseline ?? 'failed') : state.outcome('validations');
  return {
    ...about,
    status,
    detail: status.replace('_', ' '),
    duration_ms: 0,
    log: state.artifact('log'),
    reused: false,
    flaky: false,
    flaky_tests: [],
    census: null,
    left_files: false,
  };
}

/** Gives the IDs of those that did not pass. */
export const validate = (
  state: ScriptState,
  purpose: Purpose,
  tree: string,
  validations: ReadonlyArray<Validation> = validationsOf(state.work.spec),
): ReadonlyArray<string> =>
  validations.flatMap((validation) => {
    const data = check(state, purpose, tree, validation);
    state.record({ type: 'validation_recorded', data });
    return data.status === 'passed' ? [] : [data.id];
  });

export function checkHeldOut(state: ScriptState, tree: string): void {
  const hidden = state.work.spec.contract.validations.filter(({ held_out }) => held_out);
  const failed = validate(state, 'held_out', objectId('held out', tree), hidden);
  state.record({ type: 'held_out_recorded', data: { tree, failed, idle: false } });
}

function askGuard(state: ScriptState, guard: string): void {
  const { tree } = state.candidate;
  const outcome = state.outcome('guards');
  const path = guard === TEST_INTEGRITY ? 'test/a.test.js' : 'WORKFLOW.md';
  const change = { message: `${path} was changed.`, paths: [path] };
  const concerns: ReadonlyArray<Concern> = {
    pass: [],
    fail: [concern({ ...change, standing: 'undeclared' })],
    needs_approval: [concern({ ...change, standing: 'approvable', reason: 'The task calls for it.' })],
  }[outcome];
  const subject = fingerprint([concerns, tree]);
  state.record({
    type: 'guard_recorded',
    data: { guard, tree, outcome, subject, concerns, omitted: 0, watched: [], sound_tree: null },
  });
}

const TURN_MS = 60_000;
const USAGE: Usage = { input_tokens: 900, cached_input_tokens: 600, output_tokens: 100 };
/** Readers must cope with whatever an agent says. */
const SUMMARY = 'Did “it”:\n\t"naïve" \\ 😀';

/** How a step ended the run, if it did. */
type RunCut = 'interrupted' | 'killed' | undefined;

const isTurnFailure = (outcome: string): outcome is TurnFailure => TURN_FAILURES.some((each) => each === outcome);

function agentUsed(state: ScriptState, section: 'execution' | 'review'): Omit<DataOf<'review_started'>, 'tree'> {
  const { agent, model } = state.work.spec.workflow[section];
  return { agent, model, prompt: state.artifact('prompt') };
}

function takeTime(state: ScriptState): void {
  state.nowMs += Math.min(TURN_MS, timeLeftMs(state.work, state.nowMs) ?? TURN_MS);
}

function failTurn(state: ScriptState, role: Role, kind: TurnFailure): RunCut {
  if (kind === 'interrupted' || kind === 'killed') return kind;
  const failure = { kind, message: 'The provider refused the request.', resets_at_ms: null };
  const retry_at_ms = retryAtMs(state.work, failure, state.nowMs);
  const log = state.artifact('log');
  state.record({ type: 'agent_failed', data: { role, failure, retry_at_ms, usage: NO_USAGE, log } });
}

function takePass(state: ScriptState): RunCut {
  const outcome = state.outcome('passes');
  const pass = state.work.iterations + 1;
  const operator_files = state.artifact('operator files');
  state.record({ type: 'pass_started', data: { pass, ...agentUsed(state, 'execution'), operator_files } });
  takeTime(state);
  if (!['idle', 'overloaded', 'login'].includes(outcome)) state.tree = state.edited(state.tree);
  if (isTurnFailure(outcome)) return failTurn(state, 'executor', outcome);
  const claim = outcome === 'idle' ? 'complete' : outcome;
  state.record({
    type: 'pass_finished',
    data: { pass, claim, summary: SUMMARY, test_changes: [], usage: USAGE, log: state.artifact('log') },
  });
}

function takeReview(state: ScriptState): RunCut {
  const result = state.outcome('reviews');
  const { work } = state;
  const { tree } = state.candidate;
  state.record({ type: 'review_started', data: { tree, ...agentUsed(state, 'review') } });
  takeTime(state);
  if (isTurnFailure(result)) return failTurn(state, 'reviewer', result);
  const obligations = obligationsOf(work.spec).map(({ id }) => id);
  const answer = { result, summary: SUMMARY, met: result === 'PASS' ? obligations : [] };
  const verdict = readReview(result === 'INVALID' ? null : JSON.stringify(answer), obligations);
  const citations = reviewerRequest(work)?.paths.map((path) => ({ path, requirement: obligations[0] ?? '' }));
  const approval = result === 'PASS' && reviewerApproval(work, citations ?? []);
  state.record({ type: 'review_recorded', data: { tree, ...verdict, usage: USAGE, log: state.artifact('log') } });
  if (approval) state.record({ type: 'approval_given', data: approval });
}

export const mergedTree = ({ main, candidate }: ScriptState): string => objectId('merged', main.tree, candidate.tree);

export function capture(state: ScriptState): void {
  const { work, tree } = state;
  const changed = tree !== state.base.tree;
  state.record({
    type: 'tree_captured',
    data: {
      candidate: state.commitOf(tree),
      by: work.uncaptured ?? 'operator',
      files: changed ? 1 : 0,
      substance: changed ? fingerprint(tree) : NO_SUBSTANCE,
      conflicts: tree === state.candidate.tree ? work.conflicts : [],
    },
  });
}

function mergeBase(state: ScriptState): void {
  const { main: base, conflicts } = state;
  state.tree = mergedTree(state);
  state.conflicts = [];
  state.record({ type: 'base_merged', data: { base, candidate: state.commitOf(state.tree), conflicts } });
}

function takeStep(state: ScriptState, step: Step): RunCut {
  if (step.kind === 'pass') return takePass(state);
  if (step.kind === 'review') return takeReview(state);
  if (step.kind === 'capture') capture(state);
  else if (step.kind === 'merge_base') mergeBase(state);
  else if (step.kind === 'validate') validate(state, step.purpose, state[step.purpose].tree);
  else if (step.kind === 'guard') askGuard(state, step.name);
  else if (step.kind === 'held_out') checkHeldOut(state, state.candidate.tree);
  else state.nowMs = step.untilMs;
}

export function endRun(
  state: ScriptState,
  ending: DataOf<'run_ended'>['ending'],
  issues: ReadonlyArray<Issue> = [],
): void {
  state.record({ type: 'run_ended', data: { ending, issues } });
}

/** The driver's loop, with the script in place of git, the agents and the checks. */
export function run(state: ScriptState, options: RunOptions): void {
  const { work } = state;
  const done = !work.refusedLanding && !work.uncaptured && !assess(work, state.facts).length;
  if (options.goal === 'complete' ? done : !work.base) return;
  if (!state.decide({ kind: 'start_run', options })) return;
  if (!work.base) {
    state.tree = state.main.tree;
    state.conflicts = [];
    state.record(
      { type: 'checkout_started', data: { base: state.main, worktree: false } },
      { type: 'checkout_prepared', data: { worktree: false, loose: [] } },
    );
  }
  for (;;) {
    const step = next(state.work, state);
    if (step.kind === 'stop') return void endRun(state, step.issues.length ? 'stopped' : 'ready', step.issues);
    const cut = takeStep(state, step);
    if (cut === 'killed') return;
    if (cut === 'interrupted') {
      if (state.work.uncaptured) capture(state);
      return void endRun(state, cut);
    }
  }
}
