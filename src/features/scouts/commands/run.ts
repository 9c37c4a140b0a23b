import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { AGENT_ARG, ROLE_FLAG, WORK_FLAG } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { paragraphs } from '../../../commands/render/table.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { runScout } from '../operations/send-scout.ts';
import { standingLine } from './render.ts';

export const agentRun = command({
  name: 'agent run',
  summary: 'Send a read-only scout, and record what it finds',
  example: 'assay agent run codex --role tests',
  args: { agent: AGENT_ARG },
  flags: {
    role: ROLE_FLAG,
    yes: flag.switch('Agree to start a profile that asks for confirmation'),
    workId: WORK_FLAG,
  },
  run: ({ agent, role, yes, workId }) =>
    Effect.gen(function* () {
      const { confirm } = yield* Terminal;
      const id = yield* currentWork(workId);
      const send = (confirmed: boolean): ReturnType<typeof runScout> => runScout(id, { agent, role, confirmed });
      const found = yield* Effect.catchIf(
        withProgress(send(yes)),
        ({ code }) => code === 'approval_needed',
        (refusal) =>
          Effect.gen(function* () {
            return yield* (yield* confirm(`${refusal.message} Start it?`)) ? withProgress(send(true)) : refusal;
          }),
      );
      return { data: found, text: paragraphs(found.output.trimEnd(), standingLine(found.run)) };
    }),
});
