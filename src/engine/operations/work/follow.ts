import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../../../core/errors.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { isHeld } from '../../ledger/held.ts';
import { type History, liveText, readHistory } from '../../ledger/history.ts';
import type { Services } from '../../program.ts';

const POLL_MS = 300;

/** A work's events from the first, and new ones as they come, until no process is at work on it. */
export const followWork = (id: string): Stream.Stream<RecordedWorkEvent, AssayError, Services> =>
  Stream.paginateEffect<History | null, ReadonlyArray<RecordedWorkEvent>, AssayError, Services>(null, (seen) =>
    Effect.gen(function* () {
      if (seen) yield* Effect.sleep(POLL_MS);
      // Asked before reading, so that a run's last events are not missed.
      const live = yield* isHeld(id);
      // Verifying the chain is dear, and most looks find nothing new.
      const history = seen && seen.text === (yield* liveText(id)) ? seen : yield* readHistory(id);
      return [history.events.slice(seen?.events.length), live ? Option.some(history) : Option.none()] as const;
    }),
  ).pipe(Stream.flattenIterables);
