export { exportKnowledge, type KnowledgeExport } from './knowledge/export.ts';
export {
  type PruneKnowledgeRequest,
  pruneKnowledge,
  wipeKnowledge,
} from './knowledge/prune.ts';
export {
  auditKnowledge,
  type KnowledgeStatus,
  knowledgeStatus,
  reconcileKnowledge,
} from './knowledge/status.ts';
export { addMemory, importMemories } from './memory/add.ts';
export { deleteMemory } from './memory/delete.ts';
export { ingestMemories, suggestMemory } from './memory/ingest.ts';
export { listMemories, memoryQueue, searchMemories, showMemory } from './memory/read.ts';
export {
  expireMemories,
  governMemories,
  promoteMemory,
  rateMemory,
  rejectMemory,
} from './memory/review.ts';
export { forgetRecipe, listRecipes } from './recipe/recipes.ts';
export { budgetStatus, learnSkills } from './reflector/learn.ts';
export { type RuntimeStatus, runtimeStatus } from './runtime.ts';
export {
  injectionStats,
  listInjections,
  previewSkill,
  rateInjection,
  showInjection,
} from './runtime-skill/injections.ts';
export { admitSkillFolder } from './skill/admit.ts';
export {
  admitSkillScripts,
  promoteSkill,
  rateSkill,
  restoreSkill,
  withdrawSkill,
} from './skill/changes.ts';
export { exportSkills } from './skill/export.ts';
export { seedSkills } from './skill/seed.ts';
export {
  listSkills,
  namesInjection,
  showSkill,
  skillHistory,
  skillStats,
} from './skill/skills.ts';
export { type CaughtUp, catchUp } from './worker.ts';
