import * as Either from 'effect/Either';
import fc from 'fast-check';
import { errorOf } from '../../core/errors.ts';
import { issue } from '../../core/issue.ts';
import { decide, landingIssues } from '../../core/work/decide.ts';
import { assess, requestsOf } from '../../core/work/gate.ts';
import { isFinished } from '../../core/work/state.ts';
import { capture, checkHeldOut, endRun, mergedTree, run, validate } from './run.ts';
import {
  type LedgerAct,
  type LedgerScript,
  OUTCOMES,
  PLAIN_CONTRACT,
  type SampleLedger,
  ScriptState,
  workSpec,
} from './script.ts';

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
  review: (state) => run(state, { goal: 'review' }),
  approve: (state) => {
    for (const { guard } of requestsOf(state.work)) state.decide({ kind: 'approve', guard, reason: 'It is meant.' });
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
  undo_merge: (state) => {
    const { merged } = state.work;
    if (merged) state.record({ type: 'merge_undone', data: { commit: merged.commit } });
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
  const work = { id: 'example', base_branch: 'main', branch: 'assay/example', spec: workSpec(script) };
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
  reviews: listOf(mostly(...OUTCOMES.reviews), 3),
});

/** Has fast-check report a counterexample in these words, and not as pages of JSON. */
export const shownAs = <A extends object>(value: A, words: () => string): A =>
  Object.defineProperty(value, fc.toStringMethod, { value: words });

/** Ledgers of works in every status. A counterexample prints as the call of `scriptedLedger` that makes it again. */
export const validLedgers = (): fc.Arbitrary<SampleLedger> =>
  scripts.map((script) => shownAs(scriptedLedger(script), () => `scriptedLedger(${JSON.stringify(script)})`));
