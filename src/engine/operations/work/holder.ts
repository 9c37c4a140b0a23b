import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { Lock, type LockHolder } from '../../../services/lock.ts';
import { streamOf } from '../../ledger/history.ts';
import { orRefuse, type Program } from '../../program.ts';

/** The process that is at work on it now, if there is one. It reads no ledger, so it is cheap to poll. */
export const workHolder = (id: string): Program<LockHolder | null> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    return yield* (yield* Lock).holder(streamOf(id));
  });
