import * as Effect from 'effect/Effect';
import type { MemorySettings } from '../../../core/spec/memory.ts';
import { plural } from '../../../core/text.ts';
import { asWarning, type Check, info, ofHome, type Remark } from '../../../engine/doctor/check.ts';
import { readMemorySettings } from '../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../engine/program.ts';
import { Knowledge } from './knowledge/service.ts';
import { auditKnowledge, knowledgeStatus } from './knowledge/status.ts';

const ofKnowledge = (look: Program<ReadonlyArray<Remark>>): Program<ReadonlyArray<Remark>> =>
  Effect.flatMap(Knowledge, (knowledge) => (knowledge ? ofHome(look) : Effect.succeed([])));

const health: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const damage = (yield* auditKnowledge).flatMap(({ issues }) => issues);
  if (damage.length) return damage.map(asWarning);
  const { enabled, memories, seed_skills, learned_skills } = yield* knowledgeStatus();
  if (!enabled) return [info('It is off.')];
  const skills = (seed_skills.active ?? 0) + (learned_skills.active ?? 0);
  const waiting = (memories.quarantined ?? 0) + (learned_skills.candidate ?? 0);
  return [
    info(`${plural(memories.active ?? 0, 'memory', 'memories')} and ${plural(skills, 'skill')} are in use here.`),
    ...(waiting ? [info(`${waiting} to review: see \`assay memory queue\` and \`assay skills list\`.`)] : []),
  ];
});

const SHOWN: Readonly<Record<MemorySettings['reflect'], string>> = {
  codex: 'the redacted prompts and checks of Codex sessions, and what you give to `memory ingest` or `skills learn`',
  always: "the redacted prompts and checks of every agent's sessions and merged works",
  never: 'nothing',
};

const shared: Program<ReadonlyArray<Remark>> = Effect.map(readMemorySettings, ({ enabled, reflect, model }) =>
  enabled
    ? [
        info('Memories and skills keep their text, with the quotes that support them, until you delete them.'),
        info(`Through your Codex login, ${model} is shown ${SHOWN[reflect]}.`),
      ]
    : [info('It is off, so nothing is learned or shown to a model.')],
);

export const MEMORY_CHECKS: ReadonlyArray<Check> = [
  { name: 'memory', topics: ['general'], needs: 'folder', run: () => ofKnowledge(health) },
  { name: 'memory', topics: ['privacy'], needs: 'folder', run: () => ofKnowledge(shared) },
];
