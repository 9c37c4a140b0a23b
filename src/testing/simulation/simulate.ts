import fc from 'fast-check';
import { type Played, play } from './play.ts';
import { type Scenario, scenarios } from './scenario.ts';

export interface Simulation extends Played {
  readonly seed: number;
  /** If it breached anything, this is the smallest scenario found that still does, and the rest tells of that one. */
  readonly scenario: Scenario;
}

/** Runs the real engine under the faults that a seed chooses. The same seed always gives the same result. */
export async function simulate(
  seed: number,
  { shrink = true }: { readonly shrink?: boolean } = {},
): Promise<Simulation> {
  let kept: Simulation | undefined;
  const holds = async (scenario: Scenario): Promise<boolean> => {
    const played = await play(scenario);
    if (!kept || played.breaches.length) kept = { seed, scenario, ...played };
    return played.breaches.length === 0;
  };
  const { errorInstance } = await fc.check(fc.asyncProperty(scenarios, holds), {
    seed,
    numRuns: 1,
    unbiased: true,
    endOnFailure: !shrink,
  });
  if (!kept) throw errorInstance;
  return kept;
}

/** A simulation as a person reads it. */
export const describeSimulation = ({ seed, scenario, steps, breaches }: Simulation): string =>
  [
    `Seed ${seed}: ${JSON.stringify(scenario)}`,
    ...steps.map(({ name, struck, codes }) => `  ${name}${struck ? ` (${struck})` : ''} ${codes.join(' ')}`.trimEnd()),
    ...breaches.map(({ checker, message }) => `  BREACH of ${checker}: ${message}`),
  ].join('\n');
