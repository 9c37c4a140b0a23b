import type { Issue } from '../../../core/issue.ts';
import type { CampaignData, CampaignLimits, ChangeStatus, CheckFailure } from './events.ts';
import type { FeatureSpec, FeatureStatus, Mode } from './plan.ts';

type Dated<A> = A & { readonly at: string };

export interface Feature {
  readonly spec: FeatureSpec;
  readonly status: FeatureStatus;
  /** The plan calls it done, and that has yet to be verified. */
  readonly claimed: boolean;
  /** It is blocked because its work stopped, and not on a person's word. */
  readonly blockedByRun: boolean;
  /** The latest attempt at it. */
  readonly started: Dated<CampaignData<'feature_started'>> | null;
  /** What a person must do before it can land. */
  readonly heldFor: ReadonlyArray<Issue>;
  /** Its steps and manual checks are those of all checkpoints so far. */
  readonly checkpoint: Dated<CampaignData<'checkpoint_recorded'>> | null;
  readonly checkpoints: number;
  readonly failuresInARow: number;
  readonly lastFailure: Dated<CheckFailure> | null;
  /** The latest few, oldest first. */
  readonly blockHistory: ReadonlyArray<Dated<{ readonly action: 'blocked' | 'unblocked'; readonly reason: string }>>;
  readonly commandHistory: ReadonlyArray<Dated<{ readonly from: string; readonly to: string }>>;
  readonly finished: Dated<CampaignData<'feature_finished'>> | null;
}

export interface ChangeUnit extends CampaignData<'change_proposed'> {
  readonly status: ChangeStatus;
  readonly paths: Readonly<Partial<Record<ChangeStatus, ReadonlyArray<string>>>>;
}

export type CampaignMerge = CampaignData<'campaign_merged'> & { readonly from: string };

export interface Autodrive {
  readonly on: boolean;
  readonly maxIterations: number;
  /** How many features it has started. */
  readonly iterations: number;
  /** The fail marker. While it stands, no run starts. */
  readonly failure: string | null;
}

export interface Campaign {
  readonly name: string;
  /** Counts the campaigns that have had this name. */
  readonly generation: number;
  readonly goal: string;
  readonly mode: Mode;
  /** The imported plan, if it lies in the repository. */
  readonly planFile: string | null;
  /** What that plan holds to no effect. */
  readonly unread: ReadonlyArray<string>;
  readonly bootstrapCommand: string | null;
  readonly setupCommand: string | null;
  readonly branch: string;
  readonly baseBranch: string;
  readonly baseCommit: string;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly approved: boolean;
  readonly baseline: CampaignData<'baseline_recorded'> | null;
  /** The commit of the campaign's branch on which checks last passed. */
  readonly verifiedCommit: string;
  /** By ID, in the order of the plan. */
  readonly features: ReadonlyMap<string, Feature>;
  readonly changes: ReadonlyMap<string, ChangeUnit>;

  /** A ledger cannot tell a run that is alive from one that was killed. */
  readonly running: boolean;
  readonly lastEnding: CampaignData<'campaign_run_ended'>['ending'] | null;
  readonly limits: CampaignLimits;
  readonly spent: { readonly passes: number; readonly tokens: number; readonly time_ms: number };
  readonly pausedUntilMs: number;
  readonly autodrive: Autodrive;
  readonly review: CampaignData<'campaign_reviewed'> | null;
  /** The latest merge into the base. */
  readonly merged: CampaignData<'campaign_merged'> | null;
  /** All of them, oldest first. */
  readonly merges: ReadonlyArray<CampaignMerge>;
  /** Whether a feature has landed on the campaign's branch since then, or since the start. */
  readonly aheadOfBase: boolean;
  readonly archived: CampaignData<'campaign_archived'> | null;
}

export const AUTODRIVE_OFF: Autodrive = { on: false, maxIterations: 20, iterations: 0, failure: null };

export const campaignBranch = (name: string): string => `campaign/${name}`;

/** What the IDs of a campaign's works begin with. */
export const workPrefix = ({ name, generation }: Campaign): string => (generation > 1 ? `${name}.${generation}` : name);

export const featuresOf = ({ features }: Campaign, ...statuses: ReadonlyArray<FeatureStatus>): ReadonlyArray<Feature> =>
  [...features.values()].filter(({ status }) => !statuses.length || statuses.includes(status));

export const newFeature = (spec: FeatureSpec): Feature => ({
  spec,
  status: spec.status === 'done' || spec.status === 'in_progress' ? 'pending' : spec.status,
  claimed: spec.status === 'done',
  blockedByRun: false,
  started: null,
  heldFor: [],
  checkpoint: null,
  checkpoints: 0,
  failuresInARow: 0,
  lastFailure: null,
  blockHistory: [],
  commandHistory: [],
  finished: null,
});
