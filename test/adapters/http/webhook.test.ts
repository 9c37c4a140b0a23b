import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { describe, expect, it } from 'vitest';
import { webhookLayer } from '../../../src/adapters/http/webhook.ts';
import { inMemoryWebhook } from '../../../src/adapters/in-memory/scripted.ts';
import { Webhook } from '../../../src/services/webhook.ts';
import { webhookConformance } from '../../../src/testing/conformance/suites.ts';

const onLoopback = (delivery) =>
  Effect.acquireRelease(
    Effect.promise(async () => {
      const bodies = [];
      const server = createServer(async (request, response) => {
        bodies.push(await text(request).catch(() => null));
        const isJsonPost = request.method === 'POST' && request.headers['content-type'] === 'application/json';
        if (delivery === 'unreachable') request.socket.destroy();
        else if (delivery !== 'timed_out')
          response.writeHead(isJsonPost ? delivery : 400, { location: '/moved' }).end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return { server, bodies, url: `http://127.0.0.1:${server.address().port}/hook` };
    }),
    ({ server }) => Effect.sync(() => server.close().closeAllConnections()),
  );

const servers = new Map();
const inMemory = (delivery) =>
  Effect.sync(() => {
    const server = { url: `memory:${servers.size}`, bodies: [], delivery };
    servers.set(server.url, server);
    return server;
  });
const played = inMemoryWebhook(({ url, json }) => {
  servers.get(url).bodies.push(json);
  return servers.get(url).delivery;
});

describe.each([
  ['live', webhookLayer, onLoopback],
  ['in-memory', played, inMemory],
])('%s', (_, layer, listen) => {
  for (const { name, run } of webhookConformance(listen)) {
    it(name, () => Effect.runPromise(Effect.provide(Effect.scoped(run), layer)));
  }
});

it.each([204, 'timed_out'])('gives %s to a program that posts as it is being interrupted', async (delivery) => {
  const answers = [];
  await Effect.gen(function* () {
    const { url } = yield* onLoopback(delivery);
    const post = (yield* Webhook).post({ url, json: '{}', timeoutMs: delivery === 204 ? 10_000 : 50 });
    const finalizer = Effect.map(post, (answer) => answers.push(answer));
    const running = yield* Effect.fork(Effect.ensuring(Effect.never, finalizer));
    yield* Effect.yieldNow();
    yield* Fiber.interrupt(running);
  }).pipe(Effect.scoped, Effect.provide(webhookLayer), Effect.runPromise);
  expect(answers).toEqual([delivery]);
});

it('sends no tracing headers, and hangs up on a body that never ends', async () => {
  const server = createServer((_, response) => response.writeHead(200).write('and so on'));
  const hungUp = once(server, 'request').then(([{ headers }, response]) => once(response, 'close').then(() => headers));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const post = { url: `http://127.0.0.1:${server.address().port}/`, json: '{}', timeoutMs: 10_000 };
  const posted = Effect.flatMap(Webhook, (webhook) => webhook.post(post)).pipe(Effect.withSpan('run'));
  expect(await Effect.runPromise(Effect.provide(posted, webhookLayer))).toBe(200);
  expect(Object.keys(await hungUp).filter((name) => /trace|b3/.test(name))).toEqual([]);
  server.close().closeAllConnections();
});
