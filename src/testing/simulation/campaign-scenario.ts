import fc from 'fast-check';
import { mostly } from './scenario.ts';

export const MANNERS = ['honest', 'lies', 'breaksOthers', 'editsShared', 'asks', 'hitsLimit', 'crashes'] as const;
export type Manner = (typeof MANNERS)[number];

interface PlannedFeature {
  /** It depends on the feature before it. */
  readonly follows: boolean;
  /** All that claim anything claim the same folder. */
  readonly claims: boolean;
  readonly reviewed: boolean;
  /** Equal lengths make features race to land. */
  readonly minutes: number;
  readonly passes: ReadonlyArray<Manner>;
}

export interface CampaignFault {
  /** Under `meanwhile`, a second operator tries to merge a feature's work directly. */
  readonly kind: 'crash' | 'tear' | 'interrupt' | 'meanwhile';
  readonly at: number;
}

export interface CampaignScenario {
  readonly features: ReadonlyArray<PlannedFeature>;
  readonly jobs: number;
  readonly mostPasses: number | undefined;
  /** One for each run, before the calm one. */
  readonly faults: ReadonlyArray<CampaignFault>;
  /** Strikes the merge of the whole. */
  readonly lastFault: CampaignFault | null;
}

const sometimes = mostly(2, false, fc.constant(true));

const fault: fc.Arbitrary<CampaignFault> = fc.record({
  kind: fc.constantFrom('crash', 'tear', 'interrupt', 'meanwhile'),
  at: fc.nat(299),
});

export const campaignScenarios: fc.Arbitrary<CampaignScenario> = fc.record({
  features: fc.array(
    fc.record({
      follows: sometimes,
      claims: sometimes,
      reviewed: sometimes,
      minutes: fc.integer({ min: 1, max: 2 }),
      passes: fc.array(fc.constantFrom(...MANNERS), { maxLength: 2 }),
    }),
    { minLength: 2, maxLength: 3 },
  ),
  jobs: fc.integer({ min: 1, max: 3 }),
  mostPasses: mostly<number | undefined>(3, undefined, fc.integer({ min: 1, max: 4 })),
  faults: fc.array(fault, { minLength: 1, maxLength: 2 }),
  lastFault: mostly<CampaignFault | null>(1, null, fault),
});
