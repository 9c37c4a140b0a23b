import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { withLineFeeds } from '../../core/ledger/chain.ts';
import { describeParseError } from '../../core/ledger/format.ts';
import {
  exportedLedger,
  kindOf,
  type LedgerContents,
  MANIFEST_FILE,
  MANIFEST_VERSION,
  Manifest,
  readContents,
} from '../../core/streams/contents.ts';
import { labelOf, parseLabel, type StreamName, streamPath, WORK_STREAMS } from '../../core/streams/names.ts';
import { plural, some } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { LEDGER_COPY } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Ledger } from '../../services/ledger.ts';
import { type Features, fromFeatures, streamKinds } from '../feature.ts';
import { decodeStored, readText } from '../files.ts';
import { collect, type Program } from '../program.ts';
import { pinnedWorks, readHistory, streamText, worksInDossiers } from './history.ts';

export const streamLabelled = (label: string): Program<StreamName> =>
  Effect.map(streamKinds, (kinds) => parseLabel(kinds, label));

/** Those of the user's ledgers that have begun. */
export const userStreams: Program<ReadonlyArray<StreamName>> = Effect.flatMap(fromFeatures('userStreams'), (all) =>
  collect(all, ({ list }) => list),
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
export interface StoredLedger extends LedgerContents {
  /** False for a copy, as in a clone. */
  readonly live: boolean;
  /** What it folds to, if it is a work's. */
  readonly work: Work | null;
}

export const readStream = (name: StreamName): Program<StoredLedger> =>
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
  use: (stored: StoredLedger) => Program<A>,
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

/** Needs no repository. */
export type OnDisk<A> = Effect.Effect<A, AssayError, Files | Features>;

export const TAKE_AGAIN = 'Take a fresh copy from where this one came from.';

const readCopy = (file: string): OnDisk<string | null> =>
  Effect.map(readText(file), (text) => text && withLineFeeds(text.replace(/^\uFEFF/, '')));

const Versioned = Schema.Struct({ version: Schema.Int });

/** `null` if the path is not an export. */
export const readManifest = (folder: string): OnDisk<Manifest | null> =>
  Effect.gen(function* () {
    const file = joinPath(folder, MANIFEST_FILE);
    const text = yield* readCopy(file);
    if (text === null) return null;
    if ((decodeStored(Versioned, text)?.version ?? 0) > MANIFEST_VERSION) {
      return yield* failure(
        'ledger_too_new',
        `${file} is of a later version.`,
        'A newer Assay wrote it. Upgrade Assay.',
      );
    }
    return yield* Effect.mapError(Schema.decodeUnknown(Schema.parseJson(Manifest))(text), (error) =>
      failure('ledger_corrupt', `${file} is damaged (${describeParseError(error)}).`, TAKE_AGAIN),
    );
  });

/** Reads an `events.jsonl`, or the one in a folder. */
export const readLedgerFile = (path: string): OnDisk<LedgerContents> =>
  Effect.gen(function* () {
    const inside = joinPath(path, LEDGER_COPY);
    const [given, within] = yield* Files.inspect([path, inside]);
    const file = within || given?.kind === 'folder' ? inside : path;
    const text = yield* readCopy(file);
    if (text === null) {
      return yield* failure('not_found', `There is no file ${file}.`, 'Give an events.jsonl, its folder or an export.');
    }
    return yield* Effect.mapError(readContents(file, text, kindOf(yield* streamKinds, text)), (damage) =>
      // Only a project's own ledgers can be repaired.
      errorOf([damage.code === 'ledger_corrupt' ? { ...damage, hint: TAKE_AGAIN } : damage]),
    );
  });

/** The same, or the only ledger of an export. */
export const readLedgerAt = (path: string): OnDisk<LedgerContents> =>
  Effect.gen(function* () {
    const files = (yield* readManifest(path))?.ledgers.map(({ stream }) => joinPath(path, exportedLedger(stream)));
    if (files && files.length > 1) {
      return yield* failure(
        'usage',
        `${path} holds ${plural(files.length, 'ledger')}.`,
        `Name one: ${some(files, 3)}.`,
      );
    }
    return yield* readLedgerFile(files?.[0] ?? path);
  });
