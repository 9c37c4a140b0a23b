import * as Effect from 'effect/Effect';
import type { WorkId } from '../../../core/primitives.ts';
import { findFolded } from '../../../engine/ledger/history.ts';
import { handle, readState } from '../../../engine/ledger/writer.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import type { Program, Scoped } from '../../../engine/program.ts';
import { Lock } from '../../../services/lock.ts';
import { DELIVERIES, type Delivery, type DeliveryCommand } from '../model/delivery.ts';
import type { Comment } from '../model/forge.ts';
import { isPost, marked } from '../model/posts.ts';
import type { ForgeSite } from './locate.ts';

/** The one writer of a work's delivery ledger, and the one that acts on the forge for that work. */
export class DeliverySession {
  #state: Delivery;

  constructor(
    readonly id: WorkId,
    readonly site: ForgeSite,
    state: Delivery,
  ) {
    this.#state = state;
  }

  get state(): Delivery {
    return this.#state;
  }

  decide(command: DeliveryCommand): Program<void> {
    return Effect.gen(this, function* () {
      if (!this.#state.isBegun) yield* handle(DELIVERIES, this.id, { kind: 'begin', work: this.id });
      this.#state = (yield* handle(DELIVERIES, this.id, command)).state;
    }).pipe(Effect.uninterruptible);
  }

  /** Sends something once. After an intent with no outcome, the forge is asked whether it `arrived`. */
  post(id: string, arrived: Program<boolean>, send: Program<unknown>): Program<void> {
    return Effect.gen(this, function* () {
      const known = this.#state.posts.get(id);
      if (known === 'finished') return;
      yield* this.decide({ kind: 'start_post', id });
      if (!known || !(yield* arrived)) yield* send;
      yield* this.decide({ kind: 'finish_post', id });
    });
  }

  /** The same for words, which `list` shows once `send` has given them to the forge. */
  say(
    id: string,
    text: string,
    list: Program<ReadonlyArray<Comment>>,
    send: (body: string) => Program<unknown>,
  ): Program<void> {
    const arrived = Effect.zipWith(list, this.site.client.viewer, (comments, viewer) =>
      comments.some((comment) => isPost(comment, this.id, id) && comment.author === (viewer ?? comment.author)),
    );
    const body = Effect.flatMap(findFolded(this.id), ({ work }) =>
      Effect.map(maskFor(work), (mask) => marked(mask(text), this.id, id)),
    );
    return this.post(id, arrived, Effect.flatMap(body, send));
  }

  /** Under an issue or a pull request. */
  comment(number: number, id: string, text: string): Program<void> {
    const { client } = this.site;
    return this.say(id, text, client.comments(number), (body) => client.comment(number, body));
  }
}

export const openDelivery = (id: WorkId, site: ForgeSite): Scoped<DeliverySession> =>
  Effect.gen(function* () {
    // The stream's own lock lasts for one append, and this one for all that is done on the forge.
    yield* Lock.hold(`delivering/${id}`, `the pull request of ${id}`);
    return new DeliverySession(id, site, yield* readState(DELIVERIES, id));
  });

/** Those items whose authors may write to the repository. Each author is asked about once. */
export const byWriters = <Item extends { readonly author: string }>(
  { client }: ForgeSite,
  items: ReadonlyArray<Item>,
): Program<ReadonlyArray<Item>> =>
  Effect.map(
    Effect.filter(new Set(items.flatMap(({ author }) => author || [])), (author) => client.mayWrite(author)),
    (writers) => items.filter(({ author }) => writers.includes(author)),
  );
