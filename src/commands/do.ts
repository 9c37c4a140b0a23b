import * as Effect from 'effect/Effect';
import { shellWord } from '../core/detect/shell-word.ts';
import { type CheckOffer, doTask, preCommitOffer } from '../engine/operations/work/do.ts';
import { arg, command, flag } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';
import { acceptsOffer, skippedHook } from './init.ts';
import { BASE_FLAG, CHECK_FLAG, RUN_FLAGS, runRequest, workName } from './parameters.ts';
import { withProgress } from './render/progress.ts';
import { replyWithEvidence } from './render/work.ts';
import { askForApprovals } from './work/approve.ts';

function offerNote(offer: CheckOffer): string {
  const flags = offer.checks?.map((command) => `--check ${shellWord(command)}`).join(' ');
  return flags ? `${skippedHook(offer)} To run it as a check, pass ${flags}` : skippedHook(offer);
}

export const doCommand = command({
  name: 'do',
  summary: 'Have a task done and proven, with no files to write',
  example: 'assay do "Quoted CSV fields may contain line breaks"',
  interruptedHint: 'Run `assay status` for the command that resumes it.',
  args: { text: arg.required('What is wanted') },
  flags: {
    check: CHECK_FLAG,
    id: workName(flag.text('ID', 'The name of the work (default: made from the text)')),
    here: flag.switch('Work in this checkout, not in a worktree'),
    base: BASE_FLAG,
    ...RUN_FLAGS,
  },
  run: ({ text, check, id, here, base, ...flags }) =>
    Effect.gen(function* () {
      const offer = yield* preCommitOffer({ checks: check, base });
      const checks = offer?.checks && (yield* acceptsOffer(offer)) ? offer.checks : check;
      if (offer && checks === check) yield* (yield* Terminal).err(offerNote(offer));
      const request = { task: text, checks, id, here, base, ...runRequest(flags) };
      const outcome = yield* withProgress(doTask(request));
      const reply = yield* replyWithEvidence(yield* askForApprovals(outcome));
      return { ...reply, data: { ...reply.data, offer: checks === check ? offer : null } };
    }),
});
