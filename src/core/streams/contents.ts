import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { type Issue, issue } from '../issue.ts';
import { type LedgerHead, NO_HEAD, parseLine, readChain, seal, withLineFeeds } from '../ledger/chain.ts';
import type { AnyEvent, Recorded, StreamKind } from '../ledger/format.ts';
import { Count, Hash } from '../primitives.ts';
import { type RecordedWorkEvent, WORK_LEDGER, type WorkEvent } from '../work/events.ts';
import { type StreamName, WORK_STREAMS } from './names.ts';

/** A verified ledger of any kind. */
export interface LedgerContents extends StreamName {
  readonly file: string;
  readonly events: ReadonlyArray<Recorded<AnyEvent>>;
  /** The whole lines, as stored. */
  readonly text: string;
  readonly head: LedgerHead;
  /** The file ends in half a line. */
  readonly torn: boolean;
}

/** `null` for a ledger of another kind. */
export const workEventsIn = ({ kind, events }: LedgerContents): ReadonlyArray<RecordedWorkEvent> | null =>
  kind === WORK_STREAMS ? (events as ReadonlyArray<RecordedWorkEvent>) : null;

/** A first line of no known kind is read as a work's, which says what is wrong with it. */
export function kindOf(kinds: ReadonlyArray<StreamKind>, text: string): StreamKind {
  const type = parseLine(text.split('\n', 1)[0] ?? '')?.type ?? '';
  return kinds.find(({ catalogue }) => Object.hasOwn(catalogue, type)) ?? WORK_STREAMS;
}

/** Reads a ledger whose first line says which stream it is. */
export function readContents(file: string, text: string, kind: StreamKind): Either.Either<LedgerContents, Issue> {
  const { events, head, rest, damage } = readChain(kind.format, file, text);
  if (damage) return Either.left(damage);
  const id = events[0] && kind.opens(events[0]);
  if (!id) return Either.left(issue('ledger_corrupt', `${file}: line 1 does not begin a ledger.`, 'Restore the file.'));
  return Either.right({ kind, id, file, events, head, text: text.slice(0, text.length - rest.length), torn: !!rest });
}

/** How many lines are of an older version than the catalogue's, and so were upcast on reading. */
export const countUpcast = ({ kind, text }: LedgerContents): number =>
  text
    .split('\n')
    .map(parseLine)
    .filter((line) => line && line.v < kind.format.versionOf(line.type)).length;

export interface LedgerReading {
  /** Every event before the damage, if there is any, each at its present version. */
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The text ends in half a line, as after a crash. That is no damage. */
  readonly torn: boolean;
  readonly damage: Issue | null;
}

/** Verifies and decodes the text of a work's `events.jsonl`. `file` is what a message calls it. */
export function readLedger(text: string, file: string = 'events.jsonl'): LedgerReading {
  const { events, rest, damage } = readChain(WORK_LEDGER, file, withLineFeeds(text.replace(/^\uFEFF/, '')));
  return { events, torn: rest !== '', damage };
}

/** The text of a ledger that holds these events, numbered from 1 and chained anew. */
export function sealLedger(events: ReadonlyArray<WorkEvent & { readonly at: string }>): string {
  let head = NO_HEAD;
  return events
    .map((event) => {
      const sealed = seal(WORK_LEDGER, head, [event], event.at);
      head = sealed.head;
      return `${sealed.lines[0]}\n`;
    })
    .join('');
}

export const MANIFEST_FILE = 'assay-export.json';

export const MANIFEST_VERSION = 1;

/** What an export holds. It lets a missing artifact, or a ledger cut short at a line end, be noticed. */
export const Manifest = Schema.Struct({
  version: Schema.Literal(MANIFEST_VERSION),
  ledgers: Schema.Array(
    Schema.Struct({
      /** Such as `works/fix-parser`. It is a path in the export, and cannot lead out of it. */
      stream: Schema.String.pipe(Schema.pattern(/^[a-z]+\/[^./][^/]*$/)),
      events: Count,
      head: Schema.NullOr(Hash),
      artifacts: Schema.Array(Hash),
    }),
  ),
});
export type Manifest = typeof Manifest.Type;

/** An export is laid out like the store. */
export const exportedLedger = (stream: string): string => `${stream}/events.jsonl`;

export const exportedArtifact = (hash: string): string => `artifacts/sha256/${hash.slice(0, 2)}/${hash}`;
