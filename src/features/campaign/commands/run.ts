import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { RUN_FLAGS } from '../../../commands/parameters.ts';
import { nextLine } from '../../../commands/render/status.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { describeCost } from '../../../commands/render/work.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { campaignEntry, countsOf, progressLine } from '../model/overview.ts';
import { autodriveIssues } from '../model/rules.ts';
import type { Campaign } from '../model/state.ts';
import {
  type AutodriveStatus,
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from '../operations/autodrive.ts';
import { runCampaign } from '../operations/run.ts';
import { withBoard } from './board.ts';
import { NAME_FLAG, operatorOnly } from './flags.ts';
import { campaignReply } from './render.ts';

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

export function progressText(campaign: Campaign): string {
  const { passes, time_ms, tokens } = campaign.spent;
  return `${campaign.name}: ${progressLine(countsOf(campaign))} (${describeCost(passes, time_ms, tokens)} in all).`;
}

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
      const { status, next: merge } = campaignEntry(campaign, false);
      const next = !issues.length && status === 'complete' && campaign.aheadOfBase ? merge : null;
      const text = paragraphs(
        progressText(campaign),
        review && `Final review: ${review.verdict}. See ${review.path}`,
        nextLine(paint, next),
      );
      const reply = campaignReply(campaign, text);
      return { ...reply, data: { ...reply.data, review, next }, issues, digest: digestOf(issues) };
    }),
});

const CONSEQUENCES = {
  on: 'Next: assay campaign run',
  off: 'A run under autodrive finishes the features in hand, and starts no other.',
  reset: 'Turn it on again with `assay campaign autodrive on`.',
  fail: 'Autodrive starts nothing until `assay campaign autodrive reset`.',
  status: '',
};

function replyOn({ campaign, review }: AutodriveStatus, consequence: string): Reply {
  const { on, iterations, maxIterations, failure: marker } = campaign.autodrive;
  const warnings = autodriveIssues(campaign);
  const facts = columns([
    ['Features started', `${iterations} of at most ${maxIterations}`],
    ['Fail marker', marker ?? 'none'],
    ['Progress', progressLine(countsOf(campaign))],
    ...(review ? [['Final review', `${review.verdict}; see ${review.path}`]] : []),
  ]);
  return {
    data: {
      name: campaign.name,
      autodrive: { on, iterations, max_iterations: maxIterations, failure: marker },
      review,
    },
    text: paragraphs(`Autodrive is ${on ? 'on' : 'off'} for ${campaign.name}.`, facts, !warnings.length && consequence),
    warnings,
  };
}

const misuse = (message: string): AssayError => failure('usage', message, 'See `assay campaign autodrive --help`.');

export const autodrive = command({
  name: 'campaign autodrive',
  summary: 'Have `campaign run` go unattended, within a cap, and end with five reviews',
  example: 'assay campaign autodrive on --max-iterations 40',
  args: { action: arg.optionalChoice(['on', 'status', 'off', 'reset'] as const, 'What to do (default: status)') },
  flags: {
    maxIterations: flag.count('N', 'With `on`: the most features to start in all (at first 20)', { min: 1 }),
    fail: flag.switch('Set the fail marker, which stops autodrive until `reset`'),
    reason: flag.text('TEXT', 'With --fail: what a person must see to'),
    name: NAME_FLAG,
  },
  run: ({ action, maxIterations, fail, reason, name }) =>
    Effect.gen(function* () {
      if (fail && action) return yield* misuse(`--fail does not go with \`${action}\`.`);
      if (reason !== undefined && !fail) return yield* misuse('--reason goes only with --fail.');
      if (maxIterations && action !== 'on') return yield* misuse('--max-iterations goes only with `on`.');
      const chosen = fail ? 'fail' : (action ?? 'status');
      // The operator's own assistant may steer. An agent that Assay drives may only pull the brake.
      if (chosen !== 'fail' && chosen !== 'status') yield* operatorOnly('steer autodrive', ['ASSAY_ROLE']);
      const status = yield* {
        on: setAutodrive({ name, on: true, max_iterations: maxIterations }),
        off: setAutodrive({ name, on: false }),
        reset: resetAutodrive({ name }),
        fail: failAutodrive({ name, reason: reason ?? '' }),
        status: autodriveStatus({ name }),
      }[chosen];
      return replyOn(status, CONSEQUENCES[chosen]);
    }),
});
