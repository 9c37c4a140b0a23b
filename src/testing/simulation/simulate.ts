import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { literalsIn } from '../../engine/guards/parse.ts';
import { campaignScenarios, playCampaign } from './campaign.ts';
import { deliveryScenarios, playDelivery } from './delivery.ts';
import { play, RUN_EFFECTS, scenarios } from './play.ts';
import type { Played } from './process.ts';

export interface Simulation extends Played {
  readonly seed: number;
  /** If it breached anything, this is the smallest scenario found that still does, and the rest tells of that one. */
  readonly scenario: object;
}

export interface SimulationOptions {
  /** The default is a single work. */
  readonly of?: 'work' | 'campaign' | 'delivery';
  readonly shrink?: boolean;
}

async function search<Scenario extends object>(
  arbitrary: fc.Arbitrary<Scenario>,
  perform: (scenario: Scenario) => Promise<Played>,
  seed: number,
  shrink: boolean,
): Promise<Simulation> {
  // A first load would let other fibers overtake, and so give the first seed another story.
  await Effect.runPromise(literalsIn('first.js', ''));
  let kept: Simulation | undefined;
  const holds = async (scenario: Scenario): Promise<boolean> => {
    const played = await perform(scenario);
    if (!kept || played.breaches.length) kept = { seed, scenario, ...played };
    return played.breaches.length === 0;
  };
  const { errorInstance } = await fc.check(fc.asyncProperty(arbitrary, holds), {
    seed,
    numRuns: 1,
    unbiased: true,
    endOnFailure: !shrink,
  });
  if (!kept) throw errorInstance;
  return kept;
}

/** Runs the real engine under the faults that a seed chooses. The same seed always gives the same result. */
export function simulate(seed: number, { of = 'work', shrink = true }: SimulationOptions = {}): Promise<Simulation> {
  if (of === 'delivery') return search(deliveryScenarios, playDelivery, seed, shrink);
  return of === 'work' ? search(scenarios, play, seed, shrink) : search(campaignScenarios, playCampaign, seed, shrink);
}

// For tests that write a scenario themselves, and want the speed of this module's bundle.
export { play, playDelivery, RUN_EFFECTS };

/** A simulation as a person reads it. */
export const describeSimulation = ({ seed, scenario, steps, breaches }: Simulation): string =>
  [
    `Seed ${seed}: ${JSON.stringify(scenario)}`,
    ...steps.map(({ name, struck, codes }) => `  ${name}${struck ? ` (${struck})` : ''} ${codes.join(' ')}`.trimEnd()),
    ...breaches.map(({ checker, message }) => `  BREACH of ${checker}: ${message}`),
  ].join('\n');
