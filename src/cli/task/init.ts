import * as Effect from 'effect/Effect';
import { command, flag } from '../../commands/frame/command.ts';
import { BASE_FLAG, located, POLICY_FLAG, WORK_ID } from '../../commands/parameters.ts';
import { withProgress } from '../../commands/render/progress.ts';
import { createdReply } from '../../commands/work/create.ts';
import { joinPath } from '../../core/tree.ts';
import { PRESETS } from '../../core/work/preset.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { Files } from '../../services/files.ts';

export const init = command({
  name: 'task init',
  summary: 'Snapshot a proposal as a new task',
  example: 'assay task init csv-newlines --proposal-dir docs/task-proposal',
  args: { id: WORK_ID },
  flags: {
    proposalDir: flag.required('DIR', 'Holds Prompt.md and Completion.md, or Brief.md and Contract.md'),
    policy: POLICY_FLAG,
    base: BASE_FLAG,
  },
  run: ({ id, proposalDir, policy, base }) =>
    Effect.gen(function* () {
      const { path: folder } = yield* located(proposalDir);
      const names = yield* (yield* Files).children(folder);
      const fileOf = (which: 'brief' | 'contract'): { path: string } => {
        const [own, other] = [PRESETS.task[which], PRESETS.work[which]];
        return { path: joinPath(folder, !names.includes(own) && names.includes(other) ? other : own) };
      };
      const policies = yield* Effect.forEach(policy, located);
      const request = { id, base, brief: fileOf('brief'), contract: fileOf('contract'), policies };
      return yield* createdReply(yield* withProgress(createWork({ ...request, preset: 'task' })));
    }),
});
