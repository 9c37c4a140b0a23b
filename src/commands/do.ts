import * as Effect from 'effect/Effect';
import { doTask } from '../engine/operations/do.ts';
import { arg, command, flag } from './cli/command.ts';
import { BASE_FLAG, RUN_FLAGS, runRequest } from './parameters.ts';
import { withProgress } from './render/progress.ts';
import { replyWithEvidence } from './render/work.ts';

export const doCommand = command({
  name: 'do',
  summary: 'Have a task done and proven, with no files to write',
  example: 'assay do "Quoted CSV fields may contain line breaks"',
  interruptedHint: 'Run `assay status` for the command that resumes it.',
  args: { text: arg.required('What is wanted') },
  flags: {
    check: flag.repeated('CMD', "A command that must pass (default: the project's tests)"),
    id: flag.text('ID', 'The name of the work (default: made from the text)'),
    here: flag.switch('Work in this checkout, not in a worktree'),
    base: BASE_FLAG,
    ...RUN_FLAGS,
  },
  run: ({ text, check, id, here, base, ...flags }) =>
    withProgress(
      doTask({ task: text, checks: check, id: id?.normalize('NFC'), here, base, ...runRequest(flags) }),
    ).pipe(Effect.flatMap(replyWithEvidence)),
});
