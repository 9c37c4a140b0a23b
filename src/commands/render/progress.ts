import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import { formatDuration } from '../../core/documents/duration.ts';
import { oneLine, plural } from '../../core/text.ts';
import type { WorkEvent } from '../../core/work/events.ts';
import { isPreamble, narrate, toneOf } from '../../core/work/narrate.ts';
import { limitsOf } from '../../core/work/next.ts';
import { totalTokens } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { type StatusLines, Terminal } from '../frame/terminal.ts';
import { paintTone } from './status.ts';

const REDRAW_MS = 250;

/** Whole seconds, so that a clock on the screen does not flicker. */
export const inSeconds = (ms: number): string => formatDuration(Math.max(1000, ms - (ms % 1000)));

/** On a terminal, keeps what `draw` gives below all other output until the scope closes. */
export const keepDrawn = (draw: (nowMs: number) => StatusLines): Effect.Effect<void, never, Terminal | Scope.Scope> =>
  Effect.gen(function* () {
    const { status, live } = yield* Terminal;
    if (!live) return;
    const redraw = Effect.flatMap(Clock.currentTimeMillis, (nowMs) => status(draw(nowMs)));
    yield* Effect.addFinalizer(() => status(null));
    yield* Effect.forkScoped(Effect.forever(Effect.delay(redraw, REDRAW_MS)));
  });

/** The command's own reply says these. */
const LEFT_TO_REPLY: ReadonlyArray<WorkEvent['type']> = [
  'run_started',
  'run_ended',
  'work_created',
  'work_reopened',
  'landing_refused',
  'work_merged',
  'work_archived',
];

function statusLine(work: Work | null, pass: number, elapsedMs: number, doing: string): string {
  const tokens = work ? totalTokens(work.usage) : 0;
  return [
    work && pass ? `pass ${pass} (${work.spent.iterations} of ${limitsOf(work).iterations} spent)` : '',
    inSeconds(elapsedMs),
    tokens ? plural(tokens, 'token') : '',
    doing,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Shows an operation as it goes: a line for each thing that happens and, on a terminal, a live line below them. */
export const withProgress = <A, E, R>(operation: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Terminal> =>
  Effect.gen(function* () {
    const { err, paintErr, live } = yield* Terminal;
    const startMs = yield* Clock.currentTimeMillis;
    let work: Work | null = null;
    let pass = 0;
    let doing = '';

    const observe = (progress: Progress): Effect.Effect<void> => {
      if (progress.kind === 'campaign') return Effect.void;
      if (progress.kind !== 'event') {
        doing = oneLine(progress.text);
        if (progress.kind === 'note') return err(progress.text);
        return live ? Effect.void : err(`  ${doing}`);
      }
      const { event } = progress;
      work = progress.work;
      if (event.type === 'pass_started') pass = event.data.pass;
      const line = narrate(event);
      doing = event.type.endsWith('_started') || event.type === 'agent_failed' ? line : '';
      if (isPreamble(event) || LEFT_TO_REPLY.includes(event.type)) return Effect.void;
      return err(paintTone(paintErr, toneOf(event), line));
    };

    yield* keepDrawn((nowMs) => paintErr('dim', statusLine(work, pass, nowMs - startMs, doing)));
    return yield* Effect.provideService(operation, Observer, observe);
  }).pipe(Effect.scoped);
