import * as Arr from 'effect/Array';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Record from 'effect/Record';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { AnyEvent } from '../../../../core/ledger/format.ts';
import { KNOWLEDGE } from '../../../../core/places.ts';
import { labelOf } from '../../../../core/streams.ts';
import { plural } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';
import { requireHome } from '../../../../engine/home.ts';
import { readMemorySettings } from '../../../../engine/inputs/user-settings.ts';
import { userStreams } from '../../../../engine/ledger/streams.ts';
import { type LedgerCheck, verifyLedgers } from '../../../../engine/operations/ledger/verify.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Collection } from '../../model/knowledge/collection.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import { statusAt } from '../../model/memory/state.ts';
import { RECIPES } from '../../model/recipe/collection.ts';
import type { Budget } from '../../model/reflector/budget.ts';
import { LEARNING } from '../../model/reflector/ledger.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import { type MemoryReach, within } from '../memory/store.ts';
import { listRecipes } from '../recipe/recipes.ts';
import { budgetStatus } from '../reflector/budget.ts';
import { listSkills } from '../skill/skills.ts';
import { readCollection, reconcileCollection } from './collection.ts';
import type { Reshelved } from './service.ts';

type Counts = Readonly<Record<string, number>>;

export interface KnowledgeStatus {
  readonly enabled: boolean;
  readonly folder: string;
  /** Each by status. */
  readonly memories: Counts;
  readonly seed_skills: Counts;
  readonly learned_skills: Counts;
  readonly recipes: Counts;
  readonly budget: Budget;
}

const byStatus = (items: ReadonlyArray<{ readonly status: string }>): Counts =>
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
      folder: joinPath((yield* requireHome).folder, KNOWLEDGE),
      memories: byStatus(memories.map((memory) => ({ status: statusAt(memory, nowMs) }))),
      seed_skills: byStatus(skills.filter(({ kind }) => kind === 'seed')),
      learned_skills: byStatus(skills.filter(({ kind }) => kind === 'learned')),
      recipes: byStatus((yield* listRecipes(reach)).recipes),
      budget: yield* budgetStatus,
    };
  });

/** Of those that have begun. */
const ofEachCollection = <A>(
  use: <Event extends AnyEvent, State>(collection: Collection<Event, State>, id: string) => Program<A>,
): Program<ReadonlyArray<A>> =>
  Effect.gen(function* () {
    const begun = yield* userStreams;
    const ifBegun = <Event extends AnyEvent, State>(collection: Collection<Event, State>): Program<A>[] =>
      begun.filter(({ kind }) => kind.name === collection.kind.name).map((name) => use(collection, labelOf(name)));
    return yield* Effect.all([...ifBegun(MEMORIES), ...ifBegun(SKILLS), ...ifBegun(RECIPES), ...ifBegun(LEARNING)]);
  });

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

export interface Reconciled extends Reshelved {
  readonly id: string;
  /** Texts whose erasure had been cut short. */
  readonly erased: number;
}

/** Mends the search index against the ledgers. */
export const reconcileKnowledge: Program<ReadonlyArray<Reconciled>> = ofEachCollection((collection, id) =>
  Effect.map(reconcileCollection(collection), ({ reshelved, erased }) => ({ id, ...reshelved, erased })),
);
