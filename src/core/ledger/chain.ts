import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { digest } from '../digest.ts';
import { type Issue, issue } from '../issue.ts';
import { quickParser, withQuickTest } from '../quick-decoder.ts';
import type { AnyEvent, LedgerFormat, Recorded } from './format.ts';
import { millisecondsOf } from './time.ts';

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

/** One line of `events.jsonl`. `prev` is the SHA-256 of the line before, without its line end. */
export const Line = Schema.Struct({
  seq: Schema.Int,
  type: Schema.String,
  v: Schema.Int,
  at: Schema.String.pipe(Schema.pattern(TIME)),
  prev: Schema.NullOr(Schema.String),
  data: Schema.Unknown,
});

function isLine(input: unknown): boolean {
  const { seq, type, v, at, prev, data } = (input ?? {}) as Readonly<Record<string, unknown>>;
  const hasTexts = typeof type === 'string' && typeof at === 'string' && (prev === null || typeof prev === 'string');
  return hasTexts && Number.isSafeInteger(seq) && Number.isSafeInteger(v) && TIME.test(at) && data !== undefined;
}

/** `null` for a text that is no such line. */
export const parseLine: (text: string) => typeof Line.Type | null = quickParser(withQuickTest(Line, isLine));

/** The last whole line of a ledger. */
export interface LedgerHead {
  readonly seq: number;
  readonly hash: string | null;
}

export const NO_HEAD: LedgerHead = { seq: 0, hash: null };

export interface Sealed<Event> {
  readonly head: LedgerHead;
  readonly lines: ReadonlyArray<string>;
  readonly events: ReadonlyArray<Recorded<Event>>;
}

/** Writes events as the lines that follow `head`. */
export function seal<Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  after: LedgerHead,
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

export interface ChainReading<Event> {
  readonly head: LedgerHead;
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

/** Verifies and decodes a ledger that comes in pieces of any size, and keeps only the line that it is at. */
export class ChainReader<Event extends AnyEvent> {
  #rest = '';
  #damage: Issue | null = null;
  /** A line is judged once the next is known, or that there is none. */
  #held: { readonly hash: string; readonly line: typeof Line.Type | null } | null = null;

  constructor(
    private readonly format: LedgerFormat<Event>,
    private readonly file: string,
    private readonly visit: (event: Recorded<Event>) => void,
    private head: LedgerHead = NO_HEAD,
  ) {}

  add(piece: string): void {
    const texts = piece.split('\n');
    texts[0] = this.#rest + texts[0];
    this.#rest = texts.pop() ?? '';
    for (const text of texts) {
      if (this.#damage) return;
      const line = parseLine(text);
      this.#damage = this.#judgeHeld(line);
      this.#held = { hash: digest(text), line };
    }
  }

  end(): Omit<ChainReading<Event>, 'events'> {
    const damage = this.#damage ?? this.#judgeHeld(null);
    return { head: this.head, rest: this.#rest, damage };
  }

  #judgeHeld(following: typeof Line.Type | null): Issue | null {
    if (!this.#held) return null;
    const { hash, line } = this.#held;
    const { file, head } = this;
    const seq = head.seq + 1;
    // A line that the next one does not vouch for is damaged, even if it reads as sound, or as too new.
    if (line?.seq === seq && following?.seq === seq + 1 && following.prev !== hash) {
      return corrupt(file, seq, `its hash is not the one that line ${seq + 1} recorded`);
    }
    if (!line || Number.isNaN(millisecondsOf(line.at))) return corrupt(file, seq, 'it is not an event');
    if (line.seq !== seq)
      return corrupt(file, seq, `it holds event ${line.seq}, so lines were removed, added or moved`);
    if (line.prev !== head.hash) return corrupt(file, seq, 'it does not follow the line before');
    const decoded = this.format.decode(line.type, line.v, line.data);
    if (Either.isLeft(decoded)) {
      const { tooNew, reason } = decoded.left;
      return tooNew
        ? issue('ledger_too_new', `${file}: line ${seq}: ${reason}.`, 'A newer Assay wrote it. Upgrade Assay.')
        : corrupt(file, seq, reason);
    }
    this.head = { seq, hash };
    this.visit({ type: decoded.right.type, data: decoded.right.data, seq, at: line.at } as Recorded<Event>);
    return null;
  }
}

/** Verifies and decodes a ledger, or the piece of one that follows `after`. */
export function readChain<Event extends AnyEvent>(
  format: LedgerFormat<Event>,
  file: string,
  text: string,
  after: LedgerHead = NO_HEAD,
): ChainReading<Event> {
  const events: Recorded<Event>[] = [];
  const reader = new ChainReader(format, file, (event) => events.push(event), after);
  reader.add(text);
  return { ...reader.end(), events };
}

/** Undoes what git or an editor did to a copy's line ends. No event holds a bare carriage return. */
export const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');

/** The first line, counted from 1, at which a copy is not a prefix of the ledger. `null` if it is one. */
export function divergence(ledger: string, copy: string): number | null {
  if (ledger.startsWith(copy)) return null;
  const lines = ledger.split('\n');
  return copy.split('\n').findIndex((line, n) => line !== lines[n]) + 1 || lines.length;
}
