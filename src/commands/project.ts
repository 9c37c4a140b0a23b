import * as Effect from 'effect/Effect';
import { PRE_COMMIT_ID, type PreCommit } from '../core/detect/pre-commit.ts';
import { commandItem } from '../core/dossier/markdown.ts';
import { WORKFLOW_FILE } from '../core/places.ts';
import { oneLine, plural, some } from '../core/text.ts';
import { type InitReport, initProject, upgradeProject } from '../engine/operations/project/init.ts';
import type { AppliedFiles } from '../engine/operations/project/owned-files.ts';
import { type Migrated, migrateSchemas, validateSchemas } from '../engine/operations/project/schemas.ts';
import { command, flag } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';
import { columns, listed, paragraphs } from './render/table.ts';

const NEXT = 'assay do "TEXT"';
const ADD = `add this under "## Validation IDs" in ${WORKFLOW_FILE}:`;

export const skippedHook = ({ source, caveat }: PreCommit): string =>
  `Assay's commits skip the pre-commit hook (${source}).${caveat ? ` ${caveat}` : ''}`;

export const acceptsOffer = (offer: PreCommit): Effect.Effect<boolean, never, Terminal> =>
  Effect.flatMap(Terminal, ({ confirm }) =>
    confirm(`${skippedHook(offer)}\nRun \`${oneLine(offer.command ?? '')}\` as a check?`),
  );

const offerLines = (offer: PreCommit): string =>
  offer.command
    ? `${skippedHook(offer)} To run it as a check, ${ADD}\n- ${commandItem(PRE_COMMIT_ID, offer.command)}`
    : skippedHook(offer);

function render(report: InitReport, dryRun: boolean, registered: boolean): string {
  const { test, setup, created, kept, validations, offer } = report;
  const choices = [
    setup && `Installing with \`${setup.command}\` (${setup.because}).`,
    test && `Checking with \`${test.command}\` (${test.because}).`,
  ];
  const changes = describeChanges({ ...report, removed: [] }, dryRun);
  const commit = changes ? `commit these files, then ${NEXT}` : NEXT;
  return paragraphs(
    created.includes(WORKFLOW_FILE) && choices.filter(Boolean).join('\n'),
    changes,
    kept.length > 0 && `Left as found: ${some(kept, 3)}.`,
    registered && `${dryRun ? 'Would list' : 'Listed'} the project for \`assay doctor --all\`.`,
    !validations.length &&
      (test
        ? `To have every work run the tests, ${ADD}\n- ${commandItem('TEST', test.command)}`
        : `Assay cannot tell how this project is tested. With your own command, ${ADD}\n- TEST: \`COMMAND\``),
    offer && offerLines(offer),
    `Next: ${dryRun && (changes || registered) ? 'the same command without --dry-run' : commit}`,
  );
}

export const init = command({
  name: 'init',
  summary: 'Write WORKFLOW.md, the settings, starter documents and a block in AGENTS.md',
  example: 'assay init',
  flags: {
    dryRun: flag.switch('Show what would be written, and write nothing'),
    wrappers: flag.switch('Also write a shell script for each step of a work'),
    register: flag.switch('List this project for `doctor --all`'),
  },
  run: ({ dryRun, wrappers, register }) =>
    Effect.gen(function* () {
      const preview = yield* initProject({ dryRun: true, wrappers });
      const { offer, created } = preview;
      const asks = !dryRun && offer?.command && created.includes(WORKFLOW_FILE);
      const preCommit = asks ? yield* acceptsOffer(offer) : false;
      const report = dryRun ? preview : yield* initProject({ wrappers, register, preCommit });
      const { warnings, ...data } = report;
      return { data: { ...data, dry_run: dryRun }, text: render(report, dryRun, register), warnings };
    }),
});

export const install = { ...init, name: 'install', summary: 'Another name for init', example: 'assay install' };

export const describeChanges = ({ created, updated, removed, backup }: AppliedFiles, dryRun: boolean): string =>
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

export const validate = command({
  name: 'schema validate',
  summary: 'Check that this release can read the workflow, the configuration and every ledger',
  example: 'assay schema validate',
  run: () =>
    Effect.zipWith(validateSchemas, Terminal, (checks, { paint }) => {
      const checked = checks.map(({ issues, ...check }) => ({ ...check, ok: !issues.length }));
      const rows = checked.map(({ ok, kind, name }) => [ok ? paint('green', 'ok') : paint('red', 'FAIL'), kind, name]);
      return {
        data: { checked },
        text: columns(rows) || 'There is no workflow, configuration or ledger here, so the defaults apply.',
        issues: checks.flatMap(({ issues }) => issues),
      };
    }),
});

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
