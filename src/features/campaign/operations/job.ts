import * as Effect from 'effect/Effect';
import { exitStatusOf, type Issue } from '../../../core/issue.ts';
import { oneLine } from '../../../core/text.ts';
import type { Program } from '../../../engine/program.ts';
import { maskedIssues } from '../../../engine/secrets.ts';
import { allAmong, WAITS } from '../model/decide.ts';
import type { CampaignData } from '../model/events.ts';
import type { Campaign, Feature } from '../model/state.ts';
import { landFeature, workFor } from './feature-work.ts';
import { runOnWorker } from './workers.ts';
import { changeCampaign } from './write.ts';

/** A round that needs no pass spends no budget, so rounds have a bound of their own. */
const MOST_LANDINGS = 20;

const GOES_BACK = ['merge_conflict', 'merged_tree_failed', 'evidence_stale', 'review_missing'];

type Issues = ReadonlyArray<Issue>;

/** Runs and lands until the feature is done, or gives the reasons why it is not. */
const runAndLand = (campaign: string, started: CampaignData<'feature_started'>): Program<Issues> =>
  Effect.gen(function* () {
    for (let landing = 1; ; landing++) {
      const stopped = yield* runOnWorker(campaign, started);
      if (stopped.length) return stopped;
      const refused = yield* landFeature(campaign, started.id, started.work_id).pipe(
        Effect.as([]),
        Effect.catchTag('Refused', ({ issues }) => Effect.succeed(issues)),
      );
      if (!refused.length || !allAmong(GOES_BACK, refused) || landing === MOST_LANDINGS) return refused;
    }
  });

/** The usual advice is to amend the workflow, which does not hold a campaign's own commands. */
function withSetupHint({ name, bootstrapCommand, setupCommand }: Campaign, found: Issue): Issue {
  const isOwn = [bootstrapCommand, setupCommand].some((own) => own && found.message.includes(`\`${oneLine(own)}\``));
  const hint = `Mend the cause and run \`assay campaign run\`. To change the command, run \`assay campaign reset --name ${name}\` and begin again, with --from its archived features.json and another --setup or --bootstrap.`;
  return found.code === 'setup_failed' && isOwn ? { ...found, hint } : found;
}

/** Takes one feature as far as it will go. Gives only the troubles that would meet every other feature too. */
export const job = (campaign: Campaign, feature: Feature): Program<Issues> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    const work = yield* workFor(campaign, feature);
    const data = { id, by: 'run', work_id: work.id, passes_before: work.iterations } as const;
    const { features } = yield* changeCampaign(campaign.name, { kind: 'start_feature', data });
    const { status, started } = features.get(id) ?? feature;
    if (status !== 'in_progress' || !started) return [];
    const outcome = yield* Effect.either(runAndLand(campaign.name, started));
    const issues = yield* maskedIssues(outcome._tag === 'Left' ? outcome.left.issues : outcome.right);
    const isOwn = allAmong(WAITS, issues) || (outcome._tag === 'Right' && exitStatusOf(issues) === 1);
    if (!issues.length || !isOwn) return issues.map((each) => withSetupHint(campaign, each));
    yield* changeCampaign(campaign.name, { kind: 'set_aside', id, issues });
    return [];
  }).pipe(Effect.catchAll(({ issues }) => Effect.succeed(issues)));
