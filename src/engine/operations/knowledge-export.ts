import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { Issue } from '../../core/issue.ts';
import { MEMORIES } from '../../core/memory/collection.ts';
import { type Memory, memoryOf } from '../../core/memory/view.ts';
import type { Injection } from '../../core/runtime-skill/injection.ts';
import { contentOf, SKILLS } from '../../core/skill/collection.ts';
import type { SkillContent } from '../../core/skill/draft.ts';
import { type Happening, historyOf, rowOf, type SkillRow } from '../../core/skill/views.ts';
import { readObserver } from '../inputs/user-settings.ts';
import { readCollection } from '../knowledge/collection.ts';
import type { Program } from '../program.ts';
import { listInjections } from './injections.ts';
import { type Budget, budgetStatus } from './learn.ts';
import { listRecipes, type RecipeView } from './recipes.ts';

export interface KnowledgeExport {
  readonly v: 1;
  readonly memories: ReadonlyArray<Memory>;
  /** A version is `null` if its text is lost, or is a seed's under strict privacy. */
  readonly skills: ReadonlyArray<
    SkillRow & { readonly versions: ReadonlyArray<SkillContent | null>; readonly history: ReadonlyArray<Happening> }
  >;
  readonly recipes: ReadonlyArray<RecipeView>;
  readonly injections: ReadonlyArray<Injection>;
  readonly budget: Budget;
  readonly warnings: ReadonlyArray<Issue>;
}

/** All that is kept for every project, in whatever status. */
export const exportKnowledge: Program<KnowledgeExport> = Effect.gen(function* () {
  const [memories, skills] = [yield* readCollection(MEMORIES), yield* readCollection(SKILLS)];
  const [{ strict }, nowMs] = [yield* readObserver, yield* Clock.currentTimeMillis];
  return {
    v: 1,
    memories: [...memories.state.byId.values()].map((memory) => memoryOf(memory, memories.text, nowMs)),
    skills: [...skills.state.byId.values()].map((skill) => ({
      ...rowOf(skill, skills.text),
      versions: skill.versions.map(({ version }) =>
        strict && skill.kind === 'seed' ? null : contentOf(skill, skills.text, version),
      ),
      history: historyOf(skills, skill.id),
    })),
    ...(yield* listRecipes({ everywhere: true })),
    ...(yield* listInjections({ everywhere: true })),
    budget: yield* budgetStatus,
  };
});
