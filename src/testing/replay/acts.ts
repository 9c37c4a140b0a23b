import { issue } from '../../core/issue.ts';
import { landingIssues } from '../../core/work/decide.ts';
import { assess } from '../../core/work/gate.ts';
import { requestsOf } from '../../core/work/guarding.ts';
import { isFinished } from '../../core/work/state.ts';
import { checkHeldOut, validate } from './checks.ts';
import { capture, endRun, mergedTree, run } from './run.ts';
import type { Act } from './script.ts';
import type { Stage } from './stage.ts';

const CONFLICT = issue('merge_conflict', "The work conflicts with today's main.", 'Resume the work.');

/** Goes as far as announcing the merge. */
function startMerge(stage: Stage): void {
  const { work, main, conflicts } = stage;
  if (isFinished(work) || assess(work, stage.facts).length) return;
  const moved = main.tree !== stage.base.tree;
  const tree = moved ? mergedTree(stage) : stage.candidate.tree;
  if (moved && !conflicts.length) {
    const failed = validate(stage, 'merged', tree);
    if (work.spec.held_out && !failed.length) checkHeldOut(stage, tree);
  }
  const [refusal] = conflicts.length ? [CONFLICT] : landingIssues(stage.work, main.tree, tree);
  const strategy = work.spec.workflow.handoff.merge;
  if (refusal) stage.record({ type: 'landing_refused', data: { base_commit: main.commit, issue: refusal } });
  else stage.decide({ kind: 'merge', from: main.commit, to: stage.commitOf(tree), strategy, baseTree: main.tree });
}

function moveBase(stage: Stage): void {
  stage.main = stage.commitOf(stage.edited(stage.main.tree));
}

/** What happens behind Assay's back. */
const ACCIDENTS = {
  edit_branch: (stage: Stage): void => {
    if (stage.work.base) stage.tree = stage.edited(stage.tree);
  },
  move_base: moveBase,
  conflict_base: (stage: Stage): void => {
    moveBase(stage);
    stage.conflicts = ['src/a.js'];
  },
  tear_line: (stage: Stage): void =>
    stage.record({ type: 'ledger_mended', data: { cause: 'torn_line', kept: 'events.jsonl.torn' } }),
};

const recordCi = (stage: Stage, status: 'passed' | 'failed'): boolean =>
  stage.decide({ kind: 'record_ci', ...stage.candidate, name: 'CI', status, url: null });

const COMMANDS: Record<Exclude<Act, keyof typeof ACCIDENTS>, (stage: Stage) => void> = {
  run: (stage) => run(stage, { goal: 'complete' }),
  run_unreviewed: (stage) => run(stage, { goal: 'complete', review_budget: 0 }),
  review: (stage) => run(stage, { goal: 'review' }),
  approve: (stage) => {
    for (const { guard } of requestsOf(stage.work)) stage.decide({ kind: 'approve', guard, reason: 'It is meant.' });
  },
  reopen: (stage) => stage.decide({ kind: 'reopen', summary: 'One case is missing.', findings: [] }),
  amend: (stage) => {
    const { spec } = stage.work;
    const texts = { ...spec.texts, brief: stage.artifact('brief') };
    stage.decide({ kind: 'amend', spec: { ...spec, texts }, reason: 'The brief was unclear.' });
  },
  ci_passed: (stage) => recordCi(stage, 'passed'),
  ci_failed: (stage) => recordCi(stage, 'failed'),
  merge: (stage) => {
    startMerge(stage);
    const { merging } = stage.work;
    if (merging) stage.record({ type: 'work_merged', data: { commit: merging.to.commit, by: 'assay' } });
  },
  merge_killed: startMerge,
  merge_elsewhere: (stage) => stage.decide({ kind: 'acknowledge_merge', commit: stage.commitOf(stage.tree).commit }),
  undo_merge: (stage) => {
    const { merged } = stage.work;
    if (merged) stage.record({ type: 'merge_undone', data: { commit: merged.commit } });
  },
  archive: (stage) => stage.decide({ kind: 'archive', handedOff: false }),
  hand_off: (stage) => stage.decide({ kind: 'archive', handedOff: true }),
  abandon: (stage) => {
    const { work } = stage;
    if (work.base && !isFinished(work) && (work.uncaptured || stage.tree !== stage.candidate.tree)) capture(stage);
    stage.decide({ kind: 'abandon', reason: 'It is no longer needed.' });
  },
  edit_contract: (stage) => {
    if (isFinished(stage.work)) return;
    const path = `docs/exec-plans/active/${stage.work.id}/Contract.md`;
    stage.record({ type: 'drift_noticed', data: { path, kept: stage.artifact('edit') } });
  },
};

const isAccident = (act: Act): act is keyof typeof ACCIDENTS => Object.hasOwn(ACCIDENTS, act);

export function perform(stage: Stage, act: Act): void {
  stage.nowMs += 1000;
  if (isAccident(act)) {
    ACCIDENTS[act](stage);
    return;
  }
  // Every command first closes what a killed one left open.
  if (stage.work.run) endRun(stage, 'killed');
  if (stage.work.merging) stage.record({ type: 'merge_aborted', data: {} });
  COMMANDS[act](stage);
}

export const ACTS = [...Object.keys(COMMANDS), ...Object.keys(ACCIDENTS)] as ReadonlyArray<Act>;
