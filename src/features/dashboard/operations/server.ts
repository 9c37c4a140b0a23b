import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as FiberSet from 'effect/FiberSet';
import type * as Scope from 'effect/Scope';
import { type AssayError, failure, issuesOf } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { Scoped, Services } from '../../../engine/program.ts';
import { Project } from '../../../services/project.ts';
import { answerTo, isTopic } from './answers.ts';
import { renderDocument } from './page.ts';

/** A site can point its own name at this machine, but cannot send one of these. Any port will do, for a tunnel's sake. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

const USE_THE_ADDRESS = 'Open the whole address that `assay ui` printed. It changes with each start.';

interface Response {
  readonly status: number;
  readonly type: 'text/html' | 'application/json';
  readonly body: string;
}

const json = (status: number, body: object): Response => ({
  status,
  type: 'application/json',
  body: JSON.stringify(body),
});

const refuse = (status: number, message: string, hint: string): Response =>
  json(status, { ok: false, issues: [issue('usage', message, hint)] });

function isSame(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The token is no cookie, since a browser sends those to every port of a host. */
function refusalOf({ method, headers }: IncomingMessage, query: URLSearchParams, token: string): Response | null {
  if (!LOOPBACK.test(headers.host ?? '')) return refuse(403, 'That is not the name of this host.', USE_THE_ADDRESS);
  const given = /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? query.get('token') ?? '';
  if (!isSame(given, token)) return refuse(403, 'The token is missing or wrong.', USE_THE_ADDRESS);
  if (method === 'GET' || method === 'HEAD') return null;
  return refuse(405, 'The dashboard is read-only.', 'Run the command that it shows.');
}

const HOST = '127.0.0.1';

const HEADERS = {
  allow: 'GET, HEAD',
  'cache-control': 'no-store',
  'content-security-policy': "frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

function failed(issues: ReadonlyArray<Issue>): Response {
  const code = issues[0]?.code;
  const status = code === 'not_found' ? 404 : code === 'usage' || code === 'invalid_input' ? 400 : 500;
  return json(status, { ok: false, issues });
}

const respond = (request: IncomingMessage, token: string, page: string): Effect.Effect<Response, never, Services> =>
  Effect.gen(function* () {
    const [path = '', ...rest] = (request.url ?? '').split('?');
    const query = new URLSearchParams(rest.join('?'));
    const refusal = refusalOf(request, query, token);
    if (refusal) return refusal;
    if (path === '/') return { status: 200, type: 'text/html', body: page } as const;
    const topic = /^\/api\/(\w+)$/.exec(path)?.[1] ?? '';
    if (!isTopic(topic)) return yield* failure('not_found', 'There is no such page.', 'The dashboard is at /.');
    return json(200, { ok: true, ...(yield* answerTo(topic, Object.fromEntries(query))) });
  }).pipe(Effect.catchAllCause((cause) => Effect.succeed(failed(issuesOf(cause)))));

const listen = (server: Server, port: number): Effect.Effect<unknown, AssayError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: () => once(server.listen(port, HOST), 'listening'),
      catch: (error) =>
        failure(
          'io_failed',
          `The dashboard cannot have port ${port}: ${(error as Error).message}.`,
          'Choose another with --port, or leave that out for a free one.',
        ),
    }),
    () => Effect.sync(() => server.close().closeAllConnections()),
  );

export interface Dashboard {
  /** It holds the token. */
  readonly url: string;
  readonly port: number;
}

/** Serves the project on loopback until the scope closes. Port 0 is any free one. */
export const serveDashboard = (wanted: number): Scoped<Dashboard> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const project = basename(join(checkout, directory));
    const page = yield* renderDocument({
      title: `${project} · Assay`,
      opening: { kind: 'dashboard', project },
      fallback: 'The dashboard needs JavaScript. `assay status` does not.',
    });
    const token = randomBytes(24).toString('base64url');
    const fork = yield* FiberSet.makeRuntime<Services>();
    const server = createServer((request, response) => {
      const send = ({ status, type, body }: Response): unknown =>
        response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
      fork(Effect.map(respond(request, token, page), send));
    });
    yield* listen(server, wanted);
    const { port } = server.address() as AddressInfo;
    return { url: `http://${HOST}:${port}/?token=${token}`, port };
  });
