import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { type AnyEvent, streamKind } from '../../../core/ledger/format.ts';
import type { UserStreams } from '../../../engine/feature.ts';
import { appendUnmasked } from '../../../engine/ledger/small-stream.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import type { Program } from '../../../engine/program.ts';
import { readMemorySettings } from '../../../engine/settings.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { type Collection, type Held, SOLE_STREAM } from '../model/collection.ts';
import type { Hit, Query } from '../model/entry.ts';
import { MEMORY_STREAM } from '../model/memory/ledger.ts';
import { RECIPE_STREAM } from '../model/recipes.ts';
import { LEARNING_STREAM } from '../model/reflector/ledger.ts';
import { SKILL_STREAM } from '../model/skill/ledger.ts';
import { Knowledge, type KnowledgeService, type Reshelved } from './services.ts';
import { addBlobs, keepOnly, readBlobs, salted, textsIn } from './texts.ts';

/** Whether anything may be learned here. */
export const isLearning: Program<boolean> = Effect.gen(function* () {
  return (yield* Knowledge) !== null && (yield* readMemorySettings).enabled;
});

const LOCK_WAIT_MS = 60_000;

const HASH = /[0-9a-f]{64}/g;

/** A text that no event names was left by a crash or by a repair, and may be the only copy. `null` takes it too. */
const eraseUnwanted = (kind: string, wanted: ReadonlySet<string>, named: ReadonlySet<string> | null): Program<number> =>
  keepOnly(kind, (hash) => wanted.has(hash) || named?.has(hash) === false);

const NOTHING_RESHELVED: Reshelved = { added: 0, changed: 0, removed: 0 };

export const requireKnowledge: Program<KnowledgeService> = Effect.gen(function* () {
  const knowledge = yield* Knowledge;
  if (!knowledge) return yield* failure('not_found', 'This engine keeps no memories.', 'Use the live layer.');
  return yield* Effect.as(knowledge.refuseLinks, knowledge);
});

/** Runs a program on the user's ledgers in place of the project's. */
export const onOwnLedgers = <A>(program: Program<A>): Program<A> =>
  Effect.flatMap(requireKnowledge, ({ ledger, lock }) =>
    program.pipe(Effect.provideService(Ledger, ledger), Effect.provideService(Lock, lock)),
  );

/** All writers of all collections take turns. It is not re-entrant. */
export const inTurn = <A>(change: Program<A>): Program<A> =>
  Effect.gen(function* () {
    const { prepare, lock } = yield* requireKnowledge;
    yield* prepare;
    yield* lock.hold('knowledge', 'a change to memories or skills', LOCK_WAIT_MS);
    return yield* change;
  }).pipe(Effect.scoped);

/** `null` if the collection has not begun. */
const ledgerStamp = ({ kind }: { readonly kind: { readonly folder: string } }): Program<string | null> =>
  Effect.flatMap(requireKnowledge, ({ ledger }) => ledger.list(kind.folder)).pipe(
    Effect.map(([stream]) => stream?.stamp ?? null),
  );

/** Takes no lock, and makes nothing. */
export const readCollection = <Event extends AnyEvent, State>({
  kind,
  fold,
}: Collection<Event, State>): Program<Held<Event, State>> =>
  Effect.gen(function* () {
    const events = yield* onOwnLedgers(eventsIn(kind, SOLE_STREAM));
    return { events, state: fold(events), text: textsIn(yield* readBlobs(kind.name)) };
  });

export interface Draft<Event extends AnyEvent, State> extends Held<Event, State> {
  readonly nowMs: number;
  /** The hash by which an event may name a new text. `text` knows it at once. */
  readonly keep: (text: string) => string;
}

export interface Decided<Event extends AnyEvent, Result> {
  readonly events: ReadonlyArray<Event>;
  readonly result: Result;
}

interface Changed<Event extends AnyEvent, State, Result> extends Held<Event, State> {
  readonly result: Result;
  readonly reshelved: Reshelved;
  readonly erased: number;
}

/**
 * Stores the new texts, appends the events, erases the texts that are no longer wanted, and mends the index, in that
 * order. The index takes the ledger's stamp last, so whoever finds it behind finishes what a killed writer began.
 * `decide` runs under the lock: it must be short, and must not change or search a collection itself. `sweep` also
 * erases the texts that no event names.
 */
export const changeCollection = <Event extends AnyEvent, State, Result>(
  collection: Collection<Event, State>,
  decide: (draft: Draft<Event, State>) => Program<Decided<Event, Result>>,
  { sweep = false }: { readonly sweep?: boolean } = {},
): Program<Changed<Event, State, Result>> =>
  Effect.gen(function* () {
    const { kind, fold, textsOf, shelf } = collection;
    const { recall } = yield* requireKnowledge;
    const stampBefore = yield* ledgerStamp(collection);
    const wasBehind = shelf && stampBefore !== null && (yield* recall.stampOf(shelf.name)) !== stampBefore;
    const before = yield* readCollection(collection);

    const fresh = new Map<string, string>();
    const text = (hash: string): string | null => (fresh.has(hash) ? textsIn(fresh) : before.text)(hash);
    const keep = (content: string): string => {
      const [hash, blob] = salted(content);
      fresh.set(hash, blob);
      return hash;
    };
    const { events: added, result } = yield* decide({ ...before, text, keep, nowMs: yield* Clock.currentTimeMillis });

    return yield* Effect.gen(function* () {
      if (added.length) yield* addBlobs(kind.name, fresh);
      const append = onOwnLedgers(appendUnmasked(kind, SOLE_STREAM, () => Effect.succeed(added)));
      const events = added.length ? yield* append : before.events;
      const state = added.length ? fold(events) : before.state;
      const wanted = new Set(textsOf(state));
      const hasDropped = [...textsOf(before.state), ...fresh.keys()].some((hash) => !wanted.has(hash));
      const named = (): ReadonlySet<string> =>
        new Set([...fresh.keys(), ...(JSON.stringify(events).match(HASH) ?? [])]);
      const mayErase = sweep || wasBehind || hasDropped || !added.length;
      const erased = mayErase ? yield* eraseUnwanted(kind.name, wanted, sweep ? null : named()) : 0;
      const stamp = (yield* ledgerStamp(collection)) ?? '';
      const reshelved = shelf ? yield* recall.shelve(shelf.name, stamp, shelf.entries(state, text)) : NOTHING_RESHELVED;
      return { events, state, text, result, reshelved, erased };
    }).pipe(Effect.uninterruptible);
  }).pipe(inTurn);

/** Makes the index and the texts agree with the ledger. */
export const reconcileCollection = <Event extends AnyEvent, State>(
  collection: Collection<Event, State>,
): Program<Changed<Event, State, null>> =>
  changeCollection(collection, () => Effect.succeed({ events: [], result: null }));

/** Folds no ledger unless the index is behind it. */
export const keepIndexed = <Event extends AnyEvent, State>(collection: Collection<Event, State>): Program<void> =>
  Effect.gen(function* () {
    const [{ recall }, stamp] = [yield* requireKnowledge, yield* ledgerStamp(collection)];
    if (!collection.shelf || stamp === null) return;
    if ((yield* recall.stampOf(collection.shelf.name)) !== stamp) yield* reconcileCollection(collection);
  });

export const searchCollection = <Event extends AnyEvent, State>(
  collection: Collection<Event, State>,
  query: Omit<Query, 'shelf' | 'nowMs'>,
): Program<ReadonlyArray<Hit>> =>
  Effect.gen(function* () {
    const shelf = collection.shelf?.name;
    if (!shelf || (yield* ledgerStamp(collection)) === null) return [];
    yield* keepIndexed(collection);
    return yield* (yield* requireKnowledge).recall.search({ ...query, shelf, nowMs: yield* Clock.currentTimeMillis });
  });

/** Carries out a pure decision, and gives its result. A dry run makes the same decision, with no lock and no write. */
export const decideIn = <Event extends AnyEvent, State, Result>(
  collection: Collection<Event, State>,
  decide: (draft: Draft<Event, State>) => Decided<Event, Result>,
  { dryRun, sweep }: { readonly dryRun?: boolean; readonly sweep?: boolean } = {},
): Program<Result> =>
  Effect.gen(function* () {
    if (!dryRun)
      return (yield* changeCollection(collection, (draft) => Effect.succeed(decide(draft)), { sweep })).result;
    const held = yield* readCollection(collection);
    return decide({ ...held, keep: () => '', nowMs: yield* Clock.currentTimeMillis }).result;
  });

/** For a decision that has only events. */
export const recordIn = <Event extends AnyEvent, State>(
  collection: Collection<Event, State>,
  decide: (draft: Draft<Event, State>) => ReadonlyArray<Event>,
): Program<void> => decideIn(collection, (draft) => ({ events: decide(draft), result: undefined }));

const kinds = [
  streamKind(MEMORY_STREAM),
  streamKind(SKILL_STREAM),
  streamKind(RECIPE_STREAM),
  streamKind(LEARNING_STREAM),
];

export const USER_STREAMS: UserStreams = {
  kinds,
  list: Effect.gen(function* () {
    const knowledge = yield* Knowledge;
    if (!knowledge) return [];
    const begun = yield* Effect.filter(kinds, ({ folder }) =>
      Effect.map(knowledge.ledger.list(folder), ({ length }) => length > 0),
    );
    return begun.map((kind) => ({ kind, id: SOLE_STREAM }));
  }),
  within: onOwnLedgers,
};
