import * as Effect from 'effect/Effect';
import { plural, some } from '../../core/text.ts';
import { type PruneItem, prune as pruneWorks } from '../../engine/operations/work/prune.ts';
import { arg, command, flag } from '../frame/command.ts';
import { workName } from '../parameters.ts';
import { listed, paragraphs } from '../render/table.ts';

const describe = ({ kind, name }: PruneItem): string => `${kind.replace('_', ' ')} ${name}`;

export const prune = command({
  name: 'work prune',
  summary: 'Free the disk: idle clean rooms, and the worktrees and output of finished works',
  example: 'assay work prune --dry-run',
  args: { id: workName(arg.optional('Only this work')) },
  flags: { dryRun: flag.switch('List what would go, and remove nothing') },
  run: ({ id, dryRun }) =>
    Effect.map(pruneWorks({ id, dryRun }), ({ removed, kept, saved }) => {
      const places = removed.filter(({ kind }) => kind !== 'artifact');
      const artifacts = removed.length - places.length;
      const gone = [...places.map(describe), ...(artifacts ? [plural(artifacts, 'artifact')] : [])];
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
          listed(
            'Kept:',
            kept.map((item) => `${describe(item)}, because ${item.because}`),
          ),
        ),
      };
    }),
});
