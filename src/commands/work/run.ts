import * as Effect from 'effect/Effect';
import { runWork } from '../../engine/operations/work/run.ts';
import { command, flag } from '../frame/command.ts';
import { RUN_FLAGS, runRequest, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWithEvidence } from '../render/work.ts';
import { runDetached } from './detach.ts';

export const RESUME_HINT = 'Nothing is lost. Go on with `assay work resume`, or see `assay status`.';

export const run = command({
  name: 'work run',
  summary: 'Drive the agent until the work is proven, or cannot be',
  example: 'assay work run csv-newlines --review-budget 2',
  interruptedHint: RESUME_HINT,
  args: { id: WORK_ID },
  flags: {
    worktree: flag.switch('Work in a worktree, and leave this checkout alone'),
    detach: flag.switch('Run in the background, so that the terminal may close'),
    ...RUN_FLAGS,
  },
  run: ({ id, worktree, detach, ...flags }) => {
    const request = { worktree, ...runRequest(flags) };
    return detach ? runDetached(id, request) : Effect.flatMap(withProgress(runWork(id, request)), replyWithEvidence);
  },
});

/** A run always goes on from where the ledger stands, so this is the same command under the name that people look for. */
export const resume: typeof run = {
  ...run,
  name: 'work resume',
  summary: 'Go on from where the work stands; can raise a spent limit',
  example: 'assay work resume csv-newlines --max-iterations 12',
};
