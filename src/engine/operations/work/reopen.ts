import * as Effect from 'effect/Effect';
import { openSession } from '../../ledger/open.ts';
import type { Program } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { maskFor } from '../../room/carry.ts';
import { reportOn, type WorkReport } from './inspect.ts';

export interface ReopenRequest {
  readonly summary?: string;
  readonly findings?: ReadonlyArray<string>;
}

/** Records what a person found, or answers a blocked agent. The gate stays shut until a pass has dealt with it. */
export const reopenWork = (id: string, { summary = '', findings = [] }: ReopenRequest): Program<WorkReport> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the reopening');
    const mask = yield* maskFor(session.work);
    yield* session.decide({ kind: 'reopen', summary: mask(summary), findings: findings.map(mask) });
    yield* publish(session.history);
    return yield* reportOn(session.history);
  }).pipe(Effect.scoped);
