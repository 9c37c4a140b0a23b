import * as Arr from 'effect/Array';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../../../core/digest.ts';
import { foldWith } from '../../../core/ledger/decider.ts';
import type { AnyEvent } from '../../../core/ledger/format.ts';
import { type AtHome, pathsIn } from '../../../engine/home-disk.ts';
import { eventsIn, handle, LOCK_WAIT_MS } from '../../../engine/ledger/writer.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { readMemorySettings } from '../../../engine/settings.ts';
import { HomeDisk } from '../../../services/home.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import {
  type AnyCollection,
  type Collection,
  type Snapshot,
  SOLE_STREAM,
  TEXTS,
  type Texts,
} from '../model/collection.ts';
import type { Hit, IndexQuery } from '../model/entry.ts';
import { MEMORIES } from '../model/memory/decide.ts';
import { RECIPES } from '../model/recipes.ts';
import { LEARNING } from '../model/reflector/ledger.ts';
import { SKILLS } from '../model/skill/decide.ts';
import { type IndexChanges, Knowledge, type KnowledgeService, NO_DIFFERENCE } from './services.ts';

/** A text after its salt, without which the hash in a ledger would confirm a guess at what was deleted. */
type Salted = string;

export const SALT_CHARS = 36;

/** Texts by their hash. They share sixteen files, since a file for each would make an import wait for the disk. */
type Blobs = ReadonlyMap<string, Salted>;

const decodeLine = Schema.decodeUnknownOption(Schema.parseJson(Schema.Tuple(Schema.String, Schema.String)));

const fileOf = (kind: string, hash: string): string => `${TEXTS}/${kind}/${hash[0]}.jsonl`;

const linesIn = (path: string): AtHome<ReadonlyArray<string>> =>
  Effect.flatMap(HomeDisk, (disk) => disk.read(path)).pipe(
    Effect.map((text) => text?.split('\n').filter(Boolean) ?? []),
  );

const writeLines = (path: string, lines: ReadonlyArray<string>): AtHome<void> =>
  Effect.flatMap(HomeDisk, (disk) => (lines.length ? disk.write(path, `${lines.join('\n')}\n`) : disk.remove(path)));

const isDraft = (path: string): boolean => !path.endsWith('.jsonl');

/** The texts that one decision adds to the stored ones. */
function newTexts(
  stored: Texts,
  newSalt: () => string,
): { readonly fresh: Blobs; readonly text: Texts; readonly keep: (text: string) => string } {
  const fresh = new Map<string, Salted>();
  const keep = (text: string): string => {
    const blob = newSalt() + text.toWellFormed();
    const hash = digest(blob);
    fresh.set(hash, blob);
    return hash;
  };
  return { fresh, keep, text: (hash) => fresh.get(hash)?.slice(SALT_CHARS) ?? stored(hash) };
}

const textsIn =
  (blobs: Blobs): Texts =>
  (hash) => {
    const blob = blobs.get(hash);
    return blob !== undefined && digest(blob) === hash ? blob.slice(SALT_CHARS) : null;
  };

/** A damaged line loses its own text and no other. */
const readBlobs = (kind: string): AtHome<Blobs> =>
  Effect.gen(function* () {
    const paths = (yield* pathsIn(`${TEXTS}/${kind}`)).filter((path) => !isDraft(path));
    return new Map(Arr.filterMap((yield* Effect.forEach(paths, linesIn)).flat(), (line) => decodeLine(line)));
  });

const addBlobs = (kind: string, blobs: Blobs): AtHome<void> =>
  Effect.gen(function* () {
    for (const [path, added] of Object.entries(Arr.groupBy(blobs, ([hash]) => fileOf(kind, hash)))) {
      yield* writeLines(path, [...(yield* linesIn(path)), ...added.map((blob) => JSON.stringify(blob))]);
    }
  });

/** Erases every other text, and what a killed writer left. Gives how many texts went. */
const keepOnly = (kind: string, isWanted: (hash: string) => boolean): AtHome<number> =>
  Effect.gen(function* () {
    let erased = 0;
    for (const path of yield* pathsIn(`${TEXTS}/${kind}`)) {
      const lines = isDraft(path) ? [] : yield* linesIn(path);
      const kept = lines.filter((line) => Option.exists(decodeLine(line), ([hash]) => isWanted(hash)));
      erased += lines.length - kept.length;
      if (kept.length < lines.length || !kept.length) yield* writeLines(path, kept);
    }
    return erased;
  });

export const COLLECTIONS = [MEMORIES, SKILLS, RECIPES, LEARNING] as unknown as ReadonlyArray<AnyCollection>;

/** Whether anything may be learned here. */
export const isLearning: Program<boolean> = Effect.map(readMemorySettings, ({ enabled }) => enabled);

const HASH = /[0-9a-f]{64}/g;

const requireKnowledge: Program<KnowledgeService> = Effect.tap(Knowledge, ({ refuseLinks }) => refuseLinks);

/** Runs a program on the user's ledgers in place of the project's. */
export const onOwnLedgers = <A>(program: Program<A>): Program<A> =>
  Effect.flatMap(requireKnowledge, ({ ledger, lock }) =>
    program.pipe(Effect.provideService(Ledger, ledger), Effect.provideService(Lock, lock)),
  );

/** Runs a program under one of the user's locks, which dies with its holder. None is re-entrant. */
export const holding =
  (name: string, purpose: string, waitMs: number) =>
  <A>(program: Program<A>): Program<A> =>
    Effect.gen(function* () {
      const { prepare, lock } = yield* requireKnowledge;
      yield* prepare;
      yield* lock.hold(name, purpose, waitMs);
      return yield* program;
    }).pipe(Effect.scoped);

/** All writers of all collections take turns. */
export const inTurn = holding('knowledge', 'a change to memories or skills', LOCK_WAIT_MS);

/** `null` if the collection has not begun. */
const ledgerStamp = ({ kind }: AnyCollection): Program<string | null> =>
  Effect.flatMap(requireKnowledge, ({ ledger }) => ledger.list(kind.folder)).pipe(
    Effect.map(([stream]) => stream?.stamp ?? null),
  );

export const begunCollections: Program<ReadonlyArray<AnyCollection>> = Effect.flatMap(Knowledge, ({ ledger }) =>
  Effect.filter(COLLECTIONS, ({ kind }) => Effect.map(ledger.list(kind.folder), ({ length }) => length > 0)),
);

/** Takes no lock, and makes nothing. */
export const readCollection = <State, Command, Event extends AnyEvent>({
  kind,
  decider,
}: Collection<State, Command, Event>): Program<Snapshot<Event, State>> =>
  Effect.gen(function* () {
    const events = yield* onOwnLedgers(eventsIn(kind, SOLE_STREAM));
    return { events, state: foldWith(decider, events), text: textsIn(yield* readBlobs(kind.name)) };
  });

/** The index takes the ledger's stamp last, so whoever finds it behind finishes what a killed writer began. */
const isIndexBehind = (collection: AnyCollection): Program<boolean> =>
  Effect.gen(function* () {
    const [{ recall }, stamp] = [yield* Knowledge, yield* ledgerStamp(collection)];
    return collection.index !== undefined && stamp !== null && (yield* recall.stampOf(collection.index.name)) !== stamp;
  });

const updateIndex = (collection: AnyCollection, { state, text }: Snapshot<AnyEvent, unknown>): Program<IndexChanges> =>
  Effect.gen(function* () {
    const [{ index }, { recall }, stamp] = [collection, yield* Knowledge, yield* ledgerStamp(collection)];
    return index ? yield* recall.fill(index.name, stamp ?? '', index.entries(state, text)) : NO_DIFFERENCE;
  });

/** A text that no event names was left by a crash or by a repair, and may be the only copy. `sweep` takes it too. */
function eraseUnwanted(
  { kind, textsOf }: AnyCollection,
  { state, events }: Snapshot<AnyEvent, unknown>,
  { sweep = false, fresh = [] }: { readonly sweep?: boolean; readonly fresh?: Iterable<string> } = {},
): Program<number> {
  const [wanted, named] = [new Set(textsOf(state)), new Set([...fresh, ...(JSON.stringify(events).match(HASH) ?? [])])];
  return keepOnly(kind.name, (hash) => wanted.has(hash) || !(sweep || named.has(hash)));
}

interface ChangeOptions {
  /** Makes the same decision, with no lock and no write. */
  readonly dryRun?: boolean | undefined;
  /** Also erases the texts that no event names. */
  readonly sweep?: boolean;
}

/** A collection as a command left it. */
interface Changed<State, Command, Event extends AnyEvent> extends Snapshot<Event, State> {
  readonly before: Snapshot<Event, State>;
  readonly command: Command;
  readonly added: ReadonlyArray<Event>;
  readonly nowMs: number;
}

/**
 * Stores the new texts, appends the events, erases the texts that are no longer wanted, and updates the index, in that
 * order. `gather` makes the command under the lock: it must be short, and must not change or search a collection.
 */
export const changeWith = <State, Command, Event extends AnyEvent, Given extends Command>(
  collection: Collection<State, Command, Event>,
  gather: (before: Snapshot<Event, State>) => Program<Given>,
  { dryRun, sweep }: ChangeOptions = {},
): Program<Changed<State, Given, Event>> =>
  Effect.gen(function* () {
    const [{ kind, decider, textsOf }, { newSalt }] = [collection, yield* Knowledge];
    const before = yield* readCollection(collection);
    const [command, nowMs] = [yield* gather(before), yield* Clock.currentTimeMillis];
    const { fresh, text, keep } = newTexts(before.text, newSalt);
    const input = [command, { nowMs, text, keep }] as const;
    if (dryRun) {
      const decided = yield* orRefuse(decider.decide(before.state, input));
      const added = decided.map((event) => ({ ...event, seq: 0, at: '' }));
      const state = foldWith({ ...decider, initial: before.state }, added);
      return { before, command, nowMs, text, state, added, events: [...before.events, ...added] };
    }

    const untyped = collection as unknown as AnyCollection;
    const wasBehind = yield* isIndexBehind(untyped);
    const type = { kind, decider, unmasked: true, beforeAppend: addBlobs(kind.name, fresh) };
    return yield* Effect.gen(function* () {
      const after = { text, ...(yield* onOwnLedgers(handle(type, SOLE_STREAM, input))) };
      const wanted = new Set(textsOf(after.state));
      const hasDropped = [...textsOf(before.state), ...fresh.keys()].some((hash) => !wanted.has(hash));
      if (sweep || wasBehind || hasDropped || !after.added.length)
        yield* eraseUnwanted(untyped, after, { sweep, fresh: fresh.keys() });
      yield* updateIndex(untyped, after);
      return { before, command, nowMs, ...after };
    }).pipe(Effect.uninterruptible);
  }).pipe((program) => (dryRun ? program : inTurn(program)));

/** For a command that needs no facts from under the lock. */
export const change = <State, Command, Event extends AnyEvent>(
  collection: Collection<State, Command, Event>,
  command: NoInfer<Command>,
  options?: ChangeOptions,
): Program<Changed<State, Command, Event>> => changeWith(collection, () => Effect.succeed(command), options);

/** Gives the new events. It takes no lock and makes no folder unless there are some. */
export const changeIfNeeded = <State, Command, Event extends AnyEvent>(
  collection: Collection<State, Command, Event>,
  command: NoInfer<Command>,
  dryRun = false,
): Program<ReadonlyArray<Event>> =>
  Effect.gen(function* () {
    const { added } = yield* change(collection, command, { dryRun: true });
    return dryRun || !added.length ? added : (yield* change(collection, command)).added;
  });

/** Makes the index and the texts agree with the ledger. */
export const reconcileCollection = (collection: AnyCollection): Program<IndexChanges & { readonly erased: number }> =>
  Effect.gen(function* () {
    const snapshot = yield* readCollection(collection);
    const erased = yield* eraseUnwanted(collection, snapshot);
    return { ...(yield* updateIndex(collection, snapshot)), erased };
  }).pipe(Effect.uninterruptible, inTurn);

/** Folds no ledger unless the index is behind it. */
export const keepIndexed = (collection: AnyCollection): Program<unknown> =>
  Effect.whenEffect(reconcileCollection(collection), isIndexBehind(collection));

export const searchIndex = (query: IndexQuery, among = COLLECTIONS): Program<ReadonlyArray<Hit>> =>
  Effect.gen(function* () {
    const collection = among.find(({ index }) => index?.name === query.index);
    if (!collection || (yield* ledgerStamp(collection)) === null) return [];
    yield* keepIndexed(collection);
    return yield* (yield* Knowledge).recall.search(query);
  });
