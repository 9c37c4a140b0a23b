import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import * as Effect from 'effect/Effect';
import { describe, it } from 'vitest';
import { inMemoryWebhook } from '../../src/adapters/in-memory/scripted.ts';
import { webhookLayer } from '../../src/adapters/http/webhook.ts';
import { webhookConformance } from '../../src/testing/conformance/suites.ts';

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
