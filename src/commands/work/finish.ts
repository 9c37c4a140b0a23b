import * as Effect from 'effect/Effect';
import { plural, shortId, some } from '../../core/text.ts';
import { dossierPath, hasDossierRef, presetOf } from '../../core/work/layout.ts';
import type { PruneItem } from '../../engine/feature.ts';
import { archiveWork, closeOutWork } from '../../engine/operations/work/archive.ts';
import type { WorkReport } from '../../engine/operations/work/inspect.ts';
import { prune as pruneWorks } from '../../engine/operations/work/prune.ts';
import { verifyWork } from '../../engine/operations/work/verify.ts';
import { arg, command, flag, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { locatedIfGiven, WORK_ID, workName } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { listed, paragraphs } from '../render/table.ts';
import { replyWith, resultData, resultTable } from '../render/work.ts';

function archiveReply(report: WorkReport, dryRun: boolean): Effect.Effect<Reply, never, Terminal> {
  const { id, merged, baseBranch, branch, spec } = report.state;
  if (hasDossierRef(spec)) {
    return replyWith(report, () => `${dryRun ? 'Would archive' : 'Archived'} ${id}.\nDossier: ${report.work.dossier}`);
  }
  const where = presetOf(spec).lands ? ` in ${dossierPath(spec.directory, id, 'completed')}` : '';
  const said = dryRun ? `Would archive ${id}${where}.` : `Archived ${id}${where}, on ${merged ? baseBranch : branch}.`;
  return replyWith(report, () => said);
}

export const archive = command({
  name: 'work archive',
  summary: 'Close a merged work, and put its dossier away',
  example: 'assay work archive csv-newlines',
  args: { id: WORK_ID },
  flags: {
    handedOff: flag.switch('Archive a ready work that someone else will land'),
    dryRun: flag.switch('Say whether it would be archived, and change nothing'),
  },
  run: ({ id, handedOff, dryRun }) =>
    Effect.flatMap(withProgress(archiveWork(id, { handedOff, dryRun })), (report) => archiveReply(report, dryRun)),
});

export const closeout = command({
  name: 'work closeout',
  summary: 'Archive a work once remote CI has passed too',
  example: 'assay work closeout csv-newlines --dry-run',
  args: { id: WORK_ID },
  flags: {
    noCi: flag.switch('Do not wait for remote CI'),
    dryRun: flag.switch('Say whether it would be archived, and change nothing'),
  },
  run: ({ id, noCi, dryRun }) =>
    Effect.flatMap(withProgress(closeOutWork(id, { withoutCi: noCi, dryRun })), (report) =>
      archiveReply(report, dryRun),
    ),
});

const NOT_RERUN = 'The held-out checks were not rerun: they stay on the machine that made the work.';

export const verify = command({
  name: 'work verify',
  summary: 'Check the record against the tree and rerun the validations, in any clone',
  example: 'assay work verify csv-newlines',
  args: { id: workName(arg.optional("The name of the work (default: HEAD's)")) },
  flags: {
    from: flag.text('REMOTE', 'The remote or address that has the evidence (default: any remote)'),
    signers: flag.text('FILE', "Demand a signature by one of these, listed as in git's allowed_signers"),
  },
  run: (given) =>
    Effect.gen(function* () {
      const signers = yield* locatedIfGiven(given.signers);
      const found = yield* withProgress(verifyWork(given.id, { from: given.from, signers }));
      const { id, commit, tree, events, signer, validations, heldOutSkipped, issues, warnings } = found;
      const notes = heldOutSkipped ? [NOT_RERUN] : [];
      return {
        data: { id, commit, tree, events, signer, validations: validations.map(resultData), notes },
        text: paragraphs(
          resultTable((yield* Terminal).paint, validations),
          ...notes,
          !issues.length &&
            `${id} is verified at ${shortId(commit)}: a sound chain of ${plural(events, 'event')}, about this very tree${signer ? `, signed by ${signer}` : ''}.`,
        ),
        issues,
        warnings,
      };
    }),
});

const describeItem = ({ kind, name }: PruneItem): string => `${kind.replace('_', ' ')} ${name}`;

export const prune = command({
  name: 'work prune',
  summary: 'Free the disk: idle clean rooms and caches, and the worktrees and output of finished works',
  example: 'assay work prune --dry-run',
  args: { id: workName(arg.optional('Only this work')) },
  flags: { dryRun: flag.switch('List what would go, and remove nothing') },
  run: ({ id, dryRun }) =>
    Effect.map(pruneWorks({ id, dryRun }), ({ removed, kept, saved }) => {
      const places = removed.filter(({ kind }) => kind !== 'artifact');
      const artifacts = removed.length - places.length;
      const gone = [...places.map(describeItem), ...(artifacts ? [plural(artifacts, 'artifact')] : [])];
      return {
        data: { dry_run: dryRun, removed, kept, saved },
        text: paragraphs(
          listed(dryRun ? 'Would remove:' : 'Removed:', gone) || 'There is nothing to remove.',
          listed(
            dryRun ? 'Would save first:' : 'Saved first:',
            saved.map(
              ({ worktree, paths, folder }) => `${some(paths, 20)} of ${worktree}${folder ? `, in ${folder}` : ''}`,
            ),
          ),
          listed('Kept:', kept, (item) => `${describeItem(item)}, because ${item.because}`),
        ),
      };
    }),
});
