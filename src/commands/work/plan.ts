import * as Effect from 'effect/Effect';
import { workPlan } from '../../engine/operations/work/read.ts';
import { command } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';

export const plan = command({
  name: 'work plan',
  summary: 'Print the advisory plan',
  example: 'assay work plan csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) => Effect.map(workPlan(id), (text) => ({ data: { id, plan: text }, text })),
});
