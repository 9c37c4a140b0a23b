import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { destination, NOTES_FLAG, ROLE_FLAG, WORK_FLAG } from '../../../commands/parameters.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { recordScout } from '../operations/scouts.ts';
import { standingLine } from './render.ts';

export const agentRecord = command({
  name: 'agent record',
  summary: 'Record the output of a scout that you ran yourself',
  example: 'assay agent record --role tests --output findings.md',
  flags: {
    role: ROLE_FLAG,
    output: flag.required('FILE', 'Its findings; the file may be written later'),
    profile: flag.text('NAME', 'The agent that wrote them'),
    notes: NOTES_FLAG,
    workId: WORK_FLAG,
  },
  run: ({ role, output, profile, notes, workId }) =>
    Effect.gen(function* () {
      const path = yield* destination(output);
      const run = yield* recordScout(yield* currentWork(workId), { role, output: path, agent: profile, notes });
      return { data: { run }, text: `Recorded ${path}.\n${standingLine(run)}` };
    }),
});
