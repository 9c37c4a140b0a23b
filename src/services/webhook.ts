import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';

export interface Post {
  readonly url: string;
  readonly json: string;
  readonly timeoutMs: number;
}

/** An HTTP status, or why there was none. It holds no text, since an error's text may quote the secret URL. */
export type Delivery = number | 'timed_out' | 'unreachable';

export interface WebhookService {
  /** Posts once, and follows no redirect. Keeps to its time limit even where it cannot be interrupted. */
  readonly post: (post: Post) => Effect.Effect<Delivery>;
}

export class Webhook extends Context.Tag('assay/Webhook')<Webhook, WebhookService>() {}
