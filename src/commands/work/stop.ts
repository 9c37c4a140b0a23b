import * as Effect from 'effect/Effect';
import { stopWork } from '../../engine/operations/work/stop.ts';
import { command } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export const stop = command({
  name: 'work stop',
  summary: 'End the run of a work, keeping what the agent has done',
  example: 'assay work stop csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.flatMap(withProgress(stopWork(id)), ({ stopped, ...report }) =>
      replyWith(report, () => (stopped ? `Stopped ${id}.` : `${id} was not running.`), { stopped }),
    ),
});
