import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { type Contents, readContents } from '../../core/ledger/contents.ts';
import { labelOf, STREAM_KINDS, type StreamName, streamPath, USER_STREAMS, WORK_STREAMS } from '../../core/streams.ts';
import type { Work } from '../../core/work/state.ts';
import { whereKept } from '../../features/learning/operations/knowledge/streams.ts';
import { Ledger } from '../../services/ledger.ts';
import type { Program } from '../program.ts';
import { readHistory } from './history.ts';
import { pinnedWorks, shelvedWorks } from './known.ts';
import { streamText } from './lines.ts';

/** The project's streams of every kind, with the works that are known only by their dossier or their refs. Sorted. */
export const knownStreams: Program<ReadonlyArray<StreamName>> = Effect.gen(function* () {
  const names: StreamName[] = [];
  for (const kind of STREAM_KINDS.filter((each) => !USER_STREAMS.includes(each))) {
    const found = [...(yield* (yield* Ledger).list(kind.folder))];
    if (kind === WORK_STREAMS) {
      found.push(...(yield* shelvedWorks(found)));
      found.push(...(yield* pinnedWorks(found)));
    }
    const ids = found.map(({ stream }) => stream.slice(streamPath({ kind, id: '' }).length));
    names.push(...ids.sort().map((id) => ({ kind, id })));
  }
  return names;
});

/** A ledger of this project, of any kind. */
export interface Stored extends Contents {
  /** False for a copy, as in a clone. */
  readonly live: boolean;
  /** What it folds to, if it is a work's. */
  readonly work: Work | null;
}

export const readStream = (name: StreamName): Program<Stored> =>
  Effect.gen(function* () {
    if (name.kind === WORK_STREAMS) return { ...name, ...(yield* readHistory(name.id)) };
    const ledger = yield* Ledger;
    const text = yield* streamText(streamPath(name));
    if (!text) {
      return yield* failure('not_found', `There is no ledger ${labelOf(name)}.`, 'Run `assay ledger status`.');
    }
    const read = readContents(ledger.locate(streamPath(name)), text, name.kind);
    return { ...(yield* Effect.mapError(read, (damage) => errorOf([damage]))), ...name, live: true, work: null };
  }).pipe((read) => whereKept(name, read));

export interface Unreadable extends StreamName {
  readonly issues: ReadonlyArray<Issue>;
}

/** Reads each ledger in turn and keeps only what `use` makes of it. One that is damaged does not stop the others. */
export const surveyStreams = <A>(
  use: (stored: Stored) => Program<A>,
): Program<{ readonly found: ReadonlyArray<A>; readonly unreadable: ReadonlyArray<Unreadable> }> =>
  Effect.gen(function* () {
    const found: A[] = [];
    const unreadable: Unreadable[] = [];
    for (const name of yield* knownStreams) {
      const read = yield* Effect.either(readStream(name));
      if (read._tag === 'Right') found.push(yield* use(read.right));
      // A first write that was torn leaves a file, and no stream.
      else if (read.left.code !== 'not_found') unreadable.push({ ...name, issues: read.left.issues });
    }
    return { found, unreadable };
  });
