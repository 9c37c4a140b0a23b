import * as Effect from 'effect/Effect';
import { command } from '../../../commands/frame/command.ts';
import { AGENT_ARG, ROLE_FLAG, WORK_FLAG } from '../../../commands/parameters.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { currentWork } from '../../../engine/operations/work/current.ts';
import { prepareScout } from '../operations/send-scout.ts';
import { standingLine } from './render.ts';

export const agentPrompt = command({
  name: 'agent prompt',
  summary: "Write a scout's prompt and show its command, without starting it",
  example: 'assay agent prompt codex --role tests',
  args: { agent: AGENT_ARG },
  flags: { role: ROLE_FLAG, workId: WORK_FLAG },
  run: ({ agent, role, workId }) =>
    Effect.gen(function* () {
      const prepared = yield* prepareScout(yield* currentWork(workId), { agent, role });
      const { run, prompt_path, command } = prepared;
      const start = command
        ? [
            ['Command', command.argv.map(shellWord).join(' ')],
            ['Folder', command.cwd],
          ]
        : [];
      const paths = columns([['Prompt', prompt_path], ['Output', run.output_path ?? ''], ...start]);
      return { data: prepared, text: paragraphs(paths, `Nothing was started. ${standingLine(run)}`) };
    }),
});
