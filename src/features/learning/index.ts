import * as Effect from 'effect/Effect';
import { streamKind } from '../../core/ledger/format.ts';
import type { Feature } from '../../engine/feature.ts';
import { SOLE_STREAM } from './model/collection.ts';
import { MEMORIES } from './model/memory/decide.ts';
import { RECIPES } from './model/recipes.ts';
import { LEARNING } from './model/reflector/ledger.ts';
import { SKILLS } from './model/skill/decide.ts';
import { learnedAdvice, learnedForPass } from './operations/advice.ts';
import { hasBegun, onOwnLedgers } from './operations/collection.ts';
import { listMemories } from './operations/memories.ts';
import { listSkills } from './operations/skills.ts';
import { MEMORY_CHECKS } from './operations/upkeep.ts';

const kinds = [streamKind(MEMORIES.kind), streamKind(SKILLS.kind), streamKind(RECIPES.kind), streamKind(LEARNING.kind)];

export const learning: Feature = {
  userStreams: {
    kinds,
    list: Effect.filter(kinds, hasBegun).pipe(Effect.map((begun) => begun.map((kind) => ({ kind, id: SOLE_STREAM })))),
    within: onOwnLedgers,
  },
  doctor: MEMORY_CHECKS,
  advisers: [learnedAdvice],
  advisePass: learnedForPass,
  tables: {
    memories: (limit) =>
      Effect.map(listMemories({ status: 'all', limit }), ({ memories, total }) => ({ rows: memories, total })),
    skills: (limit) =>
      Effect.map(listSkills({ here: true }), (all) => ({ rows: all.slice(-limit).reverse(), total: all.length })),
  },
};
