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

const parse = (text: string | undefined): typeof Line.Type | null => Option.getOrNull(decodeLine(text));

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
  line: typeof Line.Type | null,
): Either.Either<Recorded<Event>, Issue> {
  const number = head.seq + 1;
  if (!line || Number.isNaN(Date.parse(line.at))) return Either.left(corrupt(file, number, 'it is not an event'));
  if (line.seq !== number) {
    return Either.left(corrupt(file, number, `it holds event ${line.seq}, so lines were removed, added or moved`));
  }
  if (line.prev !== head.hash) return Either.left(corrupt(file, number, 'it does not follow the line before'));
  return Either.mapBoth(format.decode(line.type, line.v, line.data), {
    onRight: ({ type, data }) => ({ type, data, seq: line.seq, at: line.at }) as Recorded<Event>,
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
  let line = parse(lines[0]);
  for (const [at, text] of lines.entries()) {
    const hash = digest(text);
    const seq = head.seq + 1;
    // A line that the next one does not vouch for is damaged, even if it reads as sound, or as too new.
    const following = parse(lines[at + 1]);
    const read =
      line?.seq === seq && following?.seq === seq + 1 && following.prev !== hash
        ? Either.left(corrupt(file, seq, `its hash is not the one that line ${seq + 1} recorded`))
        : readLine(format, file, head, line);
    if (Either.isLeft(read)) return { head, events, rest, damage: read.left };
    events.push(read.right);
    head = { seq, hash };
    line = following;
  }
  return { head, events, rest, damage: null };
}

/** Undoes what git or an editor did to a copy's line ends. No event holds a bare carriage return. */
export const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');

/** The first line, counted from 1, at which a copy is not a prefix of the ledger. `null` if it is one. */
export function divergence(ledger: string, copy: string): number | null {
  if (ledger.startsWith(copy)) return null;
  const lines = ledger.split('\n');
  return copy.split('\n').findIndex((line, n) => line !== lines[n]) + 1 || lines.length;
}
