import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../../../commands/frame/command.ts';
import { verifiedReply } from '../../../commands/ledger.ts';
import { exported, OUTPUT_FLAG } from '../../../commands/render/exported.ts';
import { columns, countsLine, listed, removedLine } from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plural, some } from '../../../core/text.ts';
import { type DeletedMemory, deleteMemory } from '../operations/delete.ts';
import { expireMemories, governMemories } from '../operations/memories.ts';
import {
  auditKnowledge,
  exportKnowledge,
  knowledgeStatus,
  pruneKnowledge,
  type Removed,
  reconcileKnowledge,
  wipeKnowledge,
} from '../operations/upkeep.ts';
import { memories, ONE_MEMORY } from './memory.ts';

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

const deleteCommand = command({
  name: 'memory delete',
  summary: 'Erase a memory and its quotes from the disk, traces and learned skills included',
  example: 'assay memory delete 3f9a1c --dry-run',
  args: ONE_MEMORY,
  flags: { dryRun: flag.switch('Say what would go, and erase nothing') },
  run: ({ id, dryRun }) =>
    Effect.map(deleteMemory({ id, dryRun, everywhere: true }), (data) => ({
      data: { ...data, dry_run: dryRun },
      text: report(data, dryRun),
      warnings: warnings(data, dryRun),
    })),
});

const DRY_RUN = flag.switch('Say what would change, and change nothing');

const expiredLine = (ids: ReadonlyArray<string>, dryRun: boolean): string =>
  ids.length
    ? `${dryRun ? 'Would expire' : 'Expired'} ${memories(ids.length)}: ${some(ids)}.`
    : 'No memory has newly expired.';

const expire = command({
  name: 'memory expire',
  summary: 'Record which memories are past their time, in all projects',
  example: 'assay memory expire --dry-run',
  flags: { dryRun: DRY_RUN },
  run: ({ dryRun }) =>
    Effect.map(expireMemories({ dryRun, everywhere: true }), (data) => ({
      data: { ...data, dry_run: dryRun },
      text: expiredLine(data.expired, dryRun),
    })),
});

const govern = command({
  name: 'memory govern',
  summary: 'Merge near-duplicates and expire memories, in all projects',
  example: 'assay memory govern --dry-run',
  flags: { dryRun: DRY_RUN, ifDue: flag.switch('As in the background: at most daily, and sparing what you stated') },
  run: ({ dryRun, ifDue }) =>
    Effect.map(governMemories({ dryRun, ifDue, everywhere: true }), (data) => {
      const mergers = data.merged.map(({ ids, into }) => `${some(ids)} into ${into}`);
      const merged = listed(dryRun ? 'Would merge:' : 'Merged:', mergers) || 'No memory repeats another.';
      const text = data.ran ? `${expiredLine(data.expired, dryRun)}\n${merged}` : 'It is not due.';
      return { data: { ...data, dry_run: dryRun }, text };
    }),
});

const tally = (counts: Readonly<Record<string, number>>): string => countsLine(counts) || 'none';

const status = command({
  name: 'memory status',
  summary: "Count memories, skills and recipes, and show today's token budget",
  example: 'assay memory status',
  flags: { all: flag.switch('Count those of every project') },
  run: ({ all }) =>
    Effect.map(knowledgeStatus({ everywhere: all }), (data) => ({
      data,
      text: columns([
        ['Memory', `${data.enabled ? 'on' : 'off'}, in ${data.folder}`],
        ['Memories', tally(data.memories)],
        ['Seed skills', tally(data.seed_skills)],
        ['Learned skills', tally(data.learned_skills)],
        ['Recipes', tally(data.recipes)],
        ['Budget', `${plural(data.budget.remaining, 'token')} left today, after ${plural(data.budget.calls, 'call')}`],
      ]),
    })),
});

const audit = command({
  name: 'memory audit',
  summary: 'Verify the ledgers of memories, skills, recipes and learning, and their texts',
  example: 'assay memory audit',
  run: () => Effect.flatMap(auditKnowledge, verifiedReply),
});

const reconcile = command({
  name: 'memory reconcile',
  summary: 'Repair the search index against the ledgers',
  example: 'assay memory reconcile',
  run: () =>
    Effect.map(reconcileKnowledge, (ledgers) => {
      const repaired = ledgers.map(({ id, ...counts }) => [id, countsLine(counts)]).filter(([, said]) => said);
      return { data: { ledgers }, text: columns(repaired) || 'The index agrees with the ledgers.' };
    }),
});

const exportCommand = command({
  name: 'memory export',
  summary: 'Print every memory, skill, recipe and injection as JSON',
  example: 'assay memory export --output memory.json',
  flags: { output: OUTPUT_FLAG },
  run: ({ output }) =>
    Effect.gen(function* () {
      const { warnings, ...data } = yield* exportKnowledge;
      const [memories, skills, recipes] = [data.memories.length, data.skills.length, data.recipes.length];
      const what = `${plural(memories, 'memory', 'memories')}, ${plural(skills, 'skill')} and ${plural(recipes, 'recipe')}`;
      return { ...(yield* exported(data, output, { what, total: memories + skills + recipes })), warnings };
    }),
});

const COUNT_ONLY = flag.switch('Count what would go, and remove nothing');

const NOUNS = { memories: 'memory', skills: 'skill', recipes: 'recipe', traces: 'trace' } as const;

function reply(removed: Removed, dryRun: boolean): Reply {
  const gone = (Object.keys(NOUNS) as Array<keyof Removed>).flatMap((name) => {
    const count = removed[name];
    return count === null ? [`the damaged ledger of ${name}`] : count ? [plural(count, NOUNS[name], name)] : [];
  });
  return { data: { dry_run: dryRun, removed }, text: removedLine(gone, dryRun) };
}

const prune = command({
  name: 'memory prune',
  summary: 'Erase old traces, and old memories that are out of use, for every project',
  example: 'assay memory prune --older-than-days 90 --dry-run',
  flags: {
    olderThanDays: flag.count('N', 'The age at which they go (default: 30)'),
    includeRecipes: flag.switch('Also erase every recipe'),
    includeSkills: flag.switch('Also erase every learned skill'),
    dryRun: COUNT_ONLY,
  },
  run: ({ olderThanDays, includeRecipes, includeSkills, dryRun }) =>
    pruneKnowledge({
      older_than_days: olderThanDays,
      include_recipes: includeRecipes,
      include_skills: includeSkills,
      dryRun,
    }).pipe(Effect.map((removed) => reply(removed, dryRun))),
});

const wipe = command({
  name: 'memory wipe',
  summary: 'Erase every memory, skill, recipe and trace, for every project',
  example: 'assay memory wipe --yes',
  flags: { yes: flag.switch('Do it; it cannot be undone'), dryRun: COUNT_ONLY },
  run: ({ yes, dryRun }) =>
    yes || dryRun
      ? Effect.map(wipeKnowledge({ dryRun }), (removed) => reply(removed, dryRun))
      : Effect.fail(
          failure('usage', 'A wipe cannot be undone.', 'Pass --yes. `assay memory export` keeps a copy first.'),
        ),
});

export const benchmark = command({
  name: 'memory benchmark',
  summary: 'Measure recall, wrong injections and latency on a model-labelled fixture',
  example: 'assay memory benchmark --fail-under-defaults',
  standalone: true,
  flags: {
    synthetic: flag.switch('Use 10,000 generated memories instead of the fixture'),
    failUnderDefaults: flag.switch('Fail if a figure misses its default threshold'),
  },
  // Loaded on demand, so that no other command pays for the fixture at start-up.
  run: (request) =>
    Effect.flatMap(
      Effect.promise(() => import('./benchmark.ts')),
      ({ benchmarkReply }) => benchmarkReply(request),
    ),
});

export const UPKEEP_COMMANDS = [deleteCommand, expire, govern, status, audit, reconcile, exportCommand, prune, wipe];
