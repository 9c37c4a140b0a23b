import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { type Migrated, migrateSchemas } from '../../engine/operations/ledger/migrate.ts';
import { command, flag } from '../frame/command.ts';
import { listed, paragraphs } from '../render/table.ts';

function describeLedgers(ledgers: Migrated['ledgers']): string {
  const old = ledgers.flatMap(({ id, upcast }) => (upcast ? [`${id}: ${plural(upcast, 'event')}`] : []));
  return (
    listed('Older events are upcast in memory on each reading, and never rewritten:', old) ||
    (ledgers.length ? `No event in ${plural(ledgers.length, 'ledger')} is outdated. Ledgers are never rewritten.` : '')
  );
}

export const migrate = command({
  name: 'schema migrate',
  summary: 'Bring old settings to their present form, after a backup',
  example: 'assay schema migrate --dry-run',
  flags: { dryRun: flag.switch('Say what would change, and change nothing') },
  run: ({ dryRun }) =>
    Effect.map(migrateSchemas({ dryRun }), ({ warnings, ...data }) => ({
      data: { dry_run: dryRun, ...data },
      text: paragraphs(
        listed(
          `${dryRun ? 'Would rewrite' : 'Rewrote'} ${data.files.join(' and ')}:`,
          data.migrations.flatMap(({ changes }) => changes),
        ) || 'No setting needs migrating.',
        data.backup && `The backup ${dryRun ? 'would go to' : 'is in'} ${data.backup}`,
        describeLedgers(data.ledgers),
      ),
      warnings,
    })),
});
