import * as Arr from 'effect/Array';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Record from 'effect/Record';
import { type Issue, issue } from '../../../core/issue.ts';
import { KNOWLEDGE } from '../../../core/places.ts';
import type { MemorySettings } from '../../../core/spec/observer.ts';
import { labelOf } from '../../../core/streams/names.ts';
import { plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { asWarning, type DoctorCheck, info, neverFatal, type Remark } from '../../../engine/diagnosis.ts';
import { pathsIn } from '../../../engine/home-disk.ts';
import { type LedgerCheck, verifyLedgers } from '../../../engine/operations/ledger/verify.ts';
import type { Program } from '../../../engine/program.ts';
import { readMemorySettings, readObserver } from '../../../engine/settings.ts';
import { Home, HomeDisk } from '../../../services/home.ts';
import { pruneTraces } from '../../sessions/index.ts';
import { type AnyCollection, SOLE_STREAM, WORKER_NOTES } from '../model/collection.ts';
import type { Injection } from '../model/injection.ts';
import { MEMORIES } from '../model/memory/decide.ts';
import { type Memory, memoryOf, statusAt } from '../model/memory/ledger.ts';
import { RECIPES } from '../model/recipes.ts';
import type { Budget } from '../model/reflector/ledger.ts';
import { SKILLS } from '../model/skill/decide.ts';
import type { SkillContent } from '../model/skill/draft.ts';
import { contentOf, historyOf, rowOf, type SkillHistoryEntry, type SkillRow } from '../model/skill/ledger.ts';
import { sweepRefinements } from './advice.ts';
import { budgetStatus } from './ask.ts';
import { begunCollections, change, inTurn, readCollection, reconcileCollection } from './collection.ts';
import { listInjections } from './injections.ts';
import { type MemoryReach, within } from './memories.ts';
import type { IndexChanges } from './services.ts';
import { listRecipes, listSkills, type RecipeView } from './skills.ts';

export interface KnowledgeStatus {
  readonly enabled: boolean;
  readonly folder: string;
  /** Each by status. */
  readonly memories: Readonly<Record<string, number>>;
  readonly seed_skills: Readonly<Record<string, number>>;
  readonly learned_skills: Readonly<Record<string, number>>;
  readonly recipes: Readonly<Record<string, number>>;
  readonly budget: Budget;
}

const byStatus = (items: ReadonlyArray<{ readonly status: string }>): Readonly<Record<string, number>> =>
  Record.map(
    Arr.groupBy(items, ({ status }) => status),
    ({ length }) => length,
  );

export const knowledgeStatus = (reach: MemoryReach = {}): Program<KnowledgeStatus> =>
  Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis;
    const memories = yield* within((yield* readCollection(MEMORIES)).state, reach);
    const skills = yield* listSkills({ here: !reach.everywhere });
    return {
      enabled: (yield* readMemorySettings).enabled,
      folder: joinPath((yield* Home).folder, KNOWLEDGE),
      memories: byStatus(memories.map((memory) => ({ status: statusAt(memory, nowMs) }))),
      seed_skills: byStatus(skills.filter(({ kind }) => kind === 'seed')),
      learned_skills: byStatus(skills.filter(({ kind }) => kind === 'learned')),
      recipes: byStatus((yield* listRecipes(reach)).recipes),
      budget: yield* budgetStatus,
    };
  });

/** Of those that have begun. */
const ofEachCollection = <A>(use: (collection: AnyCollection, id: string) => Program<A>): Program<ReadonlyArray<A>> =>
  Effect.flatMap(begunCollections, (begun) =>
    Effect.all(begun.map((each) => use(each, labelOf({ kind: each.kind, id: SOLE_STREAM })))),
  );

const lostTexts = (id: string, count: number): Issue =>
  issue(
    'artifact_missing',
    `${id} names ${plural(count, 'text')} that cannot be found, or that someone has changed.`,
    'What has no text is never recalled. Restore knowledge/texts from a backup, or delete those entries.',
  );

/** Verifies the user's ledgers, and that each text which they still want matches its hash. Changes nothing. */
export const auditKnowledge: Program<ReadonlyArray<LedgerCheck>> = ofEachCollection((collection, id) =>
  Effect.gen(function* () {
    const checks = yield* verifyLedgers(id);
    if (checks.some(({ head }) => head === null)) return checks;
    const { state, text } = yield* readCollection(collection);
    const [intact, lost] = Arr.partition(collection.textsOf(state), (hash) => text(hash) === null);
    return checks.map((check) => ({
      ...check,
      artifacts: { intact: intact.length, absent: lost.length, corrupt: 0 },
      issues: [...check.issues, ...(lost.length ? [lostTexts(id, lost.length)] : [])],
    }));
  }),
).pipe(Effect.map((checks) => checks.flat()));

export interface Reconciled extends IndexChanges {
  readonly id: string;
  /** Texts whose erasure had been cut short. */
  readonly erased: number;
}

/** Repairs the search index against the ledgers. */
export const reconcileKnowledge: Program<ReadonlyArray<Reconciled>> = ofEachCollection((collection, id) =>
  Effect.map(reconcileCollection(collection), (counts) => ({ id, ...counts })),
);

export interface KnowledgeExport {
  readonly v: 1;
  readonly memories: ReadonlyArray<Memory>;
  /** A version is `null` if its text is lost, or is a seed's under strict privacy. */
  readonly skills: ReadonlyArray<
    SkillRow & {
      readonly versions: ReadonlyArray<SkillContent | null>;
      readonly history: ReadonlyArray<SkillHistoryEntry>;
    }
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

export interface PruneKnowledgeRequest {
  /** The default is 30. */
  readonly older_than_days?: number | undefined;
  /** All of them, whatever their age. */
  readonly include_recipes?: boolean;
  /** All that were learned. Seeds stay. */
  readonly include_skills?: boolean;
  readonly dryRun?: boolean;
}

/** How many went. `null` for what a damaged ledger held. */
export type Removed = Readonly<Record<'memories' | 'skills' | 'recipes' | 'traces', number | null>>;

const DEFAULT_DAYS = 30;

/** Where no memory was ever kept, it makes nothing. */
const pruneMemories = (days: number, dryRun: boolean): Program<number> =>
  Effect.gen(function* () {
    if (!(yield* readCollection(MEMORIES)).events.length) return 0;
    const { before, state } = yield* change(MEMORIES, { kind: 'prune', olderThanDays: days }, { dryRun, sweep: true });
    return before.state.byId.size - state.byId.size;
  });

/** For every project: old traces, with their injections, and old memories that are out of use. */
export const pruneKnowledge = (request: PruneKnowledgeRequest = {}): Program<Removed> =>
  Effect.gen(function* () {
    const { older_than_days = DEFAULT_DAYS, include_recipes, include_skills, dryRun = false } = request;
    const { traces } = yield* pruneTraces({ older_than_days, everywhere: true, dryRun });
    const memories = yield* pruneMemories(older_than_days, dryRun);
    const skills = include_skills ? yield* listSkills({ kind: 'learned' }) : [];
    if (skills.length && !dryRun) {
      yield* change(SKILLS, { kind: 'erase', ids: skills.map(({ id }) => id) });
      yield* sweepRefinements;
    }
    const recipes = include_recipes ? (yield* listRecipes({ everywhere: true })).recipes : [];
    if (recipes.length && !dryRun) yield* change(RECIPES, { kind: 'forget', ids: recipes.map(({ id }) => id) });
    return { memories, skills: skills.length, recipes: recipes.length, traces };
  });

const removeWhole = (path: string): Program<void> =>
  Effect.gen(function* () {
    yield* Effect.forEach(yield* pathsIn(path), removeWhole);
    yield* (yield* HomeDisk).remove(path);
  });

const counted = (count: Program<number>): Program<number | null> => Effect.orElseSucceed(count, () => null);

/** Removes every memory, skill, recipe and trace, with their ledgers. It works on damaged ones too. */
export const wipeKnowledge = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Removed> =>
  Effect.gen(function* () {
    const held = {
      memories: yield* counted(Effect.map(readCollection(MEMORIES), ({ state }) => state.byId.size)),
      skills: yield* counted(Effect.map(listSkills(), ({ length }) => length)),
      recipes: yield* counted(Effect.map(listRecipes({ everywhere: true }), ({ recipes }) => recipes.length)),
    };
    // First, or a worker would learn it all again.
    const { traces } = yield* pruneTraces({ older_than_days: 0, everywhere: true, dryRun });
    if (dryRun) return { ...held, traces };
    // Others may be waiting on the locks, which hold no text.
    const removeAll = Effect.flatMap(pathsIn(KNOWLEDGE), (paths) =>
      Effect.forEach([...paths.filter((path) => path !== `${KNOWLEDGE}/locks`), WORKER_NOTES], removeWhole),
    );
    return yield* Effect.as(inTurn(removeAll), { ...held, traces });
  });

const health: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const damage = (yield* auditKnowledge).flatMap(({ issues }) => issues);
  if (damage.length) return damage.map(asWarning);
  const { enabled, memories, seed_skills, learned_skills } = yield* knowledgeStatus();
  if (!enabled) return [info('It is off.')];
  const skills = (seed_skills.active ?? 0) + (learned_skills.active ?? 0);
  const waiting = (memories.quarantined ?? 0) + (learned_skills.candidate ?? 0);
  return [
    info(`${plural(memories.active ?? 0, 'memory', 'memories')} and ${plural(skills, 'skill')} are in use here.`),
    ...(waiting ? [info(`${waiting} to review: see \`assay memory queue\` and \`assay skills list\`.`)] : []),
  ];
});

const SHOWN: Readonly<Record<MemorySettings['reflect'], string>> = {
  codex: 'the redacted prompts and checks of Codex sessions, and what you give to `memory ingest` or `skills learn`',
  always: "the redacted prompts and checks of every agent's sessions and merged works",
  never: 'nothing',
};

const shared: Program<ReadonlyArray<Remark>> = Effect.map(readMemorySettings, ({ enabled, reflect, model }) =>
  enabled
    ? [
        info('Memories and skills keep their text, with the quotes that support them, until you delete them.'),
        info(`Through your Codex login, ${model} is shown ${SHOWN[reflect]}.`),
      ]
    : [info('It is off, so nothing is learned or shown to a model.')],
);

export const MEMORY_CHECKS: ReadonlyArray<DoctorCheck> = [
  { name: 'memory', topics: ['general'], needs: 'folder', run: () => neverFatal(health) },
  { name: 'memory', topics: ['privacy'], needs: 'folder', run: () => neverFatal(shared) },
];
