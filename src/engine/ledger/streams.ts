import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { type Contents, readContents } from '../../core/ledger/contents.ts';
import { labelOf, parseLabel, type StreamName, streamPath, WORK_STREAMS } from '../../core/streams.ts';
import type { Work } from '../../core/work/state.ts';
import { Ledger } from '../../services/ledger.ts';
import { fromFeatures, streamKinds } from '../feature.ts';
import type { Program } from '../program.ts';
import { readHistory } from './history.ts';
import { pinnedWorks, worksInDossiers } from './known.ts';
import { streamText } from './lines.ts';

export const streamLabelled = (label: string): Program<StreamName> =>
  Effect.map(streamKinds, (kinds) => parseLabel(kinds, label));

/** Those of the user's ledgers that have begun. */
export const userStreams: Program<ReadonlyArray<StreamName>> = fromFeatures('userStreams').pipe(
  Effect.flatMap((all) => Effect.all(all.map(({ list }) => list))),
  Effect.map((found) => found.flat()),
);

/** Runs a program about one stream on the ledgers among which it is: the user's, or the project's. */
export const whereKept = <A>({ kind }: StreamName, program: Program<A>): Program<A> =>
  kind === WORK_STREAMS
    ? program
    : Effect.flatMap(
        fromFeatures('userStreams'),
        (all) => all.find(({ kinds }) => kinds.includes(kind))?.within(program) ?? program,
      );

/** The project's streams of every kind, with the works that are known only by their dossier or their refs. Sorted. */
export const knownStreams: Program<ReadonlyArray<StreamName>> = Effect.gen(function* () {
  const names: StreamName[] = [];
  for (const kind of [WORK_STREAMS, ...(yield* fromFeatures('streams')).flat()]) {
    const found = [...(yield* (yield* Ledger).list(kind.folder))];
    if (kind === WORK_STREAMS) {
      found.push(...(yield* worksInDossiers(found)));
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
