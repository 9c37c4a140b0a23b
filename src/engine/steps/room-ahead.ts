// Committing a pass keeps one core busy, and so does syncing a clean room to its tree. The two are done side by side.
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Fiber from 'effect/Fiber';
import * as Scope from 'effect/Scope';
import type { TreeId } from '../../core/primitives.ts';
import type { Step } from '../../core/work/next.ts';
import { endsOf } from '../../core/work/state.ts';
import { type SyncedRoom, syncRoom } from '../checks/clean-room.ts';
import { accessOf } from '../checks/confine.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';

export interface RoomAhead {
  /** Claims a room and starts to sync it to the tree that is being captured. */
  readonly begin: (tree: TreeId) => Program<void>;
  /** Lends that room to the very next step, if it validates that tree. Either way the room is then given back. */
  readonly during: <A>(step: Step, perform: (room?: SyncedRoom) => Program<A>) => Program<A>;
}

export const roomAhead = (session: Session): Effect.Effect<RoomAhead, never, Scope.Scope> =>
  Effect.gen(function* () {
    let held: { readonly scope: Scope.CloseableScope; readonly sync: Fiber.Fiber<SyncedRoom | undefined> } | undefined;
    const release = Effect.suspend(() => {
      const last = held;
      held = undefined;
      return last ? Effect.zipRight(Fiber.interrupt(last.sync), Scope.close(last.scope, Exit.void)) : Effect.void;
    }).pipe(Effect.uninterruptible);
    yield* Effect.addFinalizer(() => release);

    return {
      begin: (tree) =>
        Effect.gen(function* () {
          const { workflow } = session.work.spec;
          const { base, candidate } = endsOf(session.work);
          // Ports are taken before a room, and may be waited for.
          if (!workflow.execution.clean_room || accessOf(workflow).ports.length || tree === candidate.tree) return;
          const scope = yield* Scope.make();
          // The validation meets the same failure, and reports it.
          const syncing = Effect.orElseSucceed(syncRoom(session.id, tree, base.commit), () => undefined);
          held = { scope, sync: yield* syncing.pipe(Scope.extend(scope), Effect.interruptible, Effect.forkDaemon) };
        }).pipe(Effect.uninterruptible),

      during: (step, perform) =>
        Effect.gen(function* () {
          const isOfCandidate = step.kind === 'validate' && step.purpose !== 'base';
          const room = held && isOfCandidate ? yield* Fiber.join(held.sync) : undefined;
          const { base, candidate } = endsOf(session.work);
          const fits = room?.tree === candidate.tree && room.parent === base.commit;
          return yield* fits ? Effect.ensuring(perform(room), release) : Effect.zipRight(release, perform());
        }),
    };
  });
