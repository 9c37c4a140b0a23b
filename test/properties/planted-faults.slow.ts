import { expect, it } from 'vitest';
import { catchFault, loadSimulation } from '../../bench/simulate/bundle.mjs';
import { FAULTS } from '../../bench/simulate/faults.mjs';

/** Time for a search, should a recorded seed have gone stale. `npm run simulate:faults` then gives the new one. */
const SEARCH_MS = 30 * 60_000;

const sound = await loadSimulation();

it.each(FAULTS)('the simulation catches the fault that $name', { timeout: SEARCH_MS }, async (fault) => {
  expect(await catchFault(fault, sound)).not.toBeNull();
});
