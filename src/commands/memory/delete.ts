import * as Effect from 'effect/Effect';
import { issue } from '../../core/issue.ts';
import { plural, some } from '../../core/text.ts';
import { deleteMemory } from '../../engine/operations/memory-delete.ts';
import { command, flag } from '../cli/command.ts';
import { ONE_MEMORY } from './flags.ts';

export const deleteCommand = command({
  name: 'memory delete',
  summary: 'Erase a memory and its quotes from the disk, traces included',
  example: 'assay memory delete 3f9a1c --dry-run',
  args: ONE_MEMORY,
  flags: { dryRun: flag.switch('Say what would go, and erase nothing') },
  anywhere: true,
  run: ({ id, dryRun }) =>
    Effect.map(deleteMemory({ id, dryRun, everywhere: true }), (data) => {
      const traces = data.observations ? `, and its text in ${plural(data.observations, 'observation')}` : '';
      const alike = `The same words are also in ${some(data.remaining)}.`;
      return {
        data: { ...data, dry_run: dryRun },
        text: `${dryRun ? 'Would delete' : 'Deleted'} ${some(data.deleted)}${traces}.`,
        warnings: data.remaining.length
          ? [issue('invalid_input', alike, 'Delete those too, if the words must go.')]
          : [],
      };
    }),
});
