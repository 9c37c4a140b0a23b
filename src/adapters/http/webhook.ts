import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Webhook } from '../../services/webhook.ts';

/** Loaded on first use, since most commands post nothing. */
const client = Effect.promise(() => import('./client.ts'));

export const webhookLayer: Layer.Layer<Webhook> = Layer.succeed(Webhook, {
  post: (post) => Effect.flatMap(client, ({ postJson }) => postJson(post)),
});
