import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { digest } from '../digest.ts';
import { type Issue, issue } from '../issue.ts';
import type { AnyEvent, LedgerFormat, Recorded } from './format.ts';

/** One line of `events.jsonl`. `prev` is the SHA-256 of the line before, without its line end. */
export const Line = Schema.Struct({
  seq: Schema.Int,
  type: Schema.String,
  v: Schema.Int,
  at: Schema.String.pipe(Schema.pattern(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/)),
  prev: Schema.NullOr(Schema.String),
  data: Schema.Unknown,
});

const decodeLine = Schema.decodeUnknownOption(Schema.parseJson(Line));

/** The last whole line of a ledger. */
export interface Head {
  readonly seq: number;
  readonly hash: string | null;
}

export const NO_HEAD: Head = { seq: 0, hash: null };

export interface Sealed<Event> {
  readonly head: Head;
  readonly lines: ReadonlyArray<string>;
  readonly events: ReadonlyArray<Recorded<Event>>;
}

/** Writes events as the lines that follow `head`. */
export function seal<Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  after: Head,
  events: ReadonlyArray<Event>,
  at: string,
): Sealed<Event> {
  let head = after;
  const lines = events.map(({ type, data }) => {
    const line = JSON.stringify({ seq: head.seq + 1, type, v: format.versionOf(type), at, prev: head.hash, data });
    head = { seq: head.seq + 1, hash: digest(line) };
    return line;
  });
  return { head, lines, events: events.map((event, n) => ({ ...event, seq: after.seq + n + 1, at })) };
}

export interface Reading<Event> {
  readonly head: Head;
  readonly events: ReadonlyArray<Recorded<Event>>;
  /** What follows the last line end: the start of the next piece or, at the end of a ledger, a torn line. */
  readonly rest: string;
  /** Why reading stopped early. `head` and `events` then cover the lines before the damage. */
  readonly damage: Issue | null;
}

function corrupt(file: string, line: number, reason: string): Issue {
  return issue(
    'ledger_corrupt',
    `${file}: line ${line} is damaged: ${reason}.`,
    'Run `assay ledger repair` to go on from the last sound copy. The damaged file is kept.',
  );
}

function readLine<Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  file: string,
  head: Head,
  text: string,
): Either.Either<Recorded<Event>, Issue> {
  const number = head.seq + 1;
  const line = Option.getOrNull(decodeLine(text));
  if (!line || Number.isNaN(Date.parse(line.at))) return Either.left(corrupt(file, number, 'it is not an event'));
  if (line.seq !== number) {
    return Either.left(corrupt(file, number, `it holds event ${line.seq}, so lines were removed, added or moved`));
  }
  if (line.prev !== head.hash) {
    const reason = head.seq ? `its hash is not the one that line ${number} recorded` : 'it does not start a ledger';
    return Either.left(corrupt(file, head.seq || 1, reason));
  }
  return Either.mapBoth(format.decode(line.type, line.v, line.data), {
    onRight: (event) => ({ ...event, seq: line.seq, at: line.at }),
    onLeft: ({ tooNew, reason }) =>
      tooNew
        ? issue('ledger_too_new', `${file}: line ${number}: ${reason}.`, 'A newer Assay wrote it. Upgrade Assay.')
        : corrupt(file, number, reason),
  });
}

/** Verifies and decodes a ledger, or the piece of one that follows `after`. */
export function readChain<Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  file: string,
  text: string,
  after: Head = NO_HEAD,
): Reading<Event> {
  const lines = text.split('\n');
  const rest = lines.pop() ?? '';
  const events: Recorded<Event>[] = [];
  let head = after;
  for (const line of lines) {
    const read = readLine(format, file, head, line);
    if (Either.isLeft(read)) return { head, events, rest, damage: read.left };
    events.push(read.right);
    head = { seq: read.right.seq, hash: digest(line) };
  }
  return { head, events, rest, damage: null };
}

/** The first line, counted from 1, at which a copy is not a prefix of the ledger. `null` if it is one. */
export function divergence(ledger: string, copy: string): number | null {
  if (ledger.startsWith(copy)) return null;
  const lines = ledger.split('\n');
  return copy.split('\n').findIndex((line, n) => line !== lines[n]) + 1 || lines.length;
}
