import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { WORK_FLAG } from '../../../commands/parameters.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { closeParallel } from '../operations/parallel.ts';
import { replyOf } from './reply.ts';

export const parallelClose = command({
  name: 'parallel close',
  summary: 'Record that the workers are done, and the work is ready and inside their claims',
  example: 'assay parallel close',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const id = yield* currentWork(workId);
      const status = yield* closeParallel(id);
      const unmerged = status.workers.filter((worker) => worker.unmerged).map(({ branch }) => branch);
      return replyOf(
        status,
        paragraphs(
          `Closed the parallel plan of ${id}. Nothing was merged or removed.`,
          listed('These branches have commits that the work lacks:', unmerged),
          `Land the work with \`assay branch merge ${id}\`; \`assay work prune ${id}\` frees the workers' worktrees.`,
        ),
      );
    }),
});
