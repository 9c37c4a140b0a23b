import * as Effect from 'effect/Effect';
import { amendWork } from '../../engine/operations/work/amend.ts';
import { command, flag } from '../frame/command.ts';
import { HELD_OUT_FLAG, located, locatedIfGiven, WORK_ID } from '../parameters.ts';
import { replyWith } from '../render/work.ts';

export const amend = command({
  name: 'work amend',
  summary: 'Snapshot the workflow again, and any document that you hand in',
  example: 'assay work amend csv-newlines --contract Contract.md --reason "Allow the fixtures to change"',
  args: { id: WORK_ID },
  flags: {
    brief: flag.text('FILE', 'A new brief'),
    contract: flag.text('FILE', 'A new contract'),
    policy: flag.repeated('FILE', 'Policies, in place of the present ones'),
    heldOut: HELD_OUT_FLAG,
    reason: flag.text('TEXT', 'Why; it goes into the journal'),
  },
  run: ({ id, brief, contract, policy, heldOut, reason }) =>
    Effect.gen(function* () {
      const report = yield* amendWork(id, {
        brief: yield* locatedIfGiven(brief),
        contract: yield* locatedIfGiven(contract),
        policies: yield* Effect.forEach(policy, located),
        heldOut: (yield* locatedIfGiven(heldOut))?.path,
        reason,
      });
      const { amended } = report;
      const said = amended.length
        ? `Amended the ${amended.join(', ')}. Earlier evidence no longer counts.`
        : 'Nothing has changed.';
      const reply = yield* replyWith(report, () => said);
      return { ...reply, data: { ...reply.data, amended } };
    }),
});
