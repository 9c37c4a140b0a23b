// A gated work has a branch and a worktree only while it runs. Between runs its pin alone holds the candidate.

import * as Effect from 'effect/Effect';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { branchRef, dossierRef, holderOf, pinRef, tipOf } from '../git/refs.ts';
import { planRemoval } from '../git/set-aside.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { worktreePath } from './checkout.ts';
import { removeLooseDossier } from './loose-dossier.ts';

/** Says why not, where that would lose something. */
const removeWorktree = (work: Work): Program<string | null> =>
  Effect.gen(function* () {
    const [holder, usual] = [yield* holderOf(work.branch), yield* worktreePath(work)];
    const [found] = yield* Files.inspect([usual]);
    if (!holder) return yield* Effect.as(found ? Effect.void : Git.removeCheckout(usual), null);
    if (holder !== (yield* Files.follow(usual))) return `${holder} has its branch checked out`;
    // Nobody has had one that was never finished.
    if (!work.checkout) return yield* Effect.as(Git.removeCheckout(holder), null);
    yield* removeLooseDossier(work, holder, [(yield* Git.resolve(dossierRef(work.id))) ?? []].flat());
    const removal = yield* planRemoval(work, holder, work.checkout.loose);
    return 'because' in removal ? `${holder} stays, as ${removal.because}` : yield* Effect.as(removal.remove, null);
  });

/** Safe to repeat. A pass that was cut short keeps its worktree, for the next run to capture. */
export const putAway = (work: Work): Program<void> =>
  Effect.gen(function* () {
    const tip = work.spec.gated && work.base && work.uncaptured !== 'executor' && (yield* tipOf(work.branch));
    if (!tip) return;
    const hindrance = yield* removeWorktree(work);
    if (hindrance) return yield* note(`${work.id} is not cleared away: ${hindrance}.`);
    if (!work.uncaptured) yield* Git.setRef(pinRef(work.id, 'candidate'), tip);
    yield* Git.setRef(branchRef(work.branch), null);
  }).pipe(Effect.uninterruptible);
