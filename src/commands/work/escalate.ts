import * as Effect from 'effect/Effect';
import { escalateWork } from '../../engine/operations/escalate.ts';
import { MODEL_FLAGS } from '../agent/parameters.ts';
import { command } from '../cli/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { paragraphs } from '../render/table.ts';

export const escalate = command({
  name: 'work escalate',
  summary: 'Ask a stronger model what is wrong, for the next pass to read',
  example: 'assay work escalate csv-newlines --reasoning-effort high',
  args: { id: WORK_ID },
  flags: MODEL_FLAGS,
  run: ({ id, agent, model, reasoningEffort }) =>
    Effect.map(withProgress(escalateWork(id, { agent, model, reasoning_effort: reasoningEffort })), (escalation) => ({
      data: { id, ...escalation },
      text: paragraphs(
        escalation.diagnosis.trimEnd(),
        `The next pass is shown this. Go on with \`assay work resume ${id}\`.`,
      ),
    })),
});
