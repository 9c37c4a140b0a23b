import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { WORK_FLAG } from '../../../commands/parameters.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { listScouts } from '../operations/scouts.ts';
import { scoutTable } from './render.ts';

export const agentList = command({
  name: 'agent list',
  summary: "List a work's scout runs and their standing",
  example: 'assay agent list',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const id = yield* currentWork(workId);
      const runs = yield* listScouts(id);
      const none = `${id} has no scout runs. Send one with \`assay agent run --role tests\`.`;
      return { data: { work_id: id, runs }, text: runs.length ? scoutTable(runs) : none };
    }),
});
