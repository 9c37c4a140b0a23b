import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { RUN_FLAGS } from '../../../commands/parameters.ts';
import { nextLine } from '../../../commands/render/status.ts';
import { paragraphs } from '../../../commands/render/table.ts';
import { describeCost } from '../../../commands/render/work.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { campaignStatusOf, countsOf, progressLine } from '../model/overview.ts';
import type { Campaign } from '../model/state.ts';
import { autodriveStatus } from '../operations/autodrive.ts';
import { runCampaign } from '../operations/run.ts';
import { NAME_FLAG } from './flags.ts';
import { withBoard } from './progress.ts';
import { campaignReply } from './reply.ts';

const MOST_TROUBLES = 10;
const MOST_WAITING = 3;

/** What needs a person, and then the features that merely wait, as one. */
export function digestOf(issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> {
  const troubles = issues.filter(({ code }) => code !== 'not_merged');
  const waiting = issues.filter(({ code }) => code === 'not_merged');
  const [next, ...rest] = troubles.slice(MOST_TROUBLES);
  const all = 'See `assay campaign status --all`.';
  const told = waiting.slice(0, MOST_WAITING).map(({ message }) => message);
  const more = waiting.length - told.length;
  const waits = [...told, ...(more ? [`${plural(more, 'more feature has', 'more features have')} not landed.`] : [])];
  return [
    ...troubles.slice(0, MOST_TROUBLES),
    ...(next ? [rest.length ? issue(next.code, `And ${plural(rest.length + 1, 'more problem')}.`, all) : next] : []),
    ...(waits.length ? [issue('not_merged', waits.join('\n'), troubles.length ? '' : (waiting[0]?.hint ?? ''))] : []),
  ];
}

export function standingOf(campaign: Campaign): string {
  const { passes, time_ms, tokens } = campaign.spent;
  return `${campaign.name}: ${progressLine(countsOf(campaign))} (${describeCost(passes, time_ms, tokens)} in all).`;
}

const awaitsMerge = (campaign: Campaign): boolean =>
  campaignStatusOf(campaign, false) === 'complete' && campaign.aheadOfBase;

export const run = command({
  name: 'campaign run',
  summary: 'Build the ready features side by side, and land them one at a time',
  example: 'assay campaign run --jobs 4',
  interruptedHint: 'Nothing is lost. Go on with `assay campaign run`.',
  flags: {
    jobs: flag.count('N', 'How many features to work on at once (default: 1)', { min: 1 }),
    name: NAME_FLAG,
    maxIterations: { ...RUN_FLAGS.maxIterations, help: 'The most passes for the whole campaign' },
    maxTime: { ...RUN_FLAGS.maxTime, help: 'The most time for the whole campaign, such as 12h' },
    maxTokens: { ...RUN_FLAGS.maxTokens, help: 'The most tokens for the whole campaign, such as 20M' },
  },
  run: ({ jobs, name, maxIterations, maxTime, maxTokens }) =>
    Effect.gen(function* () {
      const { paint } = yield* Terminal;
      const limits = { max_iterations: maxIterations, max_time_ms: maxTime, max_tokens: maxTokens };
      const { campaign, issues } = yield* withBoard(runCampaign({ name, jobs, ...limits }));
      const { review } = yield* autodriveStatus({ name: campaign.name });
      const next = !issues.length && awaitsMerge(campaign) ? `assay branch merge --campaign ${campaign.name}` : null;
      const text = paragraphs(
        standingOf(campaign),
        review && `Final review: ${review.verdict}. See ${review.path}`,
        nextLine(paint, next),
      );
      const reply = campaignReply(campaign, text);
      return { ...reply, data: { ...reply.data, review, next }, issues, digest: digestOf(issues) };
    }),
});
