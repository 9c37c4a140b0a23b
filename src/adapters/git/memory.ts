import * as Effect from 'effect/Effect';
import type { Answer } from './cli.ts';

export type Memory<A> = (question: unknown, ask: Answer<A>) => Answer<A>;

export function keep<A>(cache: Map<string, A>, limit: number, key: string, value: A): void {
  cache.set(key, value);
  for (const oldest of cache.keys()) {
    if (cache.size <= limit) break;
    cache.delete(oldest);
  }
}

/** Remembers the latest answers to questions that name all they depend on, since each asking starts a process. */
export function memory<A>(limit: number, isGood: (answer: A) => boolean = () => true): Memory<A> {
  const answers = new Map<string, A>();
  return (question, ask) =>
    Effect.suspend(() => {
      const key = JSON.stringify(question);
      const known = answers.get(key);
      if (known !== undefined && isGood(known)) return Effect.succeed(known);
      return Effect.tap(ask, (answer) => keep(answers, limit, key, answer));
    });
}
