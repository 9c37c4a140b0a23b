import * as Effect from 'effect/Effect';
import { arg, command } from '../../../commands/frame/command.ts';
import { NOTES_FLAG, WORK_FLAG } from '../../../commands/parameters.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { ScoutMark } from '../model/events.ts';
import { markScout } from '../operations/scouts.ts';
import { standingLine } from './render.ts';

export const agentMark = command({
  name: 'agent mark',
  summary: "Accept or reject a scout's output",
  example: 'assay agent mark run-0001 accepted',
  args: {
    run: arg.required('The run, as `agent list` names it'),
    status: arg.choice(ScoutMark.literals, 'What you make of it'),
  },
  flags: { notes: NOTES_FLAG, workId: WORK_FLAG },
  run: ({ run: name, status, notes, workId }) =>
    Effect.gen(function* () {
      const run = yield* markScout(yield* currentWork(workId), { run: name, mark: status, notes });
      return { data: { run }, text: standingLine(run) };
    }),
});
