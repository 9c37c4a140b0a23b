import * as Effect from 'effect/Effect';
import type { FeaturePorts } from '../../engine/feature.ts';
import { SOLE_STREAM } from './model/collection.ts';
import { learnedAdvice, learnedForPass } from './operations/advice.ts';
import { begunCollections, COLLECTIONS, onOwnLedgers } from './operations/collection.ts';
import { listMemories } from './operations/memories.ts';
import { listSkills } from './operations/skills.ts';
import { MEMORY_CHECKS } from './operations/upkeep.ts';

export const learning: FeaturePorts = {
  userStreams: {
    kinds: COLLECTIONS.map(({ kind }) => kind),
    list: Effect.map(begunCollections, (begun) => begun.map(({ kind }) => ({ kind, id: SOLE_STREAM }))),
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
