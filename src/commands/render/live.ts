import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import { formatDuration } from '../../core/documents/duration.ts';
import { type Status, Terminal } from '../frame/terminal.ts';

const REDRAW_MS = 250;

/** Whole seconds, so that a clock on the screen does not flicker. */
export const inSeconds = (ms: number): string => formatDuration(Math.max(1000, ms - (ms % 1000)));

/** On a terminal, keeps what `draw` gives below all other output until the scope closes. */
export const keepDrawn = (draw: (nowMs: number) => Status): Effect.Effect<void, never, Terminal | Scope.Scope> =>
  Effect.gen(function* () {
    const { status, live } = yield* Terminal;
    if (!live) return;
    const redraw = Effect.flatMap(Clock.currentTimeMillis, (nowMs) => status(draw(nowMs)));
    yield* Effect.addFinalizer(() => status(null));
    yield* Effect.forkScoped(Effect.forever(Effect.delay(redraw, REDRAW_MS)));
  });
