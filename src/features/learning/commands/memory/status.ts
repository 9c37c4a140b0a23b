import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { verifiedReply } from '../../../../commands/ledger.ts';
import { columns, countsLine } from '../../../../commands/render/table.ts';
import { plural } from '../../../../core/text.ts';
import { auditKnowledge, knowledgeStatus, reconcileKnowledge } from '../../operations/knowledge/status.ts';

const tally = (counts: Readonly<Record<string, number>>): string => countsLine(counts) || 'none';

export const status = command({
  name: 'memory status',
  summary: "Count memories, skills and recipes, and show today's token budget",
  example: 'assay memory status',
  flags: { all: flag.switch('Count those of every project') },
  anywhere: true,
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

export const audit = command({
  name: 'memory audit',
  summary: 'Verify the ledgers of memories, skills, recipes and learning, and their texts',
  example: 'assay memory audit',
  anywhere: true,
  run: () => Effect.flatMap(auditKnowledge, verifiedReply),
});

export const reconcile = command({
  name: 'memory reconcile',
  summary: 'Mend the search index against the ledgers',
  example: 'assay memory reconcile',
  anywhere: true,
  run: () =>
    Effect.map(reconcileKnowledge, (ledgers) => {
      const mended = ledgers.map(({ id, ...counts }) => [id, countsLine(counts)]).filter(([, said]) => said);
      return { data: { ledgers }, text: columns(mended) || 'The index agrees with the ledgers.' };
    }),
});
