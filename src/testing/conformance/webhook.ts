import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import { type Delivery, Webhook } from '../../services/webhook.ts';
import type { ConformanceCase } from './case.ts';

/** Sets up a server that meets every post in the given way. Its redirects lead back to itself. */
export type Listen = (
  delivery: Delivery,
) => Effect.Effect<{ readonly url: string; readonly bodies: ReadonlyArray<string> }, unknown, Scope.Scope>;

const json = JSON.stringify({ text: 'héllo "😀"\n' });

export function webhookConformance(listen: Listen): ReadonlyArray<ConformanceCase<Webhook>> {
  const webhookCase = (name: string, delivery: Delivery): ConformanceCase<Webhook> => ({
    name,
    run: Effect.gen(function* () {
      const { url, bodies } = yield* listen(delivery);
      const timeoutMs = delivery === 'timed_out' ? 50 : 10_000;
      assert.equal(yield* Effect.uninterruptible((yield* Webhook).post({ url, json, timeoutMs })), delivery);
      if (typeof delivery === 'number') assert.deepEqual(bodies, [json]);
    }),
  });
  return [
    webhookCase('posts the text as it is', 204),
    webhookCase('reports a refusal, and does not try again', 500),
    webhookCase('follows no redirect', 307),
    webhookCase('gives up on a silent server', 'timed_out'),
    webhookCase('reports a server that hangs up', 'unreachable'),
  ];
}
