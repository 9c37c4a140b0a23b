import * as Either from 'effect/Either';
import { type Issue, issue } from '../issue.ts';
import { type StreamName, WORK_STREAMS } from '../streams.ts';
import type { RecordedWorkEvent } from '../work/events.ts';
import { type Head, parseLine, readChain } from './chain.ts';
import type { AnyEvent, Recorded } from './format.ts';
import type { StreamKind } from './kind.ts';

/** A verified ledger of any kind. */
export interface Contents extends StreamName {
  readonly file: string;
  readonly events: ReadonlyArray<Recorded<AnyEvent>>;
  /** The whole lines, as stored. */
  readonly text: string;
  readonly head: Head;
  /** The file ends in half a line. */
  readonly torn: boolean;
}

/** `null` for a ledger of another kind. */
export const workEventsIn = ({ kind, events }: Contents): ReadonlyArray<RecordedWorkEvent> | null =>
  kind === WORK_STREAMS ? (events as ReadonlyArray<RecordedWorkEvent>) : null;

/** A first line of no known kind is read as a work's, which says what is wrong with it. */
export function kindOf(kinds: ReadonlyArray<StreamKind>, text: string): StreamKind {
  const type = parseLine(text.split('\n', 1)[0] ?? '')?.type ?? '';
  return kinds.find(({ catalogue }) => Object.hasOwn(catalogue, type)) ?? WORK_STREAMS;
}

/** Reads a ledger whose first line says which stream it is. */
export function readContents(file: string, text: string, kind: StreamKind): Either.Either<Contents, Issue> {
  const { events, head, rest, damage } = readChain(kind.format, file, text);
  if (damage) return Either.left(damage);
  const id = events[0] && kind.opens(events[0]);
  if (!id) return Either.left(issue('ledger_corrupt', `${file}: line 1 does not begin a ledger.`, 'Restore the file.'));
  return Either.right({ kind, id, file, events, head, text: text.slice(0, text.length - rest.length), torn: !!rest });
}

/** How many lines are of an older version than the catalogue's, and so were upcast on reading. */
export const countUpcast = ({ kind, text }: Contents): number =>
  text
    .split('\n')
    .map(parseLine)
    .filter((line) => line && line.v < kind.format.versionOf(line.type)).length;
