import * as Effect from 'effect/Effect';
import { openSession } from '../../ledger/open.ts';
import type { Program } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { gateFacts } from '../../repository/facts.ts';
import { maskFor } from '../../room/carry.ts';
import { reportOn, type WorkReport } from './inspect.ts';

/** Grants what a guard asks about the candidate. The approval lapses if the files concerned change again. */
export const approveWork = (
  id: string,
  { guard, reason }: { readonly guard: string; readonly reason: string },
): Program<WorkReport> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the approval');
    const mask = yield* maskFor(session.work);
    yield* session.decide({ kind: 'approve', guard, reason: mask(reason) }, yield* gateFacts(session.work));
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
