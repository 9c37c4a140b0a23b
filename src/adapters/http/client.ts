import * as FetchHttpClient from '@effect/platform/FetchHttpClient';
import * as HttpBody from '@effect/platform/HttpBody';
import * as HttpClient from '@effect/platform/HttpClient';
import * as Effect from 'effect/Effect';
import type { Delivery, Post } from '../../services/webhook.ts';

export const postJson = ({ url, json, timeoutMs }: Post): Effect.Effect<Delivery> =>
  HttpClient.HttpClient.pipe(
    // A span would hold the URL, which is a secret.
    Effect.map(HttpClient.withTracerDisabledWhen(() => true)),
    // The scope ends the request, so that a body which nobody reads cannot keep the process alive.
    Effect.flatMap((client) =>
      HttpClient.withScope(client).post(url, { body: HttpBody.text(json, 'application/json') }),
    ),
    Effect.scoped,
    Effect.match({ onSuccess: ({ status }): Delivery => status, onFailure: (): Delivery => 'unreachable' }),
    Effect.interruptible,
    Effect.timeoutTo({
      duration: timeoutMs,
      onSuccess: (delivery) => delivery,
      onTimeout: (): Delivery => 'timed_out',
    }),
    Effect.provide(FetchHttpClient.layer),
    Effect.provideService(FetchHttpClient.RequestInit, { redirect: 'manual' }),
  );
