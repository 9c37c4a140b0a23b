import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { Issue } from '../../../../core/issue.ts';
import { readObserver } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import { type Memory, memoryOf } from '../../model/memory/view.ts';
import type { Injection } from '../../model/runtime-skill/injection.ts';
import { contentOf, SKILLS } from '../../model/skill/collection.ts';
import type { SkillContent } from '../../model/skill/draft.ts';
import { type Happening, historyOf, rowOf, type SkillRow } from '../../model/skill/views.ts';
import { listRecipes, type RecipeView } from '../recipe/recipes.ts';
import { type Budget, budgetStatus } from '../reflector/learn.ts';
import { listInjections } from '../runtime-skill/injections.ts';
import { readCollection } from './collection.ts';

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
