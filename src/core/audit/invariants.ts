import { overspending } from './overspending.ts';
import { unproven } from './proof.ts';
import { repeats } from './repeats.ts';
import type { Audit, Events, Violation } from './violation.ts';

export function newAudit(): Audit {
  const audits = [unproven(), repeats(), overspending()];
  return (event) => {
    const violations: Violation[] = [];
    for (const audit of audits) for (const violation of audit(event)) violations.push(violation);
    return violations;
  };
}

/** The promises that a work's events break, in the order of the ledger. None, for a ledger that Assay wrote. */
export const checkInvariants = (events: Events): ReadonlyArray<Violation> => events.flatMap(newAudit());
