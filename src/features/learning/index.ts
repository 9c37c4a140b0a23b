import type { Feature } from '../../engine/feature.ts';
import { learnedAdvice, learnedForPass } from './operations/adviser.ts';
import { MEMORY_CHECKS } from './operations/doctor.ts';
import { USER_STREAMS } from './operations/knowledge/streams.ts';

export const learning: Feature = {
  userStreams: USER_STREAMS,
  doctor: MEMORY_CHECKS,
  advisers: [learnedAdvice],
  advisePass: learnedForPass,
};

export { listMemories } from './operations/memory/read.ts';
export { listSkills } from './operations/skill/skills.ts';
