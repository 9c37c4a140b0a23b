import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { Issue } from '../../core/issue.ts';
import { verdictsOf } from '../../core/work/gate.ts';
import { isTimed, next, runsChecks, type Step, type Stop, timeLeftMs } from '../../core/work/next.ts';
import { endsOf, resultsOf, type Work } from '../../core/work/state.ts';
import type { SyncedRoom } from '../checks/clean-room.ts';
import { presentTree, presentTreeNear } from '../git/trees.ts';
import { type Program, sleepPart } from '../program.ts';
import { capture } from './capture.ts';
import type { Run } from './check-out.ts';
import { runExam } from './exam.ts';
import { examine } from './examine.ts';
import { checkHeldOut, guard } from './guard.ts';
import { mergeBase } from './merge-base.ts';
import { review } from './review.ts';
import { type RoomAhead, roomAhead } from './room-ahead.ts';
import { noteSurroundings } from './side-effects.ts';
import { pass } from './turn.ts';
import { hasUnconfinedBaseline, validateTree } from './validate.ts';

function perform(run: Run, step: Step, nowMs: number, ahead: RoomAhead, synced?: SyncedRoom): Program<unknown> {
  const { session, carried } = run;
  const { base, candidate } = endsOf(session.work);
  const baseline = resultsOf(session.work, 'base', base.tree);
  switch (step.kind) {
    case 'capture':
      return capture(run, ahead.begin);
    case 'merge_base':
      return mergeBase(run);
    case 'validate': {
      const about = step.purpose === 'base' ? { tree: base.tree } : { tree: candidate.tree, baseline, synced };
      return validateTree(session, carried, { purpose: step.purpose, parent: base.commit, ...about });
    }
    case 'guard':
      return guard(run, step.name);
    case 'held_out':
    case 'exam': {
      const soundTree = verdictsOf(session.work).find(({ sound_tree }) => sound_tree)?.sound_tree ?? candidate.tree;
      const check = step.kind === 'exam' ? runExam : checkHeldOut;
      return check(session, carried, { base, tree: candidate.tree, soundTree, baseline });
    }
    case 'pass':
      return Effect.zipRight(noteSurroundings(run), pass(run));
    case 'examine':
      return examine(run);
    case 'review':
      return review(run);
    case 'wait':
      return sleepPart(step.untilMs - nowMs);
  }
}

/** Such a step reads trees, and leaves the checkout alone. */
const onlyChecks = ({ spec }: Work, step: Step | Stop): boolean =>
  spec.workflow.execution.clean_room && runsChecks(step);

/** The one loop: gather the facts, ask `next`, act. Gives the reasons for stopping short, if there are any. */
export const drive = (run: Run): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const ahead = yield* roomAhead(run.session);
    for (let last: Step | null = null; ; ) {
      const { work } = run.session;
      const { candidate } = endsOf(work);
      let nowMs = yield* Clock.currentTimeMillis;
      let step = next(work, { nowMs, tree: candidate.tree });
      // Looking at the disk is the dear part of a step. A capture does so itself, and checks in a row need it once.
      const known = work.uncaptured || last?.kind === 'capture' || (last && onlyChecks(work, step));
      if (!known) {
        const present = yield* last ? presentTreeNear(work, run.checkout, candidate) : presentTree(work, run.checkout);
        nowMs = yield* Clock.currentTimeMillis;
        step = next(work, { nowMs, tree: present });
      }
      if (step.kind === 'stop') return step.issues;
      if ((step.kind === 'pass' || runsChecks(step)) && (yield* hasUnconfinedBaseline(work, run.carried)))
        step = { kind: 'validate', purpose: 'base' };
      const leftMs = isTimed(work, step) ? timeLeftMs(work, nowMs) : null;
      const chosen = step;
      const performed = ahead.during(chosen, (synced) => perform(run, chosen, nowMs, ahead, synced));
      yield* leftMs === null ? performed : Effect.timeoutOption(performed, leftMs);
      last = step;
    }
  }).pipe(Effect.scoped);
