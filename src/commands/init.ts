import * as Effect from 'effect/Effect';
import { PRE_COMMIT_ID, type PreCommit } from '../core/detect/pre-commit.ts';
import { commandItem } from '../core/detect/starter-files.ts';
import { WORKFLOW_FILE } from '../core/places.ts';
import { oneLine } from '../core/text.ts';
import { type InitReport, initProject } from '../engine/operations/init.ts';
import { command, flag } from './cli/command.ts';
import { Terminal } from './cli/terminal.ts';
import { listed, paragraphs } from './render/table.ts';

const NEXT = 'assay do "TEXT"';
const ADD = `add this under "## Validation IDs" in ${WORKFLOW_FILE}:`;

export const skippedHook = ({ source, caveat }: PreCommit): string =>
  `Assay's commits skip the pre-commit hook (${source}).${caveat ? ` ${caveat}` : ''}`;

export const takesUp = (offer: PreCommit): Effect.Effect<boolean, never, Terminal> =>
  Effect.flatMap(Terminal, ({ confirm }) =>
    confirm(`${skippedHook(offer)}\nRun \`${oneLine(offer.command ?? '')}\` as a check?`),
  );

const offerLines = (offer: PreCommit): string =>
  offer.command
    ? `${skippedHook(offer)} To run it as a check, ${ADD}\n- ${commandItem(PRE_COMMIT_ID, offer.command)}`
    : skippedHook(offer);

function render({ test, setup, created, kept, validations, offer }: InitReport, dryRun: boolean): string {
  const choices = [
    setup && `Installing with \`${setup.command}\` (${setup.because}).`,
    test && `Checking with \`${test.command}\` (${test.because}).`,
  ];
  const commit = created.length ? `commit the new files, then ${NEXT}` : NEXT;
  return paragraphs(
    created.includes(WORKFLOW_FILE) && choices.filter(Boolean).join('\n'),
    listed(dryRun ? 'Would create:' : 'Created:', created),
    listed('Left as found:', kept),
    !validations.length &&
      (test
        ? `To have every work run the tests, ${ADD}\n- ${commandItem('TEST', test.command)}`
        : `Assay cannot tell how this project is tested. With your own command, ${ADD}\n- TEST: \`COMMAND\``),
    offer && offerLines(offer),
    `Next: ${dryRun && created.length ? 'assay init' : commit}`,
  );
}

export const init = command({
  name: 'init',
  summary: 'Write WORKFLOW.md and the settings, with the commands that the project uses',
  example: 'assay init',
  flags: { dryRun: flag.switch('Show what would be written, and write nothing') },
  run: ({ dryRun }) =>
    Effect.gen(function* () {
      const terminal = yield* Terminal;
      const report = yield* initProject({
        dryRun,
        accept: (offer) => Effect.provideService(takesUp(offer), Terminal, terminal),
      });
      return { data: { ...report, dry_run: dryRun }, text: render(report, dryRun) };
    }),
});

export const install = { ...init, name: 'install', summary: 'Another name for init', example: 'assay install' };
