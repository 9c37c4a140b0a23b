export { budgetStatus } from './ask.ts';
export { deleteMemory } from './delete.ts';
export { ingestMemories, suggestMemory } from './extract.ts';
export {
  injectionStats,
  listInjections,
  namesInjection,
  previewSkill,
  rateInjection,
  showInjection,
} from './injections.ts';
export { learnSkills } from './learn.ts';
export {
  addMemory,
  expireMemories,
  governMemories,
  importMemories,
  listMemories,
  memoryQueue,
  promoteMemory,
  rateMemory,
  rejectMemory,
  searchMemories,
  showMemory,
} from './memories.ts';
export { seedSkills } from './seed.ts';
export { exportSkills } from './skill-export.ts';
export { admitSkillFolder } from './skill-import.ts';
export {
  admitSkillScripts,
  forgetRecipe,
  listRecipes,
  listSkills,
  promoteSkill,
  rateSkill,
  restoreSkill,
  showSkill,
  skillHistory,
  skillStats,
  withdrawSkill,
} from './skills.ts';
export {
  auditKnowledge,
  exportKnowledge,
  type KnowledgeExport,
  type KnowledgeStatus,
  knowledgeStatus,
  type PruneKnowledgeRequest,
  pruneKnowledge,
  reconcileKnowledge,
  wipeKnowledge,
} from './upkeep.ts';
export { type CaughtUp, catchUp } from './worker.ts';
