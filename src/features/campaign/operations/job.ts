import * as Effect from 'effect/Effect';
import { exitStatusOf, type Issue } from '../../../core/issue.ts';
import { oneLine } from '../../../core/text.ts';
import type { Work } from '../../../core/work/state.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import type { Program } from '../../../engine/program.ts';
import { maskedIssues } from '../../../engine/secrets.ts';
import type { CampaignEvent } from '../model/events.ts';
import { NOTHING_CHANGED } from '../model/rules.ts';
import type { Campaign, Feature } from '../model/state.ts';
import { landFeature, workFor } from './feature-work.ts';
import { changeCampaign } from './store.ts';
import { Workers } from './workers.ts';

/** A round that needs no pass spends no budget, so rounds have a bound of their own. */
const MOST_LANDINGS = 20;
const REASON_CHARS = 600;

const GOES_BACK = ['merge_conflict', 'merged_tree_failed', 'evidence_stale', 'review_missing'];
const WAITS = ['approval_needed', 'findings_open', 'checkout_busy', 'dirty_tree', 'interrupted'];

type Issues = ReadonlyArray<Issue>;

const allAmong = (codes: ReadonlyArray<string>, issues: Issues): boolean =>
  issues.every(({ code }) => codes.includes(code));

/** A refused landing starts a work's round afresh. The feature's allowance of passes does not. */
function allowance({ spec, iterations, spent, refusedLanding }: Work, passesBefore: number): number {
  const left = Math.max(0, spec.workflow.execution.max_iterations - (iterations - passesBefore));
  return left + (refusedLanding ? 0 : spent.iterations);
}

/** Records the start, unless the operator has moved the feature meanwhile. Gives it as it then is. */
const begin = (campaign: Campaign, feature: Feature): Program<Feature | undefined> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    const work = yield* workFor(campaign, feature);
    const started: CampaignEvent = {
      type: 'feature_started',
      data: { id, by: 'run', work_id: work.id, passes_before: work.iterations },
    };
    const now = yield* changeCampaign(campaign.name, ({ features }) => {
      const { status, started: last } = features.get(id) ?? feature;
      const goesOn = status === 'in_progress' && last?.work_id === work.id;
      return Effect.succeed(goesOn || (status !== 'pending' && status !== 'in_progress') ? [] : [started]);
    });
    return now.features.get(id);
  });

/** Runs and lands until the feature is done, or gives the reasons why it is not. */
const pursue = (
  campaign: string,
  { id: feature, work_id: workId, passes_before }: NonNullable<Feature['started']>,
): Program<Issues> =>
  Effect.gen(function* () {
    for (let landing = 1; ; landing++) {
      const { work } = yield* readFolded(workId);
      const stopped = yield* (yield* Workers)({
        campaign,
        feature,
        workId,
        maxIterations: allowance(work, passes_before),
      });
      if (stopped.length) return stopped;
      const refused = yield* landFeature(campaign, feature, workId).pipe(
        Effect.as([]),
        Effect.catchTag('Refused', ({ issues }) => Effect.succeed(issues)),
      );
      if (!refused.length || !allAmong(GOES_BACK, refused) || landing === MOST_LANDINGS) return refused;
    }
  });

function setAside({ autodrive }: Campaign, id: string, issues: Issues): ReadonlyArray<CampaignEvent> {
  if (allAmong(WAITS, issues)) return [{ type: 'feature_held', data: { id, issues } }];
  const codes = issues.map(({ code }) => code);
  const isUnchanged = codes.includes('no_changes') && !codes.includes('validation_failed');
  const reason = isUnchanged
    ? NOTHING_CHANGED
    : oneLine(
        issues
          .slice(0, 2)
          .map(({ message }) => message)
          .join(' '),
        REASON_CHARS,
      );
  const asks = autodrive.on && codes.includes('agent_blocked');
  return [
    { type: 'feature_moved', data: { id, to: 'blocked', reason, by: 'run' } },
    // Nobody is there to answer.
    ...(asks ? [{ type: 'autodrive_failed', data: { reason: `${id}: ${reason}` } } as const] : []),
  ];
}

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
    const { status, started } = (yield* begin(campaign, feature)) ?? feature;
    if (status !== 'in_progress' || !started) return [];
    const outcome = yield* Effect.either(pursue(campaign.name, started));
    const issues = yield* maskedIssues(outcome._tag === 'Left' ? outcome.left.issues : outcome.right);
    const isOwn = allAmong(WAITS, issues) || (outcome._tag === 'Right' && exitStatusOf(issues) === 1);
    if (!issues.length || !isOwn) return issues.map((each) => withSetupHint(campaign, each));
    yield* changeCampaign(campaign.name, (now) =>
      Effect.succeed(now.features.get(id)?.status === 'in_progress' ? setAside(now, id, issues) : []),
    );
    return [];
  }).pipe(Effect.catchAll(({ issues }) => Effect.succeed(issues)));
