import type { Feature } from '../../engine/feature.ts';
import { learnedAdvice, learnedForPass } from './operations/advice.ts';
import { USER_STREAMS } from './operations/collection.ts';
import { MEMORY_CHECKS } from './operations/upkeep.ts';

export const learning: Feature = {
  userStreams: USER_STREAMS,
  doctor: MEMORY_CHECKS,
  advisers: [learnedAdvice],
  advisePass: learnedForPass,
};

export { listMemories } from './operations/memories.ts';
export { listSkills } from './operations/skills.ts';
