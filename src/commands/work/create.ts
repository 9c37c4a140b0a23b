import * as Effect from 'effect/Effect';
import { createWork } from '../../engine/operations/create.ts';
import { command, flag } from '../cli/command.ts';
import { BASE_FLAG, HELD_OUT_FLAG, located, locatedIfGiven, WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { replyWith } from '../render/work.ts';

export const create = command({
  name: 'work create',
  summary: 'Snapshot a brief and a contract as a new work',
  example: 'assay work create csv-newlines --brief Brief.md --contract Contract.md',
  args: { id: WORK_ID },
  flags: {
    brief: flag.required('FILE', 'What is wanted, in prose'),
    contract: flag.required('FILE', 'The requirements and the validations'),
    policy: flag.repeated('FILE', 'Rules that the work must keep to'),
    heldOut: HELD_OUT_FLAG,
    base: BASE_FLAG,
  },
  run: ({ id, brief, contract, policy, heldOut, base }) =>
    Effect.gen(function* () {
      const report = yield* createWork({
        id,
        base,
        brief: yield* located(brief),
        contract: yield* located(contract),
        policies: yield* Effect.forEach(policy, located),
        heldOut: (yield* locatedIfGiven(heldOut))?.path,
      }).pipe(withProgress);
      const { base_branch, dossier } = report.work;
      return yield* replyWith(report, () => `Created ${id}, to land on ${base_branch}.\nDossier: ${dossier}`);
    }),
});
