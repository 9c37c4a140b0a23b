import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { MODEL_FLAGS, WORK_ID } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { paragraphs } from '../../../commands/render/table.ts';
import { escalateWork } from '../operations/escalate.ts';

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
