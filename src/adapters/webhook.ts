import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { type Delivery, type Post, Webhook } from '../services/webhook.ts';

async function deliver({ url, json, timeoutMs }: Post): Promise<Delivery> {
  const signal = AbortSignal.timeout(timeoutMs);
  const headers = { 'content-type': 'application/json' };
  try {
    const response = await fetch(url, { method: 'POST', headers, body: json, redirect: 'manual', signal });
    await response.body?.cancel();
    return response.status;
  } catch {
    return signal.aborted ? 'timed_out' : 'unreachable';
  }
}

export const webhookLayer: Layer.Layer<Webhook> = Layer.succeed(Webhook, {
  post: (post) => Effect.promise(() => deliver(post)),
});
