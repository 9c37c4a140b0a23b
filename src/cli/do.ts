import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../commands/frame/command.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { BASE_FLAG, CHECK_FLAG, MESSAGE_FLAG, RUN_FLAGS, runRequest, workName } from '../commands/parameters.ts';
import { acceptsOffer, skippedHook } from '../commands/project.ts';
import { withProgress } from '../commands/render/progress.ts';
import { replyWithEvidence } from '../commands/render/work.ts';
import { askForApprovals } from '../commands/work/steer.ts';
import { failure } from '../core/errors.ts';
import { shellWord } from '../core/shell/quote.ts';
import { type CheckOffer, doTask, preCommitOffer } from '../engine/operations/work/create.ts';
import { ISSUE_FLAG, PR_FLAGS, replyWithPull, requirePr } from '../features/delivery/commands/index.ts';
import { doForgeTask } from '../features/delivery/operations/task.ts';

function offerNote(offer: CheckOffer): string {
  const flags = offer.checks?.map((command) => `--check ${shellWord(command)}`).join(' ');
  return flags ? `${skippedHook(offer)} To run it as a check, pass ${flags}` : skippedHook(offer);
}

export const doCommand = command({
  name: 'do',
  summary: 'Have a task done and proven, with no files to write',
  example: 'assay do "Quoted CSV fields may contain line breaks"',
  interruptedHint: 'Run `assay status` for the command that resumes it.',
  args: { text: arg.optional('What is wanted; with --issue, what to add to it') },
  flags: {
    issue: ISSUE_FLAG,
    check: CHECK_FLAG,
    id: workName(flag.text('ID', 'The name of the work (default: made from the text)')),
    here: flag.switch('Work in this checkout, not in a worktree'),
    base: BASE_FLAG,
    message: MESSAGE_FLAG,
    ...PR_FLAGS,
    ...RUN_FLAGS,
  },
  run: ({ text = '', issue, check, id, here, base, message, pr, draft, ...flags }) =>
    Effect.gen(function* () {
      if (!text && issue === undefined) {
        return yield* failure(
          'usage',
          'TEXT is missing.',
          'Say what is wanted, as in `assay do "Fix the parser"`, or pass --issue N.',
        );
      }
      yield* requirePr({ pr, draft });
      const offer = yield* preCommitOffer({ checks: check, base });
      const checks = offer?.checks && (yield* acceptsOffer(offer)) ? offer.checks : check;
      if (offer && checks === check) yield* (yield* Terminal).err(offerNote(offer));
      const request = { task: text, checks, id, here, base, message, ...runRequest(flags) };
      const run = pr || issue !== undefined ? doForgeTask({ ...request, issue, pr }) : doTask(request);
      // A draft puts the request for approval to the team.
      const outcome = yield* draft ? withProgress(run) : Effect.flatMap(withProgress(run), askForApprovals);
      const reply = yield* pr ? replyWithPull(outcome, { draft }) : replyWithEvidence(outcome);
      return { ...reply, data: { ...reply.data, offer: checks === check ? offer : null } };
    }),
});
