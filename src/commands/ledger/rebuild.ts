import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { rebuildIndex } from '../../engine/operations/work/list.ts';
import { command, flag } from '../frame/command.ts';

export const rebuild = command({
  name: 'ledger rebuild',
  summary: 'Make the index again from the ledgers',
  example: 'assay ledger rebuild --dry-run',
  flags: { dryRun: flag.switch('Read the ledgers, and leave the index alone') },
  run: ({ dryRun }) =>
    Effect.map(rebuildIndex({ dryRun }), ({ indexed, warnings }) => ({
      data: { dry_run: dryRun, indexed },
      text: `${dryRun ? 'Would rebuild' : 'Rebuilt'} the index from ${plural(indexed.length, 'ledger')}.`,
      warnings,
    })),
});
