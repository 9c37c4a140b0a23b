import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { WORK_FLAG } from '../../../commands/parameters.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { plural, some } from '../../../core/text.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { parallelStatus } from '../operations/parallel.ts';
import { replyOf } from './reply.ts';

export const parallelStatusCommand = command({
  name: 'parallel status',
  summary: "Show each worker's changes, and fail if its worktree is gone or on another branch",
  example: 'assay parallel status',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const status = yield* parallelStatus(yield* currentWork(workId));
      const rows = status.workers.map(({ name, state, branch, claims, changed, unmerged }) => [
        name,
        state.replace('_', ' '),
        branch,
        some(claims),
        plural(changed.length, 'file') + (unmerged ? ', not merged' : ''),
      ]);
      return replyOf(
        status,
        paragraphs(
          `The parallel plan of ${status.work_id} is ${status.closed ? 'closed' : 'open'}.`,
          columns([['WORKER', 'STATE', 'BRANCH', 'CLAIMS', 'CHANGED'], ...rows]),
        ),
      );
    }),
});
