import * as Effect from 'effect/Effect';
import type { Applied } from '../engine/install/apply.ts';
import { upgradeProject } from '../engine/operations/project/upgrade.ts';
import { command, flag } from './frame/command.ts';
import { listed, paragraphs } from './render/table.ts';

export const describeChanges = ({ created, updated, removed, backup }: Applied, dryRun: boolean): string =>
  paragraphs(
    listed(dryRun ? 'Would create:' : 'Created:', created),
    listed(dryRun ? 'Would update:' : 'Updated:', updated),
    listed(dryRun ? 'Would remove:' : 'Removed:', removed),
    backup && `The backup ${dryRun ? 'would go to' : 'is in'} ${backup}`,
  );

export const upgrade = command({
  name: 'upgrade',
  summary: 'Bring the files that Assay owns to this release, unless one has a local edit',
  example: 'assay upgrade --dry-run',
  flags: { dryRun: flag.switch('Say what would change, and change nothing') },
  run: ({ dryRun }) =>
    Effect.map(upgradeProject({ dryRun }), ({ warnings, ...changes }) => ({
      data: { ...changes, dry_run: dryRun },
      text: describeChanges(changes, dryRun) || 'All that Assay owns here is up to date.',
      warnings,
    })),
});
