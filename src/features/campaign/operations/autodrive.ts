import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { oneLine } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { ANSWER_SCHEMAS, invalidReview, readReview } from '../../../core/work/answers.ts';
import { totalTokens, type Usage } from '../../../core/work/records.ts';
import { baseTipOf, tipOf } from '../../../engine/git/refs.ts';
import { withoutDossiers } from '../../../engine/git/trees.ts';
import { withoutSecrets } from '../../../engine/privacy/mask.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { masked } from '../../../engine/secrets.ts';
import { consult } from '../../../engine/steps/consult.ts';
import { attach } from '../../../engine/steps/turn.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import type { CampaignCommand } from '../model/decide.ts';
import {
  blockersIn,
  finalReviewPrompt,
  LENS_OBLIGATION,
  LENSES,
  type Lens,
  type LensReview,
  reviewReport,
  unjudged,
  verdictFor,
} from '../model/final-review.ts';
import { budgetIssues } from '../model/rules.ts';
import type { Campaign } from '../model/state.ts';
import type { CampaignOutcome } from './run.ts';
import { viewsFolder } from './status.ts';
import { type CampaignChoice, readCampaign } from './store.ts';
import { changeCampaign, observeCampaign } from './write.ts';

const REASON_CHARS = 2000;

export interface AutodriveRequest extends CampaignChoice {
  readonly on: boolean;
  /** How many features it may start in all. It stays until it is given again, and begins at 20. */
  readonly max_iterations?: number;
}

export interface AutodriveStatus {
  readonly campaign: Campaign;
  /** `null` unless the campaign's branch has been reviewed as it now is. */
  readonly review: FinalReview | null;
}

const statusOf = (campaign: Campaign): Program<AutodriveStatus> =>
  Effect.gen(function* () {
    return { campaign, review: campaign.review && (yield* restoreReview(campaign, yield* tipOf(campaign.branch))) };
  });

/** Does not wait for a run, which heeds the change before it starts another feature. */
const steer = ({ name }: CampaignChoice, command: CampaignCommand): Program<AutodriveStatus> =>
  readCampaign(name).pipe(
    Effect.flatMap((found) => changeCampaign(found.name, command)),
    Effect.flatMap(statusOf),
  );

export const autodriveStatus = ({ name }: CampaignChoice = {}): Program<AutodriveStatus> =>
  Effect.flatMap(readCampaign(name), statusOf);

/** Sets the mode that `runCampaign` obeys. It starts nothing itself. */
export const setAutodrive = ({ on, max_iterations: cap, ...choice }: AutodriveRequest): Program<AutodriveStatus> =>
  cap !== undefined && !(Number.isSafeInteger(cap) && cap > 0)
    ? Effect.fail(failure('usage', "Autodrive's cap must be a whole number, 1 or more.", 'Try --max-iterations 20.'))
    : steer(choice, { kind: 'set_autodrive', on, maxIterations: cap });

/** Sets the fail marker. While it stands, autodrive starts nothing. */
export const failAutodrive = (request: CampaignChoice & { readonly reason: string }): Program<AutodriveStatus> =>
  Effect.gen(function* () {
    const reason = oneLine(yield* masked(request.reason), REASON_CHARS);
    if (!reason) return yield* failure('usage', 'The fail marker needs a reason.', 'Give one with --reason TEXT.');
    return yield* steer(request, { kind: 'observe', event: { type: 'autodrive_failed', data: { reason } } });
  });

/** Turns it off, and forgets its cap, its count and its fail marker. */
export const resetAutodrive = (choice: CampaignChoice = {}): Program<AutodriveStatus> =>
  steer(choice, { kind: 'observe', event: { type: 'autodrive_reset', data: {} } });

/** `review-report.md`, as it was recorded. */
export interface FinalReview {
  readonly path: string;
  readonly commit: CommitId;
  /** `passed`, or how many blockers there are, in words. */
  readonly verdict: string;
}

const reportPath = ({ name }: Campaign): Program<string> =>
  Effect.map(viewsFolder(name), (folder) => joinPath(folder, 'review-report.md'));

/** The review of the branch as it is now, if there is one. Its file is written anew from the artifact. */
const restoreReview = (campaign: Campaign, tip: CommitId | null): Program<FinalReview | null> =>
  Effect.gen(function* () {
    const { review } = campaign;
    const report = review?.commit === tip ? yield* (yield* Artifacts).get(review.report) : null;
    if (!review || !report) return null;
    const path = yield* reportPath(campaign);
    yield* (yield* Files).write(path, report);
    return { path, commit: review.commit, verdict: verdictFor(review.blockers) };
  });

/** Dossiers would drown the change, and they hold what earlier reviewers thought of it. */
const filesToReview = (commit: CommitId): Program<string> =>
  Effect.gen(function* () {
    return yield* withoutDossiers((yield* Project).directory, yield* (yield* Git).treeOf(commit));
  });

const reviewThrough = (
  lens: Lens,
  campaign: Campaign,
  commit: CommitId,
  diff: string,
  onUsage: (usage: Usage) => void,
): Program<LensReview> =>
  Effect.gen(function* () {
    yield* note(`Final review ${LENSES.indexOf(lens) + 1} of ${LENSES.length}: ${lens.name.toLowerCase()}.`);
    const obligations = [LENS_OBLIGATION];
    const { answer, agent, model } = yield* consult({
      role: 'reviewer',
      commit,
      base: campaign.baseCommit,
      obligations,
      onUsage,
      answerSchema: ANSWER_SCHEMAS.reviewer,
      prompt: (exchange, fromBase) =>
        Effect.map(attach(exchange, 'change.diff', diff), (attached) =>
          finalReviewPrompt(campaign, lens, attached, fromBase),
        ),
    });
    const by = model ? `${agent}, ${model}` : agent;
    return { ...readReview(answer, obligations), lens, by };
  }).pipe(Effect.catchAll(({ message }) => Effect.succeed({ ...invalidReview(message), lens, by: '' })));

const blockerIssues = ({ verdict, path }: FinalReview): ReadonlyArray<Issue> =>
  verdict === 'passed'
    ? []
    : [
        issue(
          'review_failed',
          `The final review found ${verdict}.`,
          `Read ${path}. Give the fixes to \`assay campaign add\`, and run the campaign again; or overrule it with \`assay campaign autodrive off\`.`,
        ),
      ];

/** What the final review has against landing this tip. */
export const finalReviewIssues = (campaign: Campaign, tip: CommitId): Program<ReadonlyArray<Issue>> =>
  Effect.map(restoreReview(campaign, tip), (review) => (review && campaign.autodrive.on ? blockerIssues(review) : []));

/** Only a report in which every review gave a verdict is recorded, so that the next run asks again otherwise. */
const reviewAfresh = (campaign: Campaign, commit: CommitId): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const [files, path] = [yield* Files, yield* reportPath(campaign)];
    const [from, to] = [yield* filesToReview(campaign.baseCommit), yield* filesToReview(commit)];
    const diff = yield* withoutSecrets(null, yield* (yield* Git).diff(from, to, undefined, { decrypt: true }));
    // With the last report gone, and one reviewer at a time, no other answer is on disk for a reviewer to find.
    yield* files.remove([path]);
    let tokens = 0;
    const count = (usage: Usage): void => {
      tokens += totalTokens(usage);
    };
    const charge = (): Program<Campaign> =>
      observeCampaign(campaign.name, {
        type: 'turn_charged',
        data: { id: 'The final review', tokens, refunded: false, paused_until_ms: null },
      });
    const reviews = yield* Effect.forEach(LENSES, (lens) => reviewThrough(lens, campaign, commit, diff, count)).pipe(
      Effect.onError(() => Effect.ignore(charge())),
    );
    const report = reviewReport(campaign, commit, reviews);
    yield* files.write(path, report);

    const issues = unjudged(reviews).map(({ lens, summary }) =>
      issue(
        'review_invalid',
        `The final ${lens.name.toLowerCase()} review gave no verdict: ${oneLine(summary, 400)}`,
        `See ${path}. \`assay campaign run\` asks again; or overrule it with \`assay campaign autodrive off\`.`,
      ),
    );
    if (issues.length) return { campaign: yield* charge(), issues };
    const data = { commit, report: yield* (yield* Artifacts).put(report), blockers: blockersIn(reviews), tokens };
    return {
      campaign: yield* observeCampaign(campaign.name, { type: 'campaign_reviewed', data }),
      issues: blockerIssues({ path, commit, verdict: verdictFor(data.blockers) }),
    };
  });

/** Ends a run that has completed the campaign under autodrive. Each tip of the branch is judged once. */
export const withFinalReview = (outcome: CampaignOutcome): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const { campaign } = outcome;
    if (outcome.issues.length || !campaign.autodrive.on) return outcome;
    const tip = yield* baseTipOf({ baseBranch: campaign.branch });
    if (tip === campaign.baseCommit) return outcome;
    const known = yield* restoreReview(campaign, tip);
    if (known) return { campaign, issues: blockerIssues(known) };
    const spent = budgetIssues(campaign, 'reviewer', yield* Clock.currentTimeMillis);
    return spent.length ? { campaign, issues: spent } : yield* reviewAfresh(campaign, tip);
  });
