// How both clients meet a server that is slow, limited, moved or no forge at all.
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { apiOf } from '../../../src/features/delivery/adapters/github-api.ts';
import { Forge } from '../../../src/features/delivery/operations/services.ts';
import { clientFor, runLive, serve } from './fixtures/forge-kit.ts';

const TOKEN = 'a-made-up-token';
const NOW_MS = Date.UTC(2030, 0, 1, 9);
const ACCOUNT = { body: { id: 1, login: 'operator' } };
const COMMENT = { status: 201, body: { id: 1, body: 'x' } };
const TIME_LIMIT_MS = 60_000;

/** Gives the replies in turn, and the last from then on. Waits take no time, and the time limit is met only on request. */
async function against({ onTestFinished }, kind, replies, { timesOut = false } = {}) {
  const [requests, waits] = [[], []];
  const server = await serve((request) => replies[Math.min(requests.push(request), replies.length) - 1]);
  onTestFinished(server.close);
  const clock = {
    unsafeCurrentTimeMillis: () => NOW_MS,
    unsafeCurrentTimeNanos: () => 0n,
    currentTimeMillis: Effect.succeed(NOW_MS),
    sleep: ({ value: { millis } }) =>
      millis === TIME_LIMIT_MS && !timesOut ? Effect.never : Effect.sync(() => waits.push(millis)),
  };
  const client = await clientFor({ kind, url: server.url, token: TOKEN }, (call) =>
    runLive(Effect.withClock(call, clock)),
  );
  return { client, requests, waits, server };
}

const unavailable = (message, hint = '') => ({
  code: 'forge_unavailable',
  message: expect.stringContaining(message),
  hint: expect.stringContaining(hint),
});

const spent = (seconds) => ({
  status: 403,
  body: { message: 'API rate limit exceeded' },
  headers: {
    date: new Date(NOW_MS + 5000).toUTCString(),
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': NOW_MS / 1000 + 5 + seconds,
  },
});

describe.each(['github', 'gitea'])('%s', (kind) => {
  it('waits out a short rate limit by the clock of the forge, also for a write', async (context) => {
    const { client, waits } = await against(context, kind, [
      { status: 429, headers: { 'retry-after': '7' } },
      spent(30),
      COMMENT,
    ]);
    expect((await client.comment(1, 'x')).id).toBe(1);
    expect(waits).toEqual([7000, 30_000]);
  });

  it('says when a long one ends, and does not take it for a refusal', async (context) => {
    const { client, waits } = await against(context, kind, [spent(1800)]);
    await expect(client.viewer()).rejects.toMatchObject(unavailable('until 2030-01-01 09:30:00 UTC'));
    expect(waits).toEqual([]);
  });

  it('gives up on one that never lifts', async (context) => {
    const { client, waits } = await against(context, kind, [{ status: 429, headers: { 'retry-after': '0' } }]);
    await expect(client.viewer()).rejects.toMatchObject(unavailable('rate limit'));
    expect(waits.map((ms) => ms / 1000)).toEqual([1, 1, 2, 4, 8, 16, 32, 64]);
  });

  it('asks again after a passing fault', async (context) => {
    const { client } = await against(context, kind, [{ status: 502 }, null, ACCOUNT]);
    expect(await client.viewer()).toBe('operator');
  });

  it.for([null, { status: 502 }, { status: 303, headers: { location: '/done' } }])(
    'never sends a write again after %j',
    async (reply, context) => {
      const { client, requests } = await against(context, kind, [reply]);
      await expect(client.comment(1, 'x')).rejects.toMatchObject({ code: 'forge_unavailable' });
      expect(requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
    },
  );

  it('follows no redirect to another origin, or in a circle', async (context) => {
    const other = await against(context, kind, [ACCOUNT]);
    for (const location of [`${other.server.url}/user`, '/again']) {
      const { client } = await against(context, kind, [{ status: 307, headers: { location } }]);
      await expect(client.viewer()).rejects.toMatchObject(unavailable('does not follow'));
    }
    expect(other.requests).toEqual([]);
  });

  it.for([
    [{ body: '<html>Sign in</html>', headers: { 'content-type': 'text/html' } }, "is not its API's", '[forge]'],
    [{ body: { login: 7 } }, "is not its API's", '[forge]'],
    [{ status: 204 }, "is not its API's", '[forge]'],
    [{ status: 401, body: { message: `No \u001b[31msuch token: ${TOKEN}` } }, '401: No such token: [token]', 'new one'],
    [{ status: 503, body: 'Down' }, 'with 503.', 'again'],
  ])('explains %j', async ([reply, message, hint], context) => {
    const { client } = await against(context, kind, [reply]);
    await expect(client.viewer()).rejects.toMatchObject(unavailable(message, hint));
  });

  it('explains a host that is silent or gone', async (context) => {
    const silent = await against(context, kind, [new Promise(() => {})], { timesOut: true });
    await expect(silent.client.viewer()).rejects.toMatchObject(unavailable('no answer in 60 seconds'));
    const { client, server } = await against(context, kind, []);
    await server.close();
    await expect(client.viewer()).rejects.toMatchObject(unavailable('cannot be reached: ECONNREFUSED'));
  });
});

it("GitHub's next page is not fetched from another origin", async (context) => {
  const other = await against(context, 'github', [{ body: [] }]);
  const link = `<${other.server.url}/page/2>; rel="next"`;
  const { client } = await against(context, 'github', [{ body: [COMMENT.body], headers: { link } }]);
  await expect(client.comments(1)).rejects.toMatchObject(unavailable('does not follow'));
  expect(other.requests).toEqual([]);
});

it('a list whose second page is refused is not taken for whole', async (context) => {
  const replies = [];
  const { client, server } = await against(context, 'github', replies);
  replies.push({ body: [COMMENT.body], headers: { link: `<${server.url}/2>; rel="next"` } }, { status: 409, body: {} });
  await expect(client.comments(1)).rejects.toMatchObject(unavailable('with 409'));
});

it('each kind of GitHub has its API in its own place', () => {
  expect(['https://github.com', 'https://acme.ghe.com', 'https://hub.test:8443'].map(apiOf)).toEqual([
    'https://api.github.com',
    'https://api.acme.ghe.com',
    'https://hub.test:8443/api/v3',
  ]);
});

it.for([
  [[{ status: 403, body: { message: 'Only signed in user is allowed to call APIs.' } }], 'gitea'],
  [[{ status: 404 }, { status: 401, headers: { 'x-github-enterprise-version': '3.19.0' } }], 'github'],
  [[{ body: '<html>' }], null],
  [[null], null],
])('a host that answers %j, to no token, is %s', async ([replies, kind], context) => {
  const { server, requests } = await against(context, 'gitea', replies);
  expect(await runLive(Effect.flatMap(Forge, ({ identify }) => identify(server.url)))).toBe(kind);
  expect(requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});
