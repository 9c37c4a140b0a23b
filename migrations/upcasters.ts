import type { Upcaster } from '../src/core/ledger/format.ts';

/**
 * Every step from an older version of an event to the next one. To change an event, raise its version in the
 * catalogue and add the step here: stored lines are never rewritten, so each old version must stay readable.
 */
export const WORK_UPCASTERS: ReadonlyArray<Upcaster> = [];

export const CAMPAIGN_UPCASTERS: ReadonlyArray<Upcaster> = [];
