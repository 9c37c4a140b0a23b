import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Random from 'effect/Random';
import { KNOWLEDGE } from '../../../core/places.ts';
import type { HookAgent } from '../../../core/shell/tool-call.ts';
import type { Advice } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Adviser, PassAdvice } from '../../../engine/feature.ts';
import { pathsIn } from '../../../engine/home-disk.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { snapshotText } from '../../../engine/repository/facts.ts';
import { readMemorySettings, readObserver } from '../../../engine/settings.ts';
import { Home, HomeDisk } from '../../../services/home.ts';
import {
  injectionRecord,
  OBSERVATION_VERSION,
  type Observation,
  observationId,
  spoolFolder,
} from '../../sessions/index.ts';
import {
  type Advised,
  adviseOn,
  type Part,
  type RuntimeSkill,
  refined,
  refinementKey,
  skillOf,
  skillPart,
} from '../model/advice.ts';
import type { Hit, IndexQuery, IndexSearch } from '../model/entry.ts';
import { basisFor, type Injection, Rewording, refiningPrompt, sessionOfWork, stepsIn } from '../model/injection.ts';
import { hasRefinement, RECIPES, type Refinement, refinementAt } from '../model/recipes.ts';
import { SKILLS } from '../model/skill/decide.ts';
import { ask } from './ask.ts';
import { change, changeWith, isLearning, readCollection, searchIndex } from './collection.ts';

/** Whether memory is on and something is stored. Where nothing is, it costs one look at a folder. */
const hasKnowledge: Program<boolean> = Effect.gen(function* () {
  return (yield* pathsIn(KNOWLEDGE)).length > 0 && (yield* isLearning);
});

/** `adviseOn` cannot wait for a search, so it is run again until it has asked nothing new. */
export const advise = (request: string, options?: Parameters<typeof adviseOn>[2]): Program<Advised> =>
  Effect.gen(function* () {
    const [{ project }, nowMs] = [yield* Home, yield* Clock.currentTimeMillis];
    const answers = new Map<string, ReadonlyArray<Hit>>();
    for (;;) {
      const asked: IndexQuery[] = [];
      const search: IndexSearch = (query) => {
        const hits = answers.get(JSON.stringify(query));
        if (!hits) asked.push(query);
        return hits ?? [];
      };
      const advised = adviseOn(request, { search, project, nowMs }, options);
      if (asked.length === 0) return advised;
      for (const query of asked) answers.set(JSON.stringify(query), yield* searchIndex(query));
    }
  });

/** Fitted to one task, and stored nowhere. Whatever goes wrong, the skill comes back as it was. */
const refineNow = (skill: RuntimeSkill, request: string): Program<RuntimeSkill> =>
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
  const entries = SKILLS.index?.entries(state, text) ?? [];
  return (ids) => {
    const found = entries.filter(({ id }) => ids.includes(id));
    return found.length === ids.length ? found.map(skillPart) : [];
  };
});

/** The model sees the injection's skills and nothing else, so no memory or prompt can live on in its answer. */
export const refineForLater = (injection: Injection, background: HookAgent): Program<void> =>
  Effect.gen(function* () {
    const skills = basisFor(injection, 'strategy').map(({ id }) => id);
    if (skills.length === 0 || !(yield* readMemorySettings).refine) return;
    const parts = (yield* activeSkills)(skills);
    const key = refinementKey(parts);
    if (parts.length === 0 || hasRefinement(yield* readCollection(RECIPES), key)) return;

    const prompt = refiningPrompt(parts, null);
    const { answer, reason } = yield* ask({ purpose: 'refine', prompt, answer: Rewording, background });
    if (reason === 'no_model' || reason === 'no_budget') return;
    const steps = (answer && refined(skillOf(parts), stepsIn(answer, parts)))?.parts ?? [];
    const refinement: Refinement = { key, steps: steps.map(({ text }) => text) };
    const keyNow = Effect.map(activeSkills, (partsOf) => refinementKey(partsOf(skills)));
    yield* changeWith(RECIPES, () =>
      Effect.map(keyNow, (now) => ({ kind: 'refine', skills, refinement, keyNow: now }) as const),
    );
  });

/** Erases the refinements that can no longer be found, and all of them once `refine` is off. Gives how many went. */
export const sweepRefinements: Program<number> = Effect.gen(function* () {
  const held = yield* readCollection(RECIPES);
  if (!held.state.refinements.size) return 0;
  const [{ refine }, partsOf] = [yield* readMemorySettings, yield* activeSkills];
  const texts = [...held.state.refinements]
    .filter(([hash, skills]) => !refine || refinementAt(hash, held.text)?.key !== refinementKey(partsOf(skills)))
    .map(([hash]) => hash);
  if (texts.length) yield* change(RECIPES, { kind: 'drop_refinements', texts });
  return texts.length;
});

/** Gives the work's coming pass a trace, which holds the injection and nothing else. */
const recordPass = (work: Work, { links, text }: RuntimeSkill): Program<void> =>
  Effect.gen(function* () {
    if (!(yield* readObserver).enabled) return;
    const [{ project }, nowMs, pass] = [yield* Home, yield* Clock.currentTimeMillis, work.iterations + 1];
    const observation: Observation = {
      v: OBSERVATION_VERSION,
      id: observationId(nowMs, pass, yield* Random.next),
      at: new Date(nowMs).toISOString(),
      agent: 'assay',
      session_id: sessionOfWork(project, work.id),
      turn_id: `pass-${pass}`,
      project,
      // Only hooks make the keyed hashes.
      cwd: { hash: '', chars: 0 },
      ...injectionRecord([{ kind: 'work', id: work.id }, ...links], { hash: '', chars: text.length }),
    };
    const path = `${spoolFolder(observation.session_id)}/${observation.id}.json`;
    yield* (yield* HomeDisk).write(path, JSON.stringify(observation));
  });

const NOTHING_LEARNED: PassAdvice = { advice: [], noteGiven: Effect.void };

const asAdvice = ({ text }: RuntimeSkill): Advice => ({ heading: 'From earlier work', text });

const skillFor = (work: Work): Program<{ readonly request: string; readonly skill: RuntimeSkill } | null> =>
  Effect.gen(function* () {
    if (!(yield* hasKnowledge)) return null;
    const request = `${work.spec.title}\n${yield* snapshotText(work, 'brief')}`;
    const { skill } = yield* advise(request, { isChange: true });
    return skill && { request, skill };
  });

/** For the executor alone: a review must not lean on what was learned, and a report is for others to read. */
export const learnedAdvice: Adviser = (work, audience) =>
  audience === 'executor'
    ? Effect.map(skillFor(work), (found) => (found ? [asAdvice(found.skill)] : []))
    : Effect.succeed([]);

export const learnedForPass = (work: Work): Program<PassAdvice> =>
  Effect.gen(function* () {
    const found = yield* skillFor(work);
    if (!found) return NOTHING_LEARNED;
    const skill = yield* refineNow(found.skill, found.request);
    const noteGiven = Effect.catchAll(recordPass(work, skill), ({ message }) =>
      note(`The advice of this pass is not traced: ${message}`),
    );
    return { advice: [asAdvice(skill)], unrecorded: skill.text, noteGiven };
  });
