import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Issue } from '../../../core/issue.ts';
import { Strings } from '../../../core/primitives.ts';
import type { Program } from '../../../engine/program.ts';
import { Home, HomeDisk } from '../../../services/home.ts';
import { drainSpool, selectTurns, type Traced } from '../../sessions/index.ts';
import { WORKER_NOTES } from '../model/collection.ts';
import type { Memory } from '../model/memory/ledger.ts';
import { COLLECTIONS, isLearning, keepIndexed } from './collection.ts';
import { extractFromTurn } from './extract.ts';
import { settleTurn } from './injections.ts';
import { type Lesson, learnFromTurn, learnFromWorks } from './learn.ts';
import { governMemories } from './memories.ts';

export interface CaughtUp {
  /** How many turns were read. */
  readonly turns: number;
  readonly memories: ReadonlyArray<Memory>;
  readonly lessons: ReadonlyArray<Lesson>;
  /** What failed, and will be tried again. */
  readonly warnings: ReadonlyArray<Issue>;
}

const NOTHING: CaughtUp = { turns: 0, memories: [], lessons: [], warnings: [] };

/** Of daily segments. A worker follows every turn, so older ones have had many chances. */
const DAYS_READ = 3;

/** The worker before this one may be waiting for a model. */
const TURN_WAIT_MS = 10 * 60_000;

const decodeSeen = Schema.decodeUnknownOption(Schema.parseJson(Strings));

/** A turn that goes on is read again. */
const markOf = ({ id, latest }: Traced): string => `${id} ${latest.id}`;

const readTurn = (turn: Traced): Program<CaughtUp> =>
  Effect.gen(function* () {
    const { memories } = yield* extractFromTurn(turn);
    yield* settleTurn(turn);
    return { ...NOTHING, turns: 1, memories, lessons: [yield* learnFromTurn(turn)] };
  });

const orWarn = (part: Program<Partial<CaughtUp>>): Program<CaughtUp> =>
  Effect.match(part, {
    onSuccess: (done) => ({ ...NOTHING, ...done }),
    onFailure: ({ issues }) => ({ ...NOTHING, warnings: issues }),
  });

/** The note of what was seen only saves time: each ledger knows the origins that it has taken. */
const readNewTurns = (note: string): Program<ReadonlyArray<CaughtUp>> =>
  Effect.gen(function* () {
    const disk = yield* HomeDisk;
    const seen = new Set(Option.getOrElse(decodeSeen(yield* disk.read(note)), () => []));
    const ended = (yield* selectTurns({}, DAYS_READ)).turns.filter(({ status }) => status !== 'open').toReversed();
    const fresh = ended.filter((turn) => !seen.has(markOf(turn)));
    const read = yield* Effect.forEach(fresh, (turn) => orWarn(readTurn(turn)));
    const failed = fresh.filter((_, at) => read[at]?.warnings.length);
    if (fresh.length) yield* disk.write(note, JSON.stringify(ended.filter((it) => !failed.includes(it)).map(markOf)));
    return read;
  });

/** What the background worker does: it learns from this project's new turns and merged works, and keeps things tidy. */
export const catchUp: Program<CaughtUp> = Effect.gen(function* () {
  const [{ project }, disk] = [yield* Home, yield* HomeDisk];
  const drained = yield* orWarn(Effect.as(drainSpool, {}));
  if (!(yield* isLearning)) return drained;
  yield* disk.hold(`worker ${project}`, 'learning from recent turns', TURN_WAIT_MS);
  const parts = [
    drained,
    ...(yield* readNewTurns(`${WORKER_NOTES}/${project ?? 'none'}.json`)),
    yield* orWarn(learnFromWorks),
    yield* orWarn(Effect.as(governMemories({ ifDue: true }), {})),
    // The hook cannot repair the index, which a crash or damage may have left behind the ledgers.
    yield* orWarn(Effect.as(Effect.forEach(COLLECTIONS, keepIndexed), {})),
  ];
  return {
    turns: parts.reduce((sum, { turns }) => sum + turns, 0),
    memories: parts.flatMap(({ memories }) => memories),
    lessons: parts.flatMap(({ lessons }) => lessons).filter(({ skill }) => skill !== null),
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}).pipe(Effect.scoped);
