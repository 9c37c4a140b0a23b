import * as Effect from 'effect/Effect';
import { Lock } from '../../../services/lock.ts';
import { readFolded, streamOf } from '../../ledger/history.ts';
import { openSession } from '../../ledger/open.ts';
import type { Program } from '../../program.ts';
import { reportOn, type WorkReport } from './inspect.ts';

/** Long enough for an agent that ignores SIGTERM to be killed, and for its work to be committed. */
const STOP_WAIT_MS = 120_000;

/** Ends the work's run, from any process, and returns once it has. What a killed run left running is ended too. */
export const stopWork = (id: string): Program<WorkReport & { readonly stopped: boolean }> =>
  Effect.gen(function* () {
    const { head } = yield* readFolded(id);
    yield* (yield* Lock).askToRelease(streamOf(id));
    const session = yield* openSession(id, 'the stopping', STOP_WAIT_MS);
    const stopped = session.history.events.slice(head.seq).some(({ type }) => type === 'run_ended');
    return { ...(yield* reportOn(session.history)), stopped };
  }).pipe(Effect.scoped);
