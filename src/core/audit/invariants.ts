import { overspending } from './overspending.ts';
import { unproven } from './proof.ts';
import { repeats } from './repeats.ts';
import type { Events, Violation } from './violation.ts';

/** The promises that a work's events break, in the order of the ledger. None, for a ledger that Assay wrote. */
export const checkInvariants = (events: Events): ReadonlyArray<Violation> =>
  [...unproven(events), ...repeats(events), ...overspending(events)].sort((a, b) => a.seq - b.seq);
