import { expect, it } from 'vitest';
import { loadSimulation } from '../../bench/simulate/bundle.mjs';

const { playDelivery } = await loadSimulation();

/** A question, a draft, a round with all kinds of feedback, an approval and a merge. Each command meets `fault`. */
function story(by, dossier, fault) {
  const stage = (moves, passes = []) => ({ moves, passes, fault, repeated: true });
  return {
    by,
    dossier,
    draft: true,
    opening: [stage([], ['asks']), stage([], ['lies'])],
    rounds: [stage(['push', 'review', 'heckle', 'failCheck', 'conflictOnBase']), stage(['approve'])],
    merge: 'squash',
    lastFault: fault,
  };
}

it.each([
  ['intake', 'ref', 'crash', 'every'],
  ['intake', 'ref', 'tear', 'every outward'],
  ['do', 'committed', 'crash', 'every outward'],
  ['do', 'committed', 'tear', 'every outward'],
])('%s, with a %s dossier, comes through a %s at %s effect', { timeout: 600_000 }, async (by, dossier, kind, which) => {
  let at = 0;
  for (; ; at++) {
    const { breaches, steps } = await playDelivery(story(by, dossier, { kind, at, outward: which !== 'every' }));
    expect(breaches, `at effect ${at}`).toEqual([]);
    if (!steps.some(({ struck }) => struck)) break;
  }
  expect(at).toBeGreaterThan(10);
});
