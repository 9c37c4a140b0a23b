import * as Effect from 'effect/Effect';
import { type CommandSet, command, flag, type Reply, type Values } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { BASE_FLAG, CHECK_FLAG, MESSAGE_FLAG, RUN_FLAGS, runRequest, WORK_ID } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns } from '../../../commands/render/table.ts';
import { renderEvidence, replyWith } from '../../../commands/render/work.ts';
import { formatDuration, parseDuration } from '../../../core/documents/duration.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { EXIT_STATUS, type Issue } from '../../../core/issue.ts';
import { isFinished } from '../../../core/work/state.ts';
import type { RunOutcome } from '../../../engine/operations/work/run.ts';
import type { Program, Services } from '../../../engine/program.ts';
import { DEFAULT_ROUNDS } from '../model/delivery.ts';
import { openPull, type PullReport, type PullRequest } from '../operations/open.ts';
import { syncPull } from '../operations/sync.ts';
import { DEFAULT_INTERVAL_MS, intake, type Visit, type WatchRequest, watchPulls } from '../operations/watch.ts';

const DRAFT_FLAG = flag.switch('Open it as a draft, even while the work awaits approval');

/** For a command that ends with a work. */
export const PR_FLAGS = { pr: flag.switch('Open a pull request once it is ready'), draft: DRAFT_FLAG };

export const ISSUE_FLAG = flag.text('N|URL', 'Take the brief from this issue');

export const requirePr = ({ pr, draft }: Values<typeof PR_FLAGS>): Effect.Effect<void, AssayError> =>
  draft && !pr ? failure('usage', '--draft goes with --pr.', 'Add --pr, or leave --draft out.') : Effect.void;

const STATES = { open: 'The pull request is', closed: 'Closed without a merge:', merged: 'Merged:' } as const;

const pullLine = ({ pull }: PullReport): string => `${STATES[pull.state]} ${pull.url}`;

export const pullReply = (report: PullReport & Partial<RunOutcome>): Effect.Effect<Reply, never, Terminal> =>
  replyWith(report, () => pullLine(report), {
    pull: report.pull,
    ...(report.pull.state === 'closed' &&
      !isFinished(report.state) && { next: `assay work abandon ${report.work.id}` }),
  });

const isInTheWay = ({ code }: Issue): boolean => EXIT_STATUS[code] === 3;

/** The reply to a run with `--pr`. Its evidence is shown even if the forge then fails. */
export function replyWithPull(
  outcome: RunOutcome,
  request: PullRequest,
  more: object = {},
): Effect.Effect<Reply, never, Services | Terminal> {
  const { id } = outcome.work;
  const reply = (report: RunOutcome, opened?: PullReport): Effect.Effect<Reply, never, Terminal> =>
    replyWith(report, (paint) => renderEvidence(paint, report), {
      ...more,
      pull: opened?.pull ?? null,
    });
  if (outcome.issues.length && !(request.draft && outcome.work.status === 'awaiting_approval')) return reply(outcome);
  const again = ` Nothing is lost: \`assay pr open ${id}${request.draft ? ' --draft' : ''}\` goes on from here.`;
  return Effect.matchEffect(withProgress(openPull(id, request)), {
    onSuccess: (opened) => reply({ ...opened, warnings: outcome.warnings, issues: outcome.issues }, opened),
    onFailure: ({ issues }) =>
      reply({
        ...outcome,
        issues: issues.map((each) => (isInTheWay(each) ? { ...each, hint: each.hint + again } : each)),
      }),
  });
}

const open = command({
  name: 'pr open',
  summary: 'Push a ready work as one commit, with its evidence, and open its pull request',
  example: 'assay pr open csv-newlines',
  args: { id: WORK_ID },
  flags: {
    draft: DRAFT_FLAG,
    message: MESSAGE_FLAG,
    branch: flag.text('NAME', "The branch's name on the forge (default: the work's)"),
  },
  run: ({ id, ...request }) => Effect.flatMap(withProgress(openPull(id, request)), pullReply),
});

const ROUND_FLAGS = {
  maxRounds: flag.count('N', `How often feedback may start a repair (default: ${DEFAULT_ROUNDS})`),
  ...RUN_FLAGS,
};

const sync = command({
  name: 'pr sync',
  summary: "Answer a pull request's reviews, failed checks and conflicts, and notice its merge",
  example: 'assay pr sync csv-newlines',
  args: { id: WORK_ID },
  flags: ROUND_FLAGS,
  run: ({ id, maxRounds, ...flags }) =>
    Effect.flatMap(withProgress(syncPull(id, { ...runRequest(flags), max_rounds: maxRounds })), pullReply),
});

const POLL_FLAGS = {
  once: flag.switch('Look once, finish what that finds, and end'),
  jobs: flag.count('N', 'How many works may run at a time (default: 1)', { min: 1 }),
  interval: flag.parsed(
    'DURATION',
    `The time between looks (default: ${formatDuration(DEFAULT_INTERVAL_MS)})`,
    parseDuration,
  ),
  ...ROUND_FLAGS,
};

const pollRequest = ({ once, jobs, interval, maxRounds, ...flags }: Values<typeof POLL_FLAGS>): WatchRequest => ({
  ...runRequest(flags),
  once,
  jobs,
  interval_ms: interval,
  max_rounds: maxRounds,
});

/** A work that waits for people is no failure of the command, but a forge or a machine that is in the way is. */
const visitsReply = (
  what: string,
  once: boolean,
  visits: Program<ReadonlyArray<Visit>>,
): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    if (!once) yield* (yield* Terminal).err(`Watching ${what}. Ctrl-C stops it.`);
    const works = yield* withProgress(visits);
    const reasons = works.flatMap(({ id, issues: [first] }) =>
      first ? { ...first, message: `${id}: ${first.message}` } : [],
    );
    return {
      data: { works },
      text: columns(works.map(({ id, pull }) => [id, pull ?? 'stopped'])) || `There is nothing to do for ${what}.`,
      issues: reasons.filter(isInTheWay),
      warnings: reasons.filter((each) => !isInTheWay(each)),
    };
  });

const AGAIN = 'Nothing is lost. Run the command again to go on.';

const watch = command({
  name: 'pr watch',
  summary: 'Sync the pull requests of all open works, again and again',
  example: 'assay pr watch --interval 5m',
  interruptedHint: AGAIN,
  flags: POLL_FLAGS,
  run: (flags) => visitsReply('the open pull requests', flags.once, watchPulls(pollRequest(flags))),
});

const intakeCommand = command({
  name: 'intake',
  summary: 'Turn each issue that has a label into a pull request',
  example: 'assay intake --label assay --jobs 2',
  interruptedHint: AGAIN,
  flags: {
    label: flag.required('LABEL', 'The label that hands an issue over'),
    check: CHECK_FLAG,
    base: BASE_FLAG,
    ...POLL_FLAGS,
  },
  run: ({ label, check, base, ...flags }) =>
    visitsReply(
      `the issues labelled ${label}`,
      flags.once,
      intake({ ...pollRequest(flags), label, checks: check, base }),
    ),
});

export const deliveryCommands: CommandSet = {
  groups: { pr: "Open a work's pull request, and keep it up to date" },
  commands: [open, sync, watch, intakeCommand],
};
