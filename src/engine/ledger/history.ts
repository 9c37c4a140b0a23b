import * as Effect from 'effect/Effect';
import { nearest } from '../../core/documents/spelling.ts';
import { parseWorkId } from '../../core/documents/work-id.ts';
import { dossierPath, LEDGER_COPY, SHELVES } from '../../core/dossier/paths.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { type Head, NO_HEAD, readChain, withLineFeeds } from '../../core/ledger/chain.ts';
import { joinPath } from '../../core/tree.ts';
import { type RecordedWorkEvent, WORK_LEDGER } from '../../core/work/events.ts';
import { fold } from '../../core/work/evolve.ts';
import type { Work } from '../../core/work/state.ts';
import { WORK_STREAMS } from '../../core/work/stream.ts';
import { Git } from '../../services/git.ts';
import { Ledger } from '../../services/ledger.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import { orRefuse, type Program } from '../program.ts';
import { pinRef } from '../repository/refs.ts';
import { streamText } from './lines.ts';

export const WORKS: string = WORK_STREAMS.folder;

export const streamOf = (id: string): string => `${WORKS}/${id}`;

export const idOf = (stream: string): string => stream.slice(WORKS.length + 1);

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

export function requireCreation(
  id: string,
  file: string,
  first: RecordedWorkEvent | undefined,
): Effect.Effect<void, AssayError> {
  if (!first || (first.type === 'work_created' && first.data.id === id)) return Effect.void;
  const hint = 'Give the folder its old name back, or restore the file.';
  return failure('ledger_corrupt', `${file}: line 1 does not create a work named ${id}.`, hint);
}

export function historyOf(
  id: string,
  file: string,
  text: string,
  live: boolean,
): Effect.Effect<History<Work | null>, AssayError> {
  const { events, head, rest, damage } = readChain(WORK_LEDGER, file, text);
  if (damage) return Effect.fail(errorOf([damage]));
  return Effect.as(requireCreation(id, file, events[0]), {
    work: fold(events),
    events,
    head,
    file,
    live,
    text: text.slice(0, text.length - rest.length),
    torn: !!rest,
  });
}

/** The ledger copy in the dossier of the checkout in which Assay was started. */
export const dossierCopy = (id: string): Program<{ readonly file: string; readonly text: string } | null> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    for (const shelf of SHELVES.toReversed()) {
      const file = joinPath(checkout, dossierPath(directory, id, shelf), LEDGER_COPY);
      const text = yield* readText(file);
      if (text) return { file, text: withLineFeeds(text) };
    }
    return null;
  });

/** The ledger copy under a ref of Assay's own, which outlasts both the live ledger and the work's branch. */
export const pinnedCopy = (id: string): Program<{ readonly file: string; readonly text: string } | null> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { directory } = yield* Project;
    const paths = SHELVES.map((shelf) => joinPath(dossierPath(directory, id, shelf), LEDGER_COPY));
    for (const pin of [pinRef(id, 'abandoned'), pinRef(id, 'candidate')]) {
      const commit = yield* git.resolve(pin);
      for (const [at, text] of (commit ? yield* git.read(commit, paths) : []).entries()) {
        if (text) return { file: `${pin}:${paths[at]}`, text: withLineFeeds(text) };
      }
    }
    return null;
  });

export const findHistory = (id: string): Program<History<Work | null>> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    const file = (yield* Ledger).locate(streamOf(id));
    const text = yield* liveText(id);
    if (text) return yield* historyOf(id, file, text, true);
    const copy = (yield* dossierCopy(id)) ?? (yield* pinnedCopy(id));
    if (copy) return yield* historyOf(id, copy.file, copy.text, false);
    return { work: null, events: [], text, head: NO_HEAD, file, live: true, torn: false };
  });

export const requireWork = <Found extends Folded<Work | null>>(id: string, found: Found): Program<Found & Folded> =>
  Effect.gen(function* () {
    if (found.work) return { ...found, work: found.work };
    const known = (yield* (yield* Ledger).list(WORKS)).map(({ stream }) => idOf(stream));
    const near = nearest(id, known);
    const hint = `${near ? `Did you mean ${near}? ` : ''}Run \`assay work list\` to see the works.`;
    return yield* failure('not_found', `There is no work named ${id}.`, hint);
  });

/** Takes no lock and writes nothing, so it may look at a work that is running. */
export const readHistory = (id: string): Program<History> =>
  Effect.flatMap(findHistory(id), (found) => requireWork(id, found));
