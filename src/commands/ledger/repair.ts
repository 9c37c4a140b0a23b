import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { type Repair, repairLedger, repairLedgers } from '../../engine/operations/ledger/repair.ts';
import { arg, command, flag } from '../frame/command.ts';
import { workName } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';

function describe({ id, from, events, dropped }: Repair, dryRun: boolean): string {
  const lost = dropped
    ? ` That leaves out ${plural(dropped, 'line')} of the old file, which is kept beside the new one.`
    : '';
  return `${id} ${dryRun ? 'would go' : 'goes'} on from the ${plural(events, 'sound event')} of ${from}.${lost}`;
}

export const repair = command({
  name: 'ledger repair',
  summary: 'Go on from the longest sound copy of a damaged ledger',
  example: 'assay ledger repair csv-newlines --dry-run',
  args: { id: workName(arg.optional('Only the ledger of this work')) },
  flags: {
    keep: flag.choice(['live', 'dossier'], 'Which to go on from, if both are sound and they differ'),
    dryRun: flag.switch('Say what would be done, and change nothing'),
  },
  run: ({ id, keep, dryRun }) =>
    Effect.gen(function* () {
      const all =
        id === undefined
          ? yield* withProgress(repairLedgers({ keep, dryRun }))
          : [yield* withProgress(repairLedger(id, { keep, dryRun }))];
      const repairs = all.filter(({ from }) => from);
      return {
        data: { dry_run: dryRun, repairs },
        text: repairs.map((each) => describe(each, dryRun)).join('\n') || 'Nothing needs repair.',
      };
    }),
});
