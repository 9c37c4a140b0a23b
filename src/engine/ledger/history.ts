import * as Effect from 'effect/Effect';
import { nearest } from '../../core/documents/spelling.ts';
import { parseWorkId } from '../../core/documents/work-id.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { ChainReader, type Head } from '../../core/ledger/chain.ts';
import { type RecordedWorkEvent, WORK_LEDGER } from '../../core/work/events.ts';
import { evolveInPlace } from '../../core/work/evolve.ts';
import type { Work } from '../../core/work/state.ts';
import { WORK_STREAMS } from '../../core/work/stream.ts';
import { Ledger } from '../../services/ledger.ts';
import { orRefuse, type Program } from '../program.ts';
import { dossierCopy, type LedgerCopy, pinnedCopy } from './fallback-copies.ts';
import { forEachPiece, streamText } from './lines.ts';

export const WORKS: string = WORK_STREAMS.folder;

export const streamOf = (id: string): string => `${WORKS}/${id}`;

export const idOf = (stream: string): string => stream.slice(WORKS.length + 1);

/** Of the works that have a live ledger. */
export const liveIds: Program<ReadonlyArray<string>> = Effect.flatMap(Ledger, (ledger) =>
  Effect.map(ledger.list(WORKS), (streams) => streams.map(({ stream }) => idOf(stream))),
);

/** What a verified ledger comes to. */
export interface Folded<State extends Work | null = Work> {
  readonly work: State;
  readonly head: Head;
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

export const liveText = (id: string): Effect.Effect<string, AssayError, Ledger> => streamText(streamOf(id));

/** Is shown each event, and the work just after it, which the next event will change. */
export type Visit = (event: RecordedWorkEvent, work: Work | null) => void;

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
const foldFrom = (id: string, { file, live, read }: Source, visit?: Visit): Program<Folded<Work | null>> =>
  Effect.gen(function* () {
    let first: RecordedWorkEvent | undefined;
    let work: Work | null = null;
    const reader = new ChainReader(WORK_LEDGER, file, (event) => {
      first ??= event;
      work = evolveInPlace(work, event);
      visit?.(event, work);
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
const historyFrom = (id: string, source: Source): Program<History<Work | null>> =>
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
export const historyOf = (id: string, ledger: LedgerCopy): Program<History<Work | null>> =>
  historyFrom(id, sourceOf(ledger, true));

/** Reads the live ledger or, if that is empty, a copy. */
const find = <Found extends Folded<Work | null>>(
  id: string,
  from: (source: Source) => Program<Found>,
): Program<Found> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    const file = (yield* Ledger).locate(streamOf(id));
    const found = yield* from({ file, live: true, read: (take) => forEachPiece(streamOf(id), take) });
    if (found.work || found.torn) return found;
    const copy = (yield* dossierCopy(id)) ?? (yield* pinnedCopy(id));
    return copy ? yield* from(sourceOf(copy, false)) : found;
  });

const requireWork = <Found extends Folded<Work | null>>(id: string, found: Found): Program<Found & Folded> =>
  Effect.gen(function* () {
    if (found.work) return { ...found, work: found.work };
    const near = nearest(id, yield* liveIds);
    const hint = `${near ? `Did you mean ${near}? ` : ''}Run \`assay work list\` to see the works.`;
    return yield* failure('not_found', `There is no work named ${id}.`, hint);
  });

// These take no lock and write nothing, so they may look at a work that is running.

export const findFolded = (id: string, visit?: Visit): Program<Folded<Work | null>> =>
  find(id, (source) => foldFrom(id, source, visit));

export const readFolded = (id: string, visit?: Visit): Program<Folded> =>
  Effect.flatMap(findFolded(id, visit), (found) => requireWork(id, found));

export const findHistory = (id: string): Program<History<Work | null>> => find(id, (source) => historyFrom(id, source));

export const readHistory = (id: string): Program<History> =>
  Effect.flatMap(findHistory(id), (found) => requireWork(id, found));

/** Each work that has a live ledger, unless that is damaged. */
export const readableWorks: Program<ReadonlyArray<Work>> = Effect.flatMap(liveIds, (ids) =>
  Effect.allSuccesses(ids.map((id) => Effect.map(readFolded(id), ({ work }) => work))),
);
