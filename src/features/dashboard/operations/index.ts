import * as Effect from 'effect/Effect';
import { fingerprint } from '../../../core/digest.ts';
import { WORK_STREAMS } from '../../../core/streams/names.ts';
import type { Program } from '../../../engine/program.ts';
import { Ledger } from '../../../services/ledger.ts';
import { CAMPAIGN_STREAMS } from '../../campaign/index.ts';

/** Differs whenever the live ledger of a work or a campaign does. It reads none of them, so it is cheap to poll. */
export const ledgerStamp: Program<string> = Effect.flatMap(Ledger, (ledger) =>
  Effect.forEach([WORK_STREAMS, CAMPAIGN_STREAMS], ({ folder }) => ledger.list(folder)),
).pipe(Effect.map(fingerprint));
