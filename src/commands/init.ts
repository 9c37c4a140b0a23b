import * as Effect from 'effect/Effect';
import { PRE_COMMIT_ID, type PreCommit } from '../core/detect/pre-commit.ts';
import { commandItem } from '../core/dossier/markdown.ts';
import { WORKFLOW_FILE } from '../core/places.ts';
import { oneLine, some } from '../core/text.ts';
import { type InitReport, initProject } from '../engine/operations/project/init.ts';
import { command, flag } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';
import { paragraphs } from './render/table.ts';
import { describeChanges } from './upgrade.ts';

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
