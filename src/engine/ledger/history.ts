// Reading a work's ledger: the live one or, where there is none, as in a clone, a copy.

import * as Effect from 'effect/Effect';
import * as Stream from 'effect/Stream';
import { nearest } from '../../core/documents/spelling.ts';
import { parseWorkId } from '../../core/documents/work-id.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { ChainReader, type LedgerHead, withLineFeeds } from '../../core/ledger/chain.ts';
import type { CommitId, WorkId } from '../../core/primitives.ts';
import { WORK_STREAMS } from '../../core/streams/names.ts';
import { joinPath } from '../../core/tree.ts';
import { type RecordedWorkEvent, WORK_LEDGER } from '../../core/work/events.ts';
import { evolveInPlace } from '../../core/work/evolve.ts';
import { DOSSIER_STATES, dossierFolder, dossierPath, dossierPaths, LEDGER_COPY } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Ledger, type StreamStamp } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../files.ts';
import { pinRef } from '../git/refs.ts';
import { orRefuse, type Program } from '../program.ts';

const forEachPiece = (stream: string, take: (piece: string) => void): Effect.Effect<void, AssayError, Ledger> =>
  Effect.flatMap(Ledger, (ledger) => {
    const pieces = ledger.read(stream);
    // An effect is a stream of one piece, and far cheaper to run as what it is.
    if (Effect.isEffect(pieces)) return Effect.map(pieces as Effect.Effect<string, AssayError>, take);
    // `runForEach` keeps each piece alive until a full collection, which costs time and memory.
    return Stream.runDrain(Stream.map(pieces, (piece) => void take(piece)));
  });

export const streamText = (stream: string): Effect.Effect<string, AssayError, Ledger> =>
  Effect.suspend(() => {
    const pieces: string[] = [];
    return Effect.map(
      forEachPiece(stream, (piece) => pieces.push(piece)),
      () => pieces.join(''),
    );
  });

export interface LedgerCopy {
  /** A path, or one in a commit, such as `codex/fix:docs/exec-plans/active/fix/events.jsonl`. */
  readonly file: string;
  readonly text: string;
}

/** The copy in the dossier of the checkout in which Assay was started. */
export const dossierCopy = (id: WorkId): Program<LedgerCopy | null> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    for (const path of dossierPaths(directory, id, LEDGER_COPY).toReversed()) {
      const file = joinPath(checkout, path);
      const text = yield* readText(file);
      if (text) return { file, text: withLineFeeds(text) };
    }
    return null;
  });

/** The copy in a commit, which `name` stands for. */
export const copyAt = (id: WorkId, commit: CommitId, name: string = commit): Program<LedgerCopy | null> =>
  Effect.gen(function* () {
    const paths = dossierPaths((yield* Project).directory, id, LEDGER_COPY);
    for (const [at, text] of (yield* Git.read(commit, paths)).entries()) {
      if (text) return { file: `${name}:${paths[at]}`, text: withLineFeeds(text) };
    }
    return null;
  });

/** The copy under a ref of Assay's own, which outlasts both the live ledger and the work's branch. A clone has only the evidence. */
export const pinnedCopy = (id: WorkId): Program<LedgerCopy | null> =>
  Effect.gen(function* () {
    const pins = ['dossier', 'abandoned', 'candidate', 'evidence'].map((name) => pinRef(id, name));
    for (const [at, commit] of (yield* Git.resolveAll(pins)).entries()) {
      const copy = commit && (yield* copyAt(id, commit, pins[at]));
      if (copy) return copy;
    }
    return null;
  });

export const findCopy = (id: WorkId): Program<LedgerCopy | null> =>
  Effect.flatMap(dossierCopy(id), (copy) => (copy ? Effect.succeed(copy) : pinnedCopy(id)));

export const WORKS: string = WORK_STREAMS.folder;

export const streamOf = (id: WorkId): string => `${WORKS}/${id}`;

export const idOf = (stream: string): string => stream.slice(WORKS.length + 1);

/** Of the works that have a live ledger. */
export const liveIds: Program<ReadonlyArray<string>> = Effect.flatMap(Ledger, (ledger) =>
  Effect.map(ledger.list(WORKS), (streams) => streams.map(({ stream }) => idOf(stream))),
);

/** What a verified ledger comes to. */
export interface Folded<State extends Work | null = Work> {
  readonly work: State;
  readonly head: LedgerHead;
  /** The file that it was read from: the live ledger or, where there is none, as in a clone, a copy. */
  readonly file: string;
  readonly live: boolean;
  /** The file ends in half a line, which the next write sets aside. */
  readonly torn: boolean;
}

/** A verified ledger and its fold. */
export interface History<State extends Work | null = Work> extends Folded<State> {
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The whole lines, as stored. */
  readonly text: string;
}

export const liveText = (id: WorkId): Effect.Effect<string, AssayError, Ledger> => streamText(streamOf(id));

/** Is shown each event, and the work just after it, which the next event will change. */
export type OnEvent = (event: RecordedWorkEvent, work: Work | null) => void;

/** A ledger's text, which may come in pieces. */
interface Source extends Pick<Folded, 'file' | 'live'> {
  readonly read: (take: (piece: string) => void) => Program<void>;
}

const sourceOf = ({ file, text }: LedgerCopy, live: boolean): Source => ({
  file,
  live,
  read: (take) => Effect.sync(() => take(text)),
});

/** Verifies and folds as it reads, so that a ledger's length costs no memory. */
const foldFrom = (id: WorkId, { file, live, read }: Source, onEvent?: OnEvent): Program<Folded<Work | null>> =>
  Effect.gen(function* () {
    let first: RecordedWorkEvent | undefined;
    let work: Work | null = null;
    const reader = new ChainReader(WORK_LEDGER, file, (event) => {
      first ??= event;
      work = evolveInPlace(work, event);
      onEvent?.(event, work);
    });
    yield* read((piece) => reader.add(piece));
    const { head, rest, damage } = reader.end();
    if (damage) return yield* errorOf([damage]);
    if (first && !(first.type === 'work_created' && first.data.id === id)) {
      const hint = 'Give the folder its old name back, or restore the file.';
      return yield* failure('ledger_corrupt', `${file}: line 1 does not create a work named ${id}.`, hint);
    }
    return { work, head, file, live, torn: !!rest };
  });

/** The same, keeping all that it has read. */
const historyFrom = (id: WorkId, source: Source): Program<History<Work | null>> =>
  Effect.gen(function* () {
    const events: RecordedWorkEvent[] = [];
    let text = '';
    const read: Source['read'] = (take) =>
      source.read((piece) => {
        text += piece;
        take(piece);
      });
    const folded = yield* foldFrom(id, { ...source, read }, (event) => events.push(event));
    return { ...folded, events, text: text.slice(0, text.lastIndexOf('\n') + 1) };
  });

/** The history that a text would be, as the work's live ledger. */
export const historyOf = (id: WorkId, ledger: LedgerCopy): Program<History<Work | null>> =>
  historyFrom(id, sourceOf(ledger, true));

/** Reads the live ledger or, if that is empty, a copy. */
const find = <Found extends Folded<Work | null>>(
  id: WorkId,
  from: (source: Source) => Program<Found>,
): Program<Found> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    const file = (yield* Ledger).locate(streamOf(id));
    const found = yield* from({ file, live: true, read: (take) => forEachPiece(streamOf(id), take) });
    if (found.work || found.torn) return found;
    const copy = yield* findCopy(id);
    return copy ? yield* from(sourceOf(copy, false)) : found;
  });

const requireWork = <Found extends Folded<Work | null>>(id: WorkId, found: Found): Program<Found & Folded> =>
  Effect.gen(function* () {
    if (found.work) return { ...found, work: found.work };
    const near = nearest(id, yield* liveIds);
    const hint = `${near ? `Did you mean ${near}? ` : ''}Run \`assay work list\` to see the works.`;
    return yield* failure('not_found', `There is no work named ${id}.`, hint);
  });

// These take no lock and write nothing, so they may look at a work that is running.

export const findFolded = (id: WorkId, onEvent?: OnEvent): Program<Folded<Work | null>> =>
  find(id, (source) => foldFrom(id, source, onEvent));

export const readFolded = (id: WorkId, onEvent?: OnEvent): Program<Folded> =>
  Effect.flatMap(findFolded(id, onEvent), (found) => requireWork(id, found));

export const findHistory = (id: WorkId): Program<History<Work | null>> => find(id, (source) => historyFrom(id, source));

export const readHistory = (id: WorkId): Program<History> =>
  Effect.flatMap(findHistory(id), (found) => requireWork(id, found));

/** Each work that has a live ledger, unless that is damaged. */
export const readableWorks: Program<ReadonlyArray<Work>> = Effect.flatMap(liveIds, (ids) =>
  Effect.allSuccesses(ids.map((id) => Effect.map(readFolded(id), ({ work }) => work))),
);

/** Whether any process is writing to the work. A run that is open while nobody is, was killed. */
export const isHeld = (id: WorkId): Program<boolean> =>
  Lock.holder(streamOf(id)).pipe(Effect.map((holder) => holder !== null));

/** Works with a ledger copy in this checkout's dossiers, apart from the `known`. Starts no process. */
export const worksInDossiers = (known: ReadonlyArray<StreamStamp>): Program<ReadonlyArray<StreamStamp>> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const skipped = new Set(known.map(({ stream }) => idOf(stream)));
    const stamps = new Map<string, string>();
    for (const state of DOSSIER_STATES) {
      const names = yield* Files.children(joinPath(checkout, dossierFolder(directory, state)));
      const ids = names.filter((id) => !skipped.has(id));
      const copies = ids.map((id) => joinPath(checkout, dossierPath(directory, id, state), LEDGER_COPY));
      for (const [at, copy] of (yield* Files.inspect(copies)).entries()) {
        if (copy?.sizeBytes) stamps.set(streamOf(ids[at] ?? ''), `${state}:${copy.stamp}`);
      }
    }
    return [...stamps].map(([stream, stamp]) => ({ stream, stamp }));
  });

/** Works with a ledger copy under `refs/assay/`, apart from the `known`. */
export const pinnedWorks = (known: ReadonlyArray<StreamStamp>): Program<ReadonlyArray<StreamStamp>> =>
  Effect.gen(function* () {
    const skipped = new Set(known.map(({ stream }) => idOf(stream)));
    const refs = yield* Git.refs('refs/assay/');
    const ids = new Set(refs.map((ref) => ref.split('/')[2] ?? '').filter((id) => !skipped.has(id)));
    const found = yield* Effect.forEach(ids, (id) =>
      Effect.map(pinnedCopy(id), (copy) =>
        copy ? [{ stream: streamOf(id), stamp: `pinned:${copy.text.length}` }] : [],
      ),
    );
    return found.flat();
  });
