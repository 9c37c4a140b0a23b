import * as Either from 'effect/Either';
import * as Struct from 'effect/Struct';
import fc from 'fast-check';
import { fingerprint } from '../../core/digest.ts';
import { errorOf } from '../../core/errors.ts';
import { MUTANTS, PROOF_GUARDS, WITNESS } from '../../core/guards/proof.ts';
import { type Concern, concern, TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { type Role, type Validation, validationsOf } from '../../core/spec/work-spec.ts';
import { readReview } from '../../core/work/answers.ts';
import { decide, landingIssues } from '../../core/work/decide.ts';
import type { DataOf } from '../../core/work/events.ts';
import { examVerdictOf } from '../../core/work/exam.ts';
import {
  assess,
  failedGuardsOf,
  isWaivable,
  requestsOf,
  reviewerApproval,
  reviewerRequest,
} from '../../core/work/gate.ts';
import { next, retryAtMs, type Step, timeLeftMs } from '../../core/work/next.ts';
import { NO_USAGE, type Purpose, type RunOptions, type Usage, type ValidationResult } from '../../core/work/records.ts';
import { dueInReview, isFinished, NO_SUBSTANCE } from '../../core/work/state.ts';
import {
  type LedgerAct,
  type LedgerScript,
  OUTCOMES,
  objectId,
  PLAIN_CONTRACT,
  type SampleLedger,
  ScriptState,
  TURN_FAILURES,
  type TurnFailure,
  workSpec,
} from './script.ts';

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
const validate = (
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

function checkHeldOut(state: ScriptState, tree: string): void {
  const hidden = state.work.spec.contract.validations.filter(({ held_out }) => held_out);
  const failed = validate(state, 'held_out', objectId('held out', tree), hidden);
  state.record({ type: 'held_out_recorded', data: { tree, failed, idle: false } });
}

function askGuard(state: ScriptState, guard: string): void {
  const { tree } = state.candidate;
  const outcome = state.outcome(PROOF_GUARDS.includes(guard) ? 'proofs' : 'guards');
  const isRed = guard === WITNESS && outcome === 'pass' && state.script.baseline !== 'passed';
  const witnesses = (isRed ? validate(state, 'base_again', state.base.tree) : []).map((check) => ({
    check,
    tests: [],
  }));
  const noticed_by = outcome === 'pass' ? (validationsOf(state.work.spec)[0]?.id ?? null) : null;
  const mutant = { path: 'src/a.js', line: 1, function: 'a', description: '`a + b` became `a - b`', noticed_by };
  const proof = {
    ...(guard === WITNESS && { witnesses }),
    ...(guard === MUTANTS && { mutants: { duration_ms: 0, tried: [mutant], untried: [] } }),
  };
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
    data: { guard, tree, outcome, subject, concerns, omitted: 0, watched: [], sound_tree: null, ...proof },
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

function takeExaminersTurn(state: ScriptState): RunCut {
  const outcome = state.outcome('examiners');
  state.record({ type: 'exam_started', data: { tree: state.candidate.tree, ...agentUsed(state, 'review') } });
  takeTime(state);
  if (isTurnFailure(outcome)) return failTurn(state, 'examiner', outcome);
  const files = outcome === 'written' ? 1 : 0;
  const data = { exam: state.artifact('exam'), files, dropped: 0, usage: USAGE, log: state.artifact('log') };
  state.record({ type: 'exam_written', data });
}

/** The test that a scripted reviewer dismisses. */
const WRONG_TEST = { key: fingerprint('wrong'), test: 'expects too much', reason: 'The task does not call for it.' };

function runExam(state: ScriptState, tree: string): void {
  const failed = { passed: [], failed: [fingerprint('right')], dismissed: [WRONG_TEST.key] }[state.outcome('exams')];
  const data = { tree, tests: 2, failed, red_on_base: true, report: state.artifact('report') };
  state.record({ type: 'exam_recorded', data });
}

function takeReview(state: ScriptState): RunCut {
  const result = state.outcome('reviews');
  const { work } = state;
  const { tree } = state.candidate;
  state.record({ type: 'review_started', data: { tree, ...agentUsed(state, 'review') } });
  takeTime(state);
  if (isTurnFailure(result)) return failTurn(state, 'reviewer', result);
  const obligations = dueInReview(work);
  const answer = { result, summary: SUMMARY, met: result === 'PASS' ? obligations : [] };
  const verdict = readReview(result === 'INVALID' ? null : JSON.stringify(answer), obligations);
  const citations = reviewerRequest(work)?.paths.map((path) => ({ path, requirement: obligations[0] ?? '' }));
  const approval = result === 'PASS' && reviewerApproval(work, citations ?? []);
  const dismisses = result !== 'INVALID' && examVerdictOf(work, tree)?.failed.includes(WRONG_TEST.key);
  const data = {
    tree,
    ...verdict,
    usage: USAGE,
    log: state.artifact('log'),
    ...(dismisses && { dismissed: [WRONG_TEST] }),
  };
  state.record({ type: 'review_recorded', data });
  if (approval) state.record({ type: 'approval_given', data: approval });
}

const mergedTree = ({ main, candidate }: ScriptState): string => objectId('merged', main.tree, candidate.tree);

function capture(state: ScriptState): void {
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
  if (step.kind === 'examine') return takeExaminersTurn(state);
  if (step.kind === 'capture') capture(state);
  else if (step.kind === 'merge_base') mergeBase(state);
  else if (step.kind === 'validate') validate(state, step.purpose, state[step.purpose].tree);
  else if (step.kind === 'guard') askGuard(state, step.name);
  else if (step.kind === 'held_out') checkHeldOut(state, state.candidate.tree);
  else if (step.kind === 'exam') runExam(state, state.candidate.tree);
  else state.nowMs = step.untilMs;
}

function endRun(state: ScriptState, ending: DataOf<'run_ended'>['ending'], issues: ReadonlyArray<Issue> = []): void {
  state.record({ type: 'run_ended', data: { ending, issues } });
}

/** The driver's loop, with the script in place of git, the agents and the checks. */
function run(state: ScriptState, options: RunOptions): void {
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

const CONFLICT = issue('merge_conflict', "The work conflicts with today's main.", 'Resume the work.');

/** Goes as far as announcing the merge. */
function startMerge(state: ScriptState): void {
  const { work, main, conflicts } = state;
  if (isFinished(work) || assess(work, state.facts).length) return;
  const moved = main.tree !== state.base.tree;
  const tree = moved ? mergedTree(state) : state.candidate.tree;
  if (moved && !conflicts.length) {
    const failed = validate(state, 'merged', tree);
    if (work.spec.held_out && !failed.length) checkHeldOut(state, tree);
    if (work.exam?.files && !failed.length) runExam(state, tree);
  }
  const [refusal] = conflicts.length ? [CONFLICT] : landingIssues(state.work, main.tree, tree);
  const strategy = work.spec.workflow.handoff.merge;
  if (refusal) state.record({ type: 'landing_refused', data: { base_commit: main.commit, issue: refusal } });
  else state.decide({ kind: 'merge', from: main.commit, to: state.commitOf(tree), strategy, baseTree: main.tree });
}

function moveBase(state: ScriptState): void {
  state.main = state.commitOf(state.edited(state.main.tree));
}

/** What happens behind Assay's back. */
const ACCIDENTS = {
  edit_branch: (state: ScriptState): void => {
    if (state.work.base) state.tree = state.edited(state.tree);
  },
  move_base: moveBase,
  conflict_base: (state: ScriptState): void => {
    moveBase(state);
    state.conflicts = ['src/a.js'];
  },
  tear_line: (state: ScriptState): void =>
    state.record({ type: 'ledger_mended', data: { cause: 'torn_line', kept: 'events.jsonl.torn' } }),
};

const recordCi = (state: ScriptState, status: 'passed' | 'failed'): boolean =>
  state.decide({ kind: 'record_ci', ...state.candidate, name: 'CI', status, url: null });

const COMMANDS: Record<Exclude<LedgerAct, keyof typeof ACCIDENTS>, (state: ScriptState) => void> = {
  run: (state) => run(state, { goal: 'complete' }),
  run_unreviewed: (state) => run(state, { goal: 'complete', review_budget: 0 }),
  run_examined: (state) => {
    state.decide({ kind: 'request_exam', anew: false });
    run(state, { goal: 'complete' });
  },
  review: (state) => run(state, { goal: 'review' }),
  approve: (state) => {
    const waivable = failedGuardsOf(state.work).filter(isWaivable);
    for (const { guard } of [...requestsOf(state.work), ...waivable])
      state.decide({ kind: 'approve', guard, reason: 'It is meant.' });
  },
  reopen: (state) => state.decide({ kind: 'reopen', summary: 'One case is missing.', findings: [] }),
  amend: (state) => {
    const { spec } = state.work;
    const texts = { ...spec.texts, brief: state.artifact('brief') };
    state.decide({ kind: 'amend', spec: { ...spec, texts }, reason: 'The brief was unclear.' });
  },
  ci_passed: (state) => recordCi(state, 'passed'),
  ci_failed: (state) => recordCi(state, 'failed'),
  merge: (state) => {
    startMerge(state);
    const { merging } = state.work;
    if (merging) state.record({ type: 'work_merged', data: { commit: merging.to.commit, by: 'assay' } });
  },
  merge_killed: startMerge,
  merge_elsewhere: (state) => state.decide({ kind: 'acknowledge_merge', commit: state.commitOf(state.tree).commit }),
  open_pull: (state) => {
    const { work } = state;
    if (work.pull || isFinished(work) || assess(work, state.facts).length) return;
    state.record({ type: 'pull_linked', data: { url: 'https://forge.example/team/sample/pulls/1' } });
  },
  comment_on_pull: (state) => {
    const origin = { source: 'forge', id: `comment-${state.events.length}` } as const;
    if (state.work.pull) state.decide({ kind: 'reopen', summary: 'Name it better.', findings: [], origin });
  },
  push_to_pull: (state) => {
    if (!state.work.pull || isFinished(state.work) || state.work.uncaptured) return;
    const { base, candidate: before } = state;
    state.tree = state.edited(before.tree);
    const candidate = state.commitOf(state.tree);
    const pushed = { from: before.commit, to: candidate.commit };
    state.record({ type: 'base_merged', data: { base, candidate, conflicts: [], pushed } });
  },
  merge_pull: (state) => {
    const { pull } = state.work;
    if (pull) state.decide({ kind: 'acknowledge_merge', commit: state.commitOf(state.tree).commit, pull });
  },
  undo_merge: (state) => {
    const { merged } = state.work;
    if (merged && !merged.pull) state.record({ type: 'merge_undone', data: { commit: merged.commit } });
  },
  archive: (state) => state.decide({ kind: 'archive', handedOff: false }),
  hand_off: (state) => state.decide({ kind: 'archive', handedOff: true }),
  abandon: (state) => {
    const { work } = state;
    if (work.base && !isFinished(work) && (work.uncaptured || state.tree !== state.candidate.tree)) capture(state);
    state.decide({ kind: 'abandon', reason: 'It is no longer needed.' });
  },
  edit_contract: (state) => {
    if (isFinished(state.work)) return;
    const path = `docs/exec-plans/active/${state.work.id}/Contract.md`;
    state.record({ type: 'drift_noticed', data: { path, kept: state.artifact('edit') } });
  },
};

const isAccident = (act: LedgerAct): act is keyof typeof ACCIDENTS => Object.hasOwn(ACCIDENTS, act);

function perform(state: ScriptState, act: LedgerAct): void {
  state.nowMs += 1000;
  if (isAccident(act)) {
    ACCIDENTS[act](state);
    return;
  }
  // Every command first closes what a killed one left open.
  if (state.work.run) endRun(state, 'killed');
  if (state.work.merging) state.record({ type: 'merge_aborted', data: {} });
  COMMANDS[act](state);
}

const ACTS = [...Object.keys(COMMANDS), ...Object.keys(ACCIDENTS)] as ReadonlyArray<LedgerAct>;

export const textOf = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join('');

/** The ledger of a work named `example`. The real `decide` and `next` choose each step, and the script its outcome. */
export function scriptedLedger(script: LedgerScript = {}): SampleLedger {
  const { acts = ['run'], until = Infinity } = script;
  const state = new ScriptState(script);
  const current = workSpec(script);
  const spec = script.beforeGrants ? { ...current, workflow: Struct.omit(current.workflow, 'sandbox') } : current;
  const work = { id: 'example', base_branch: 'main', branch: 'assay/example', spec };
  state.record(...Either.getOrThrowWith(decide(null, { kind: 'create', ...work }), errorOf));
  for (const act of acts) {
    if (!ACTS.includes(act)) throw new RangeError(`There is no act ${act}. Use one of: ${ACTS.join(', ')}.`);
    perform(state, act);
  }
  const length = typeof until === 'number' ? until : state.events.find(({ type }) => type === until)?.seq;
  if (length === undefined) throw new RangeError(`The script never leads to ${until}.`);
  return { text: textOf(state.lines.slice(0, length)), events: state.events.slice(0, length) };
}

/** The first value comes up most, and the others shrink to it. */
const mostly = <const All extends readonly [unknown, ...unknown[]]>(
  ...[usual, ...others]: All
): fc.Arbitrary<All[number]> => fc.oneof({ withCrossShrink: true }, fc.constant(usual), fc.constantFrom(...others));

const listOf = <A>(item: fc.Arbitrary<A>, maxLength: number): fc.Arbitrary<A[]> =>
  fc.array(item, { maxLength, size: 'max' });

const CONTRACTS = [
  `${PLAIN_CONTRACT}  - expect: red-first\n- VAL-2: \`npm run lint\`\n  - reuse: never\n`,
  `${PLAIN_CONTRACT}- VAL-2: \`npm run secret\`\n  - held-out: true\n## Completion Checklist\n- [ ] It is documented.\n`,
];

const WORKFLOWS = [
  '## Execution\n- max_iterations: 2\n## Review\n- budget: 2\n',
  '## Execution\n- max_tokens: 3000\n## Handoff\n- merge: squash\n',
  '## Execution\n- max_time: 4m\n',
  '## Review\n- test_changes: reviewer\n',
  '## Review\n- examine: on\n',
  '## Sandbox\n- ports: 5432\n- env: DATABASE_URL\n- read: `~/data`\n- write: `/var/cache/build`\n- withhold: network\n',
  '## Execution\n- validation_sandbox: off\n## Sandbox\n- agents: off\n',
];

/** Acts that belong together. Left to chance, they would seldom meet. */
const EPISODES: ReadonlyArray<ReadonlyArray<LedgerAct>> = [
  ['run'],
  ['run', 'approve'],
  ['run', 'reopen'],
  ['run', 'merge_killed'],
  ['run', 'move_base', 'merge'],
  ['run', 'conflict_base', 'merge', 'run'],
  ['run', 'approve', 'merge', 'archive'],
  ['run', 'merge', 'undo_merge'],
  ['run', 'open_pull', 'comment_on_pull', 'run', 'push_to_pull', 'merge_pull'],
];

const episodes = fc.oneof(
  fc.constantFrom(...EPISODES),
  fc.constantFrom(...ACTS).map((act) => [act]),
);

const scripts: fc.Arbitrary<LedgerScript> = fc.record({
  // Every start of a ledger is one too, since a process can die after any line.
  until: fc.integer({ min: 1, max: 300 }),
  acts: listOf(episodes, 6).map((each) => each.flat()),
  contract: mostly(undefined, ...CONTRACTS),
  workflow: mostly(undefined, ...WORKFLOWS),
  baseline: mostly('failed', 'failed', 'passed'),
  passes: listOf(mostly(...OUTCOMES.passes), 4),
  validations: listOf(mostly(...OUTCOMES.validations), 4),
  guards: listOf(mostly(...OUTCOMES.guards), 8),
  proofs: listOf(mostly(...OUTCOMES.proofs), 4),
  examiners: listOf(mostly(...OUTCOMES.examiners), 2),
  exams: listOf(mostly(...OUTCOMES.exams), 3),
  reviews: listOf(mostly(...OUTCOMES.reviews), 3),
  beforeGrants: mostly(false, true),
});

/** Has fast-check report a counterexample in these words, and not as pages of JSON. */
export const shownAs = <A extends object>(value: A, words: () => string): A =>
  Object.defineProperty(value, fc.toStringMethod, { value: words });

/** Ledgers of works in every status. A counterexample prints as the call of `scriptedLedger` that makes it again. */
export const validLedgers = (): fc.Arbitrary<SampleLedger> =>
  scripts.map((script) => shownAs(scriptedLedger(script), () => `scriptedLedger(${JSON.stringify(script)})`));
