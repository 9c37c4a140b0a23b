import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { type AnyEvent, artifactsOf, type Recorded } from '../../../core/ledger/format.ts';
import { type LedgerContents, workEventsIn } from '../../../core/streams/contents.ts';
import { labelOf, WORK_STREAMS } from '../../../core/streams/names.ts';
import { plural } from '../../../core/text.ts';
import { type Moment, momentAfter, type RunSummary, replayTo, runsOf, workOfRun } from '../../../core/work/replay.ts';
import { Index } from '../../../services/index.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Project } from '../../../services/project.ts';
import { isHeld, readFolded, WORKS } from '../../ledger/history.ts';
import {
  type OnDisk,
  readLedgerAt,
  readStream,
  type StoredLedger,
  streamLabelled,
  surveyStreams,
} from '../../ledger/streams.ts';
import type { Program } from '../../program.ts';

export interface LedgerSummary {
  readonly id: string;
  readonly kind: string;
  readonly file: string;
  /** False for a copy, as in a clone. */
  readonly live: boolean;
  readonly events: number;
  readonly head: string | null;
  /** How many stored texts its events name. */
  readonly artifacts: number;
  readonly updated_at: string;
}

export interface LedgerStatus {
  readonly store: string;
  readonly ledgers: ReadonlyArray<LedgerSummary>;
  readonly unreadable: ReadonlyArray<string>;
  /** `stale` counts the live ledgers that the index has not seen as they now are. */
  readonly index: { readonly rows: number; readonly stale: number };
  readonly warnings: ReadonlyArray<Issue>;
}

const summarize = (stored: StoredLedger): LedgerSummary => ({
  id: labelOf(stored),
  kind: stored.kind.name,
  file: stored.file,
  live: stored.live,
  events: stored.head.seq,
  head: stored.head.hash,
  artifacts: artifactsOf(stored.kind, stored.events).length,
  updated_at: stored.events.at(-1)?.at ?? '',
});

/** What is on record, and where. */
export const ledgerStatus: Program<LedgerStatus> = Effect.gen(function* () {
  const { found, unreadable } = yield* surveyStreams((stored) => Effect.succeed(summarize(stored)));
  const seen = new Map((yield* (yield* Index).rows).map(({ stream, stamp }) => [stream, stamp]));
  const stale = (yield* (yield* Ledger).list(WORKS)).filter(({ stream, stamp }) => seen.get(stream) !== stamp);
  return {
    store: (yield* Project).store,
    ledgers: found,
    unreadable: unreadable.map(labelOf),
    index: { rows: seen.size, stale: stale.length },
    warnings: unreadable.flatMap(({ issues }) => issues),
  };
});

export interface RunList {
  /** The latest start first. */
  readonly runs: ReadonlyArray<RunSummary>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** A run that is open in a live ledger while nobody writes to it was killed. A copy cannot tell. */
const runsIn = (stored: StoredLedger): Program<ReadonlyArray<RunSummary>> =>
  Effect.forEach(runsOf(stored.id, workEventsIn(stored) ?? []), (run) =>
    run.ending === 'running' && stored.live
      ? Effect.map(isHeld(stored.id), (held): RunSummary => (held ? run : { ...run, ending: 'killed' }))
      : Effect.succeed(run),
  );

/** The runs of all works, or the `last` few of them. */
export const listRuns = ({ last }: { readonly last?: number } = {}): Program<RunList> =>
  Effect.map(surveyStreams(runsIn), ({ found, unreadable }) => ({
    runs: found
      .flat()
      .sort((a, b) => b.started_at.localeCompare(a.started_at) || b.first_seq - a.first_seq)
      .slice(0, last),
    warnings: unreadable.flatMap(({ issues }) => issues),
  }));

export interface LedgerListing {
  readonly id: string;
  readonly file: string;
  /** The run to which the events are limited. */
  readonly run: RunSummary | null;
  /** Each with a line that tells it. */
  readonly events: ReadonlyArray<Recorded<AnyEvent> & { readonly text: string }>;
}

const listingOf = (contents: LedgerContents, run: RunSummary | null = null): LedgerListing => ({
  id: labelOf(contents),
  file: contents.file,
  run,
  events: contents.events
    .filter(({ seq }) => !run || (seq >= run.first_seq && seq <= run.last_seq))
    .map((event) => ({ ...event, text: contents.kind.narrate(event) })),
});

/** A ledger by its name, or by the ID of one of its runs. */
const findLedgerOrRun = (id: string): Program<readonly [LedgerContents, RunSummary | null]> =>
  Effect.gen(function* () {
    const work = workOfRun(id);
    const stored = yield* readStream(yield* streamLabelled(work ?? id));
    if (work === null) return [stored, null];
    const runs = yield* runsIn(stored);
    const run = runs.find((each) => each.id === id);
    if (run) return [stored, run];
    const message = `There is no run ${id}: ${work} has had ${plural(runs.length, 'run')}.`;
    return yield* failure('not_found', message, 'Run `assay ledger runs` to see them.');
  });

/** The events of a ledger, or of one run. */
export const showLedger = (id: string): Program<LedgerListing> =>
  Effect.map(findLedgerOrRun(id), (found) => listingOf(...found));

export const showLedgerAt = (path: string): OnDisk<LedgerListing> => Effect.map(readLedgerAt(path), listingOf);

const noSuchEvent = (name: string, seq: number | undefined, count: number): AssayError =>
  failure('not_found', `${name} has no event ${seq}.`, `Give a number from 1 to ${count}.`);

function momentOf(contents: LedgerContents, seq: number | undefined): Effect.Effect<Moment, AssayError> {
  const events = workEventsIn(contents);
  const name = labelOf(contents);
  if (!events) return failure('usage', `${name} is not a work, and has no gate.`, 'Use `assay ledger show`.');
  const moment = replayTo(events, seq);
  return moment ? Effect.succeed(moment) : noSuchEvent(name, seq, events.length);
}

const replayWork = (id: string, seq: number | undefined): Program<Moment> =>
  Effect.gen(function* () {
    let reached: Parameters<typeof momentAfter> | undefined;
    const { head } = yield* readFolded(id, (event, work) => {
      if (work && seq === undefined) reached = [event, work];
      else if (work && seq === event.seq) reached = [event, { ...work }];
    });
    return reached ? momentAfter(...reached) : yield* noSuchEvent(id, seq, head.seq);
  });

/** A work as it stood after event `seq`: by default the last of the ledger, or of the run that `id` names. */
export const replayLedger = (id: string, seq?: number): Program<Moment> =>
  Effect.flatMap(streamLabelled(id), (name) => {
    if (name.kind === WORK_STREAMS && workOfRun(id) === null) return replayWork(name.id, seq);
    return Effect.flatMap(findLedgerOrRun(id), ([contents, run]) => momentOf(contents, seq ?? run?.last_seq));
  });

export const replayLedgerAt = (path: string, seq?: number): OnDisk<Moment> =>
  Effect.flatMap(readLedgerAt(path), (contents) => momentOf(contents, seq));
