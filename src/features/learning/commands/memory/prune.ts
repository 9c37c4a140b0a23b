import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../../../../commands/frame/command.ts';
import { removedLine } from '../../../../commands/render/table.ts';
import { failure } from '../../../../core/errors.ts';
import { plural } from '../../../../core/text.ts';
import { pruneKnowledge, type Removed, wipeKnowledge } from '../../operations/knowledge/prune.ts';

const DRY_RUN = flag.switch('Count what would go, and remove nothing');

const NOUNS = { memories: 'memory', skills: 'skill', recipes: 'recipe', traces: 'trace' } as const;

function reply(removed: Removed, dryRun: boolean): Reply {
  const gone = (Object.keys(NOUNS) as Array<keyof Removed>).flatMap((name) => {
    const count = removed[name];
    return count === null ? [`the damaged ledger of ${name}`] : count ? [plural(count, NOUNS[name], name)] : [];
  });
  return { data: { dry_run: dryRun, removed }, text: removedLine(gone, dryRun) };
}

export const prune = command({
  name: 'memory prune',
  summary: 'Erase old traces, and old memories that are out of use, for every project',
  example: 'assay memory prune --older-than-days 90 --dry-run',
  flags: {
    olderThanDays: flag.count('N', 'The age at which they go (default: 30)'),
    includeRecipes: flag.switch('Also erase every recipe'),
    includeSkills: flag.switch('Also erase every learned skill'),
    dryRun: DRY_RUN,
  },
  anywhere: true,
  run: ({ olderThanDays, includeRecipes, includeSkills, dryRun }) =>
    pruneKnowledge({
      older_than_days: olderThanDays,
      include_recipes: includeRecipes,
      include_skills: includeSkills,
      dryRun,
    }).pipe(Effect.map((removed) => reply(removed, dryRun))),
});

export const wipe = command({
  name: 'memory wipe',
  summary: 'Erase every memory, skill, recipe and trace, for every project',
  example: 'assay memory wipe --yes',
  flags: { yes: flag.switch('Do it; it cannot be undone'), dryRun: DRY_RUN },
  anywhere: true,
  run: ({ yes, dryRun }) =>
    yes || dryRun
      ? Effect.map(wipeKnowledge({ dryRun }), (removed) => reply(removed, dryRun))
      : Effect.fail(
          failure('usage', 'A wipe cannot be undone.', 'Pass --yes. `assay memory export` keeps a copy first.'),
        ),
});
