import { fingerprint } from '../../core/digest.ts';
import type { Issue } from '../../core/issue.ts';
import type { DataOf } from '../../core/work/events.ts';
import { assess } from '../../core/work/gate.ts';
import { next, type Step } from '../../core/work/next.ts';
import type { RunOptions } from '../../core/work/records.ts';
import { NO_SUBSTANCE } from '../../core/work/state.ts';
import { askGuard, checkHeldOut, validate } from './checks.ts';
import { objectId, type Stage } from './stage.ts';
import { type Cut, takePass, takeReview } from './turns.ts';

export const mergedTree = ({ main, candidate }: Stage): string => objectId('merged', main.tree, candidate.tree);

export function capture(stage: Stage): void {
  const { work, tree } = stage;
  const changed = tree !== stage.base.tree;
  stage.record({
    type: 'tree_captured',
    data: {
      candidate: stage.commitOf(tree),
      by: work.uncaptured ?? 'operator',
      files: changed ? 1 : 0,
      substance: changed ? fingerprint(tree) : NO_SUBSTANCE,
      conflicts: tree === stage.candidate.tree ? work.conflicts : [],
    },
  });
}

function mergeBase(stage: Stage): void {
  const { main: base, conflicts } = stage;
  stage.tree = mergedTree(stage);
  stage.conflicts = [];
  stage.record({ type: 'base_merged', data: { base, candidate: stage.commitOf(stage.tree), conflicts } });
}

function perform(stage: Stage, step: Step): Cut {
  if (step.kind === 'pass') return takePass(stage);
  if (step.kind === 'review') return takeReview(stage);
  if (step.kind === 'capture') capture(stage);
  else if (step.kind === 'merge_base') mergeBase(stage);
  else if (step.kind === 'validate') validate(stage, step.purpose, stage[step.purpose].tree);
  else if (step.kind === 'guard') askGuard(stage, step.name);
  else if (step.kind === 'held_out') checkHeldOut(stage, stage.candidate.tree);
  else stage.nowMs = step.untilMs;
}

export function endRun(stage: Stage, ending: DataOf<'run_ended'>['ending'], issues: ReadonlyArray<Issue> = []): void {
  stage.record({ type: 'run_ended', data: { ending, issues } });
}

/** The driver's loop, with the script in place of git, the agents and the checks. */
export function run(stage: Stage, options: RunOptions): void {
  const { work } = stage;
  const done = !work.refusedLanding && !work.uncaptured && !assess(work, stage.facts).length;
  if (options.goal === 'complete' ? done : !work.base) return;
  if (!stage.decide({ kind: 'start_run', options })) return;
  if (!work.base) {
    stage.tree = stage.main.tree;
    stage.conflicts = [];
    stage.record(
      { type: 'checkout_started', data: { base: stage.main, worktree: false } },
      { type: 'checkout_prepared', data: { worktree: false, loose: [] } },
    );
  }
  for (;;) {
    const step = next(stage.work, stage);
    if (step.kind === 'stop') return void endRun(stage, step.issues.length ? 'stopped' : 'ready', step.issues);
    const cut = perform(stage, step);
    if (cut === 'killed') return;
    if (cut === 'interrupted') {
      if (stage.work.uncaptured) capture(stage);
      return void endRun(stage, cut);
    }
  }
}
