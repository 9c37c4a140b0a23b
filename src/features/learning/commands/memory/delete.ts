import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import { plural, some } from '../../../../core/text.ts';
import { type DeletedMemory, deleteMemory } from '../../operations/memory/delete.ts';
import { ONE_MEMORY } from './flags.ts';

function report({ deleted, observations, skills, recipes }: DeletedMemory, dryRun: boolean): string {
  const traces = observations ? `, and its text in ${plural(observations, 'observation')}` : '';
  const erased = [...skills.erased, ...recipes];
  return [
    `${dryRun ? 'Would delete' : 'Deleted'} ${some(deleted)}${traces}.`,
    skills.scrubbed.length && `${dryRun ? 'Would take' : 'Took'} its words out of ${skills.scrubbed.join(', ')}.`,
    erased.length && `${dryRun ? 'Would erase' : 'Erased'} ${erased.join(', ')}, which held little else.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function warnings({ remaining, skills }: DeletedMemory, dryRun: boolean): Issue[] {
  const about = (ids: ReadonlyArray<string>, before: string, hint: string): Issue[] =>
    ids.length ? [issue('invalid_input', `${before} ${ids.join(', ')}.`, hint)] : [];
  return [
    ...about(remaining, 'The same words are also in', 'Delete those too, if the words must go.'),
    ...about(
      skills.remaining,
      "The words stay in your own files' or other projects' skills:",
      '`assay skills disable ID` keeps one out of prompts.',
    ),
    ...about(
      dryRun ? [] : [...skills.scrubbed, ...skills.erased],
      'The words stay in any copy that you exported of',
      'Run `assay skills export` on the same folder again.',
    ),
  ];
}

export const deleteCommand = command({
  name: 'memory delete',
  summary: 'Erase a memory and its quotes from the disk, traces and learned skills included',
  example: 'assay memory delete 3f9a1c --dry-run',
  args: ONE_MEMORY,
  flags: { dryRun: flag.switch('Say what would go, and erase nothing') },
  anywhere: true,
  run: ({ id, dryRun }) =>
    Effect.map(deleteMemory({ id, dryRun, everywhere: true }), (data) => ({
      data: { ...data, dry_run: dryRun },
      text: report(data, dryRun),
      warnings: warnings(data, dryRun),
    })),
});
