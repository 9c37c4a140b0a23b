import * as Clock from 'effect/Clock';
import * as Duration from 'effect/Duration';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Scheduler from 'effect/Scheduler';

interface Sleeper {
  readonly untilMs: number;
  readonly wake: () => void;
}

function jumpingClock(startMs: number): Clock.Clock {
  const sleepers = new Set<Sleeper>();
  let nowMs = startMs;
  let armed = false;

  function jumpWhenIdle(): void {
    if (armed) return;
    armed = true;
    setImmediate(() => {
      armed = false;
      const [first] = [...sleepers].sort((a, b) => a.untilMs - b.untilMs);
      if (!first) return;
      sleepers.delete(first);
      nowMs = Math.max(nowMs, first.untilMs);
      first.wake();
      jumpWhenIdle();
    });
  }

  const nowNanos = (): bigint => BigInt(nowMs) * 1_000_000n;
  return {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => nowMs,
    unsafeCurrentTimeNanos: nowNanos,
    currentTimeMillis: Effect.sync(() => nowMs),
    currentTimeNanos: Effect.sync(nowNanos),
    sleep: (duration) =>
      Duration.isFinite(duration)
        ? Effect.async((resume) => {
            const untilMs = nowMs + Math.ceil(Duration.toMillis(duration));
            const sleeper = { untilMs, wake: () => resume(Effect.void) };
            sleepers.add(sleeper);
            jumpWhenIdle();
            return Effect.sync(() => void sleepers.delete(sleeper));
          })
        : Effect.never,
  };
}

/**
 * Time that stands still while any fiber has work, and then jumps to the next timer. Fibers run on microtasks alone
 * here, so a turn of the event loop means that all of them are waiting.
 */
export const simulatedTime = (startMs: number): Layer.Layer<never> =>
  Layer.merge(Layer.setClock(jumpingClock(startMs)), Layer.setScheduler(new Scheduler.MixedScheduler(Infinity)));
