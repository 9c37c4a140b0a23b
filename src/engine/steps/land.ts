import * as Effect from 'effect/Effect';
import { some } from '../../core/text.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { makeMove, planMove } from '../repository/move.ts';
import { holderOf, tipOf } from '../repository/refs.ts';

/** Brings the base's checkout, or else the checkout that the work borrowed, to the base as it is after the landing. */
const followLanding = (work: Work, from: string, to: string): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const ofBase = yield* holderOf(work.baseBranch);
    const checkout = ofBase ?? (work.worktree ? null : yield* holderOf(work.branch));
    if (!checkout) return;
    const move = yield* planMove(work, checkout, ofBase ? from : ((yield* tipOf(work.branch)) ?? from), to);
    const { obstructions } = move;
    if (obstructions.length) yield* note(`Left your changes to ${some(obstructions)} as they are.`);
    if (!ofBase && obstructions.length) return;
    yield* makeMove(work, checkout, move);
    if (!ofBase) yield* git.setHead(checkout, work.baseBranch);
    // Whoever moved the base meanwhile has not brought these files along, or has just had them overwritten.
    const tip = yield* tipOf(work.baseBranch);
    if (tip && tip !== to) yield* followLanding(work, to, tip);
  });

/** Closes a `merge_started`, by what became of the base branch. It ends a merge, and recovers from a killed one. */
export const settleMerge = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.merging) return;
    const { from, to } = work.merging;
    const baseTip = yield* tipOf(work.baseBranch);
    const landed = baseTip !== null && (yield* (yield* Git).isAncestor(to.commit, baseTip));
    if (landed) yield* followLanding(work, from, baseTip);
    yield* session.decide({ kind: 'settle_merge', landed });
  }).pipe(Effect.uninterruptible);
