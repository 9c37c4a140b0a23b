import * as Effect from 'effect/Effect';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { readMemorySettings } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import { note } from '../../../../engine/progress.ts';
import type { Held } from '../../model/knowledge/collection.ts';
import { RECIPES, type Refinement, refinementAt } from '../../model/recipe/collection.ts';
import type { Recipes } from '../../model/recipe/state.ts';
import type { RecipeEvent } from '../../model/recipe/stream.ts';
import { skillOf } from '../../model/runtime-skill/compose.ts';
import { basisFor, type Injection } from '../../model/runtime-skill/injection.ts';
import { Rewording, refiningPrompt, stepsIn } from '../../model/runtime-skill/questions.ts';
import { refined, refinementKey } from '../../model/runtime-skill/refinement.ts';
import { skillPart } from '../../model/runtime-skill/retrieve.ts';
import type { Part, RuntimeSkill } from '../../model/runtime-skill/skill.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import { changeCollection, readCollection } from '../knowledge/collection.ts';
import { recordIn } from '../knowledge/decide.ts';
import { Knowledge } from '../knowledge/service.ts';
import { ask } from '../reflector/ask.ts';

/** Fitted to one task, and stored nowhere. Whatever goes wrong, the skill comes back as it was. */
export const refineNow = (skill: RuntimeSkill, request: string): Program<RuntimeSkill> =>
  Effect.gen(function* () {
    const { refine_in_runs, refine_timeout_seconds } = yield* readMemorySettings;
    const { parts } = skill;
    if (!refine_in_runs || parts.some(({ kind }) => kind === 'step')) return skill;
    const timeoutMs = refine_timeout_seconds * 1000;
    const better = yield* ask({
      purpose: 'refine',
      prompt: refiningPrompt(parts, request),
      answer: Rewording,
      timeoutMs,
    }).pipe(
      Effect.map(({ answer }) => answer && refined(skill, stepsIn(answer, parts))),
      // The wait for a lock counts too.
      Effect.timeout(timeoutMs),
      Effect.orElseSucceed(() => null),
    );
    if (!better) yield* note('The model gave no usable refinement in time, so the advice stays as it was stored.');
    return better ?? skill;
  });

/** The parts of those skills as they are now. Empty unless every one is active. */
type PartsOf = (ids: ReadonlyArray<string>) => ReadonlyArray<Part>;

const activeSkills: Program<PartsOf> = Effect.map(readCollection(SKILLS), ({ state, text }) => {
  const entries = SKILLS.shelf?.entries(state, text) ?? [];
  return (ids) => {
    const found = entries.filter(({ id }) => ids.includes(id));
    return found.length === ids.length ? found.map(skillPart) : [];
  };
});

const holds = ({ state, text }: Held<RecipeEvent, Recipes>, key: string): boolean =>
  [...state.refinements.keys()].some((hash) => refinementAt(hash, text)?.key === key);

/** The model sees the injection's skills and nothing else, so no memory or prompt can live on in its answer. */
export const refineForLater = (injection: Injection, background: HookAgent): Program<void> =>
  Effect.gen(function* () {
    const skills = basisFor(injection, 'strategy').map(({ id }) => id);
    if (skills.length === 0 || !(yield* readMemorySettings).refine) return;
    const parts = (yield* activeSkills)(skills);
    const key = refinementKey(parts);
    if (parts.length === 0 || holds(yield* readCollection(RECIPES), key)) return;

    const prompt = refiningPrompt(parts, null);
    const { answer, reason } = yield* ask({ purpose: 'refine', prompt, answer: Rewording, background });
    if (reason === 'no_model' || reason === 'no_budget') return;
    const steps = (answer && refined(skillOf(parts), stepsIn(answer, parts)))?.parts ?? [];
    const refinement: Refinement = { key, steps: steps.map(({ text }) => text) };
    yield* changeCollection(RECIPES, (draft) =>
      Effect.map(activeSkills, (partsOf) => {
        const isWanted = refinementKey(partsOf(skills)) === key && !holds(draft, key);
        const events: RecipeEvent[] = isWanted
          ? [{ type: 'refinement_kept', data: { skills, text: draft.keep(JSON.stringify(refinement)) } }]
          : [];
        return { events, result: null };
      }),
    );
  });

/** Erases the refinements that can no longer be found, and all of them once `refine` is off. Gives how many went. */
export const sweepRefinements: Program<number> = Effect.gen(function* () {
  const held = (yield* Knowledge) && (yield* readCollection(RECIPES));
  if (!held?.state.refinements.size) return 0;
  const [{ refine }, partsOf] = [yield* readMemorySettings, yield* activeSkills];
  const texts = [...held.state.refinements]
    .filter(([hash, skills]) => !refine || refinementAt(hash, held.text)?.key !== refinementKey(partsOf(skills)))
    .map(([hash]) => hash);
  const events: RecipeEvent[] = [{ type: 'refinements_dropped', data: { texts } }];
  if (texts.length) yield* recordIn(RECIPES, () => events);
  return texts.length;
});
