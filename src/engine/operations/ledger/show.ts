import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../../core/errors.ts';
import { type Contents, workEventsIn } from '../../../core/ledger/contents.ts';
import type { AnyEvent, Recorded } from '../../../core/ledger/format.ts';
import { labelOf, WORK_STREAMS } from '../../../core/streams.ts';
import { plural } from '../../../core/text.ts';
import { type Moment, momentAfter, replayTo } from '../../../core/work/replay.ts';
import { type RunSummary, workOfRun } from '../../../core/work/runs.ts';
import { type OnDisk, readLedgerAt } from '../../ledger/by-path.ts';
import { readFolded } from '../../ledger/history.ts';
import { readStream, streamLabelled } from '../../ledger/streams.ts';
import type { Program } from '../../program.ts';
import { runsIn } from './runs.ts';

export interface LedgerListing {
  readonly id: string;
  readonly file: string;
  /** The run to which the events are limited. */
  readonly run: RunSummary | null;
  /** Each with a line that tells it. */
  readonly events: ReadonlyArray<Recorded<AnyEvent> & { readonly text: string }>;
}

const listingOf = (contents: Contents, run: RunSummary | null = null): LedgerListing => ({
  id: labelOf(contents),
  file: contents.file,
  run,
  events: contents.events
    .filter(({ seq }) => !run || (seq >= run.first_seq && seq <= run.last_seq))
    .map((event) => ({ ...event, text: contents.kind.narrate(event) })),
});

/** A ledger by its name, or by the ID of one of its runs. */
const find = (id: string): Program<readonly [Contents, RunSummary | null]> =>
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
export const showLedger = (id: string): Program<LedgerListing> => Effect.map(find(id), (found) => listingOf(...found));

export const showLedgerAt = (path: string): OnDisk<LedgerListing> => Effect.map(readLedgerAt(path), listingOf);

const noSuchEvent = (name: string, seq: number | undefined, count: number): AssayError =>
  failure('not_found', `${name} has no event ${seq}.`, `Give a number from 1 to ${count}.`);

function momentOf(contents: Contents, seq: number | undefined): Effect.Effect<Moment, AssayError> {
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
    return Effect.flatMap(find(id), ([contents, run]) => momentOf(contents, seq ?? run?.last_seq));
  });

export const replayLedgerAt = (path: string, seq?: number): OnDisk<Moment> =>
  Effect.flatMap(readLedgerAt(path), (contents) => momentOf(contents, seq));
