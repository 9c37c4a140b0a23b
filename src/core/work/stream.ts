import { checkInvariants } from '../audit/invariants.ts';
import { type StreamKind, streamKind } from '../ledger/kind.ts';
import { artifactsIn } from './artifacts.ts';
import { WORK_EVENTS, WORK_LEDGER } from './events.ts';
import { narrate } from './narrate.ts';

export const WORK_STREAMS: StreamKind = streamKind({
  name: 'work',
  folder: 'works',
  catalogue: WORK_EVENTS,
  format: WORK_LEDGER,
  opens: ({ type, data }) => (type === 'work_created' ? data.id : null),
  narrate,
  artifacts: artifactsIn,
  violations: checkInvariants,
});
