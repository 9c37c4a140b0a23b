import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { shortId, some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { inAnyDossier } from '../../../core/work/layout.ts';
import { tipOf } from '../../../engine/git/refs.ts';
import type { Program } from '../../../engine/program.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { planIssues } from '../model/plan/graph.ts';
import { transitionCommand } from '../model/rules.ts';
import { type Campaign, featuresOf } from '../model/state.ts';
import { hasChecksOf, openWorks } from './feature-work.ts';
import { refreshViews } from './status.ts';
import { type CampaignChoice, isRunAlive, readCampaign } from './store.ts';

export interface BranchDrift {
  readonly branch: string;
  readonly since: string;
  /** `null` if the branch is gone. */
  readonly tip: CommitId | null;
  /** What differs, dossiers aside. */
  readonly paths: ReadonlyArray<string>;
}

export interface CampaignValidation {
  readonly name: string;
  readonly drift: { readonly campaign: BranchDrift; readonly base: BranchDrift };
  readonly restored_views: ReadonlyArray<string>;
  /** What keeps the campaign from being run to its end. */
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

const driftOf = (branch: string, since: string): Program<BranchDrift> =>
  Effect.gen(function* () {
    const { directory } = yield* Project;
    const tip = yield* tipOf(branch);
    const changes = tip && tip !== since ? yield* (yield* Git).changes(since, tip) : [];
    return { branch, since, tip, paths: pathsOf(changes).filter((path) => !inAnyDossier(directory, path)) };
  });

const driftWarnings = ({ branch, since, tip, paths }: BranchDrift, what: string, hint: string): ReadonlyArray<Issue> =>
  tip && paths.length
    ? [issue('evidence_stale', `${branch} has changed since ${shortId(since)}, ${what}: ${some(paths)}.`, hint)]
    : [];

const lost = ({ branch, since, tip }: BranchDrift): ReadonlyArray<Issue> =>
  tip
    ? []
    : [issue('branch_mismatch', `${branch} is gone.`, `Bring it back: \`git branch ${branch} ${shortId(since)}\`.`)];

const deadEnds = (campaign: Campaign): ReadonlyArray<Issue> =>
  featuresOf(campaign, 'pending').flatMap(({ spec: { id, dependencies } }) =>
    dependencies.flatMap((other) => {
      const status = campaign.features.get(other)?.status;
      if (status !== 'skipped' && status !== 'backlog') return [];
      const hint = `Skip ${id} too, or run ${transitionCommand(other, 'pending')}.`;
      return issue('invalid_input', `${id} depends on ${other}, which is ${status}.`, hint);
    }),
  );

const misaligned = (campaign: Campaign): Program<ReadonlyArray<Issue>> =>
  Effect.map(openWorks(campaign), (works) =>
    works.flatMap((work) => {
      const spec = campaign.features.get(work.spec.campaign?.feature ?? '')?.spec;
      if (!spec || hasChecksOf(spec, work)) return [];
      const hint = `Make the amendment again, with \`assay campaign contract --feature-id ${spec.id}\`.`;
      return issue('contract_drift', `${work.id} has other commands than ${spec.id}.`, hint);
    }),
  );

/** Checks the plan as it now stands, the two branches and the views. It runs no command. */
export const validateCampaign = (choice: CampaignChoice = {}): Program<CampaignValidation> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(choice.name);
    const restored = yield* refreshViews(campaign, yield* isRunAlive(campaign));
    const own = yield* driftOf(campaign.branch, campaign.verifiedCommit);
    const base = yield* driftOf(campaign.baseBranch, campaign.merged?.commit ?? campaign.baseCommit);
    const stale = issue(
      'contract_drift',
      `Out of date, and written again: ${some(restored)}.`,
      'Edits to a view have no effect.',
    );
    return {
      name: campaign.name,
      drift: { campaign: own, base },
      restored_views: restored,
      issues: [
        ...planIssues(featuresOf(campaign).map(({ spec }) => spec)),
        ...deadEnds(campaign),
        ...(yield* misaligned(campaign)),
        ...lost(base),
      ],
      warnings: [
        ...lost(own),
        ...driftWarnings(own, 'the last verified commit', 'The next landing checks every finished feature again.'),
        ...driftWarnings(base, 'where the campaign left it', 'The merge of the campaign checks the two together.'),
        ...(restored.length ? [stale] : []),
      ],
    };
  });
