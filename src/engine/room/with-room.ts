import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { pathsOf } from '../../core/tree.ts';
import { isHeldOut, type Purpose } from '../../core/work/records.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { borrow } from '../repository/borrow.ts';
import { holderOf } from '../repository/refs.ts';
import { presentTree } from '../repository/trees.ts';
import type { Carried } from './carry.ts';
import { enterCleanRoom, type Room } from './clean-room.ts';

/** For projects bound to their checkout: it is given the tree for as long as the checks take. */
const inCheckout = <A>(session: Session, tree: string, use: (room: Room) => Program<A>): Program<A> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = session;
    const top = (yield* holderOf(work.branch)) ?? (yield* Project).checkout;
    if (!(yield* git.head(top)).commit)
      return yield* failure('git_failed', `${top} has no commit.`, 'Check a branch out.');
    const sync = Effect.gen(function* () {
      const changes = yield* git.changes(yield* presentTree(work, top), tree);
      yield* git.restore(top, tree, pathsOf(changes));
      return false;
    });
    // What git ignores here is the user's, and stays.
    const room: Room = {
      top,
      setupFailure: null,
      tidy: sync,
      checkpoint: Effect.succeed(Effect.as(sync, true)),
      reset: Effect.as(sync, null),
      vacate: Effect.void,
    };
    const lent = yield* borrow(work, top, () => Effect.andThen(sync, use(room)));
    return lent.value;
  });

/** Runs something in a place that holds exactly `tree`. `parent` is the commit that git sees before it there. */
export const withRoom = <A>(
  session: Session,
  carried: Carried,
  { purpose, tree, parent }: { readonly purpose: Purpose; readonly tree: string; readonly parent: string },
  use: (room: Room) => Program<A>,
): Program<A> => {
  const secret = isHeldOut(purpose);
  if (!secret && !session.work.spec.workflow.execution.clean_room) return inCheckout(session, tree, use);
  return Effect.scoped(
    Effect.flatMap(enterCleanRoom(session, carried, tree, parent), (room) =>
      // Held-out files stay for no longer than their run: an agent can read the room.
      secret ? Effect.ensuring(use(room), Effect.ignore(room.vacate)) : use(room),
    ),
  );
};
