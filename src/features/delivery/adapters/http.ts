// Every request to a forge goes through here, so that its token, time and memory are bounded in one place.

import * as FetchHttpClient from '@effect/platform/FetchHttpClient';
import * as HttpClient from '@effect/platform/HttpClient';
import * as HttpClientRequest from '@effect/platform/HttpClientRequest';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Redacted from 'effect/Redacted';
import * as Schema from 'effect/Schema';
import * as Stream from 'effect/Stream';
import { type AssayError, failure } from '../../../core/errors.ts';
import { oneLine, plain, timeOf } from '../../../core/text.ts';
import type { ForgeKind } from '../model/forge.ts';
import type { Answer, ForgeAddress } from '../operations/services.ts';

const TIMEOUT_MS = 60_000;
const PROBE_TIMEOUT_MS = 10_000;
const MOST_REDIRECTS = 5;
const MOST_ANSWER_BYTES = 32 * 1024 * 1024;
const LOG_BYTES = 256 * 1024;
/** Of one request, in all. */
const LONGEST_WAIT_MS = 3 * 60_000;
const RETRY_DELAYS_MS = [250, 1000];

export interface ForgeRequest {
  readonly method: 'GET' | 'POST' | 'PATCH';
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly json?: string;
  /** It changes nothing, though it is no GET. */
  readonly isQuery?: boolean;
  /** Only the end is kept, and it may come from another host, which is sent no token. */
  readonly isLog?: boolean;
}

export interface Reply {
  /** Such as `GET /repos/acme/shop`, for messages. */
  readonly asked: string;
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly text: string;
}

export const isOk = ({ status }: Reply): boolean => status >= 200 && status < 300;

const Complaint = Schema.Struct({ message: Schema.optional(Schema.NullOr(Schema.String)) });
const Refusal = Schema.Struct({
  ...Complaint.fields,
  errors: Schema.optional(Schema.NullOr(Schema.Array(Schema.Union(Schema.String, Complaint)))),
});

/** The forge's own words. A page that is not the API's has none. */
export const wordsOf = ({ text }: Reply): string =>
  Option.match(Schema.decodeUnknownOption(Schema.parseJson(Refusal))(text), {
    onNone: () => '',
    onSome: ({ message, errors }) =>
      [message, ...(errors ?? []).map((each) => (typeof each === 'string' ? each : each.message))]
        .filter(Boolean)
        .join(' '),
  });

/** Node's code for what went wrong, such as `ECONNREFUSED`. Its message might quote a header. */
function codeOf(error: unknown): string {
  if (!(error instanceof Error)) return 'no connection';
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause);
}

/** One request and its reply. It fails with a few words on why there is none. */
const exchange = (request: ForgeRequest, timeoutMs: number): Effect.Effect<Reply, string> =>
  Effect.gen(function* () {
    const { method, url, headers, json, isLog } = request;
    const client = (yield* HttpClient.HttpClient).pipe(
      HttpClient.withTracerDisabledWhen(() => true),
      HttpClient.withScope,
    );
    const bare = HttpClientRequest.make(method)(url, { headers: { 'user-agent': 'assay', ...headers } });
    const response = yield* client.execute(json ? HttpClientRequest.bodyText(bare, json, 'application/json') : bare);
    const chunks: Uint8Array[] = [];
    let size = 0;
    yield* response.stream.pipe(
      Stream.runForEach((chunk) => {
        chunks.push(chunk);
        size += chunk.length;
        while (isLog && size - (chunks[0]?.length ?? 0) > LOG_BYTES) size -= chunks.shift()?.length ?? 0;
        return size > MOST_ANSWER_BYTES ? Effect.fail('its answer is too long') : Effect.void;
      }),
      Effect.catchIf(
        (error) => typeof error !== 'string' && error.reason === 'EmptyBody',
        () => Effect.void,
      ),
    );
    const whole = new TextDecoder().decode(Buffer.concat(chunks).subarray(isLog ? -LOG_BYTES : 0));
    // Half a line might hold half a secret, which no mask would find.
    const text = isLog && size > LOG_BYTES ? whole.slice(whole.indexOf('\n') + 1) || whole : whole;
    return { asked: `${method} ${new URL(url).pathname}`, status: response.status, headers: response.headers, text };
  }).pipe(
    Effect.scoped,
    Effect.mapError((error) => (typeof error === 'string' ? error : codeOf(error))),
    Effect.interruptible,
    Effect.timeoutFail({ duration: timeoutMs, onTimeout: () => `no answer in ${timeoutMs / 1000} seconds` }),
    Effect.provide(FetchHttpClient.layer),
    Effect.provideService(FetchHttpClient.RequestInit, { redirect: 'manual' }),
  );

/** How long the forge asks to be left alone, as GitHub's docs order the signs. `null` if this is no rate limit. */
function rateLimitMs(reply: Reply, nowMs: number, waitedMs: number): number | null {
  const { status, headers, text } = reply;
  const isSpent = headers['x-ratelimit-remaining'] === '0';
  const after = headers['retry-after'];
  const isLimited =
    status === 429 ||
    (status === 403 && (isSpent || after || /rate limit/i.test(wordsOf(reply)))) ||
    (status === 200 && reply.asked.endsWith('/graphql') && /"type":\s*"RATE_LIMIT/.test(text));
  if (!isLimited) return null;
  // The forge's times are by its own clock.
  const sentMs = Date.parse(headers.date ?? '') || nowMs;
  const stated = [
    after && /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after ?? '') - sentMs,
    isSpent ? Number(headers['x-ratelimit-reset']) * 1000 - sentMs : Number.NaN,
  ].filter((ms) => Math.abs(ms) < 1e12);
  return stated.length ? Math.max(1000, waitedMs, ...stated) : 60_000 + waitedMs;
}

export interface Transport {
  /** Any reply that is the forge's last word, a refusal too. */
  readonly send: (request: ForgeRequest) => Answer<Reply>;
  /** Fails, with the forge's words, unless the reply is a success that fits the schema. */
  readonly decode: <A, I>(schema: Schema.Schema<A, I>) => (reply: Reply) => Answer<A>;
  readonly refused: (reply: Reply) => AssayError;
}

const RIGHTS: Readonly<Record<ForgeKind, string>> = {
  github: 'the scope repo, or may write contents, issues, pull requests and commit statuses, and read actions',
  gitea: 'the scopes write:repository, write:issue, read:user and read:organization',
};

const LATER = 'Nothing is lost. Run the command again once the forge answers.';

export function transportTo({ kind, url: site, repository, token }: ForgeAddress, api: string): Transport {
  const secret = Redacted.value(token);
  const unavailable = (message: string, hint: string): AssayError =>
    failure('forge_unavailable', oneLine(plain(message.replaceAll(secret, '[token]')), 600), hint);
  const checkAddress = `Check that ${site} is the forge's address, and correct url and kind under [forge] if not.`;

  function refused(reply: Reply): AssayError {
    const { status, asked } = reply;
    const hints: Readonly<Record<number, string>> = {
      401: 'The token is wrong, expired or revoked. Make a new one.',
      403: `Check that the token is for ${repository}, and has ${RIGHTS[kind]}.`,
      404: `Check that ${repository} is there, and that the token has ${RIGHTS[kind]}.`,
    };
    const words = wordsOf(reply);
    const other = status >= 500 ? LATER : words ? 'Put that right, and run the command again.' : checkAddress;
    return unavailable(`${site} answered ${asked} with ${status}${words ? `: ${words}` : '.'}`, hints[status] ?? other);
  }

  const send: Transport['send'] = (request) =>
    Effect.gen(function* () {
      const isRead = request.method === 'GET' || request.isQuery;
      const delays = isRead ? [...RETRY_DELAYS_MS] : [];
      let [url, redirects, waitedMs] = [new URL(request.url), 0, 0];
      for (;;) {
        const isForge = url.origin === new URL(api).origin;
        const isStorage = request.isLog && redirects > 0 && ['https:', new URL(api).protocol].includes(url.protocol);
        if (!(isForge || isStorage) || redirects > MOST_REDIRECTS) {
          return yield* unavailable(`${site} sent Assay on to ${url.origin}, where it does not follow.`, checkAddress);
        }
        const headers = isForge ? { ...request.headers, authorization: `token ${secret}` } : {};
        const reply = yield* Effect.merge(exchange({ ...request, url: url.href, headers }, TIMEOUT_MS));

        const isPassing = typeof reply === 'string' ? /^(ECONNRESET|UND_ERR_SOCKET)$/.test(reply) : reply.status >= 500;
        const delay = isPassing && delays.shift();
        if (delay) {
          yield* Effect.sleep(delay);
          continue;
        }
        if (typeof reply === 'string') return yield* unavailable(`${url.origin} cannot be reached: ${reply}.`, LATER);

        // A write that is moved or limited has not been carried out. After a 302 or 303 it may have been.
        const { location } = reply.headers;
        const moves = isRead ? [301, 302, 303, 307, 308] : [301, 307, 308];
        if (moves.includes(reply.status) && location && URL.canParse(location, url.href)) {
          [url, redirects] = [new URL(location, url), redirects + 1];
          continue;
        }
        if (reply.status === 401 && isForge) return yield* refused(reply);
        const nowMs = yield* Clock.currentTimeMillis;
        const waitMs = rateLimitMs(reply, nowMs, waitedMs);
        if (waitMs === null) return reply;
        waitedMs += waitMs;
        if (waitedMs > LONGEST_WAIT_MS) {
          const reset = `${timeOf(new Date(nowMs + waitMs).toISOString())} UTC`;
          return yield* unavailable(`The rate limit of ${site} is reached, until ${reset}.`, 'Run it again then.');
        }
        yield* Effect.interruptible(Effect.sleep(waitMs));
      }
    });

  const decode: Transport['decode'] = (schema) => (reply) =>
    isOk(reply)
      ? Effect.mapError(Schema.decodeUnknown(Schema.parseJson(schema))(reply.text), () =>
          unavailable(wordsOf(reply) || `The answer of ${site} to ${reply.asked} is not its API's.`, checkAddress),
        )
      : Effect.fail(refused(reply));

  return { send, decode, refused };
}

const GiteaVersion = Schema.parseJson(Schema.Struct({ version: Schema.String }));

/** A forge that shows nothing to strangers still refuses them in its own way. */
export const identify = (site: string): Effect.Effect<ForgeKind | null> =>
  Effect.gen(function* () {
    const ask = (path: string): Effect.Effect<Reply, string> =>
      exchange({ method: 'GET', url: site + path }, PROBE_TIMEOUT_MS);
    const version = yield* ask('/api/v1/version');
    const isVersion = isOk(version) && Option.isSome(Schema.decodeUnknownOption(GiteaVersion)(version.text));
    if (isVersion || /signed in user/i.test(wordsOf(version))) return 'gitea';
    const meta = yield* ask('/api/v3/meta');
    return Object.keys(meta.headers).some((name) => name.startsWith('x-github-')) ? 'github' : null;
  }).pipe(Effect.orElseSucceed(() => null));
