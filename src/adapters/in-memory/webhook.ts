import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { type Delivery, type Post, Webhook } from '../../services/webhook.ts';

/** Plays every server. One that times out takes the whole of the time allowed. */
export const inMemoryWebhook = (answer: (post: Post) => Delivery): Layer.Layer<Webhook> =>
  Layer.succeed(Webhook, {
    post: (post) =>
      Effect.tap(
        Effect.sync(() => answer(post)),
        (delivery) => (delivery === 'timed_out' ? Effect.sleep(post.timeoutMs) : Effect.void),
      ),
  });
