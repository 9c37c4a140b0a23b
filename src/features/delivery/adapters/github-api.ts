import { Octokit } from '@octokit/core';
import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Runtime from 'effect/Runtime';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../../core/errors.ts';
import { isGitHubCloud } from '../model/remote.ts';
import type { Answer, ForgeAddress } from '../operations/services.ts';
import { endless, MOST_PAGES } from './answers.ts';
import { type ForgeRequest, isOk, type Reply, type Transport, transportTo } from './http.ts';

type Parameters = Readonly<Record<string, unknown>>;

/** A route is written as in GitHub's reference, and its `{owner}` and `{repo}` are the forge's unless they are given. */
export interface GitHubApi extends Pick<Transport, 'decode' | 'refused'> {
  readonly call: (route: string, parameters?: Parameters) => Answer<Reply>;
  /** Each page, up to the first that is refused. */
  readonly pages: (route: string, parameters?: Parameters) => Answer<ReadonlyArray<Reply>>;
  readonly itemsIn: <A, I>(page: Schema.Schema<ReadonlyArray<A>, I>) => (pages: ReadonlyArray<Reply>) => Answer<A[]>;
  readonly graphql: (query: string, variables: Parameters) => Answer<Reply>;
}

/** Where GitHub hosts it, the API has a host of its own. */
export function apiOf(site: string): string {
  const { hostname } = new URL(site);
  return isGitHubCloud(hostname) ? `https://api.${hostname}` : `${site}/api/v3`;
}

/** The version whose answers are decoded here, and the only one that every Enterprise Server has. */
const HEADERS = { 'x-github-api-version': '2022-11-28' };

const Method = Schema.Literal('GET', 'POST', 'PATCH');

/**
 * Octokit makes the requests and follows the pages, but holds no token: the transport sends them. Its plugins for
 * retries and throttling are not used, since they wait on timers that an interruption does not end.
 */
export function githubApi(address: ForgeAddress): GitHubApi {
  const baseUrl = apiOf(address.url);
  const { send, decode, refused } = transportTo(address, baseUrl);
  const [owner, repo] = address.repository.split('/');

  const repliesTo = (
    act: (octokit: Octokit) => Promise<unknown>,
    traits: Pick<ForgeRequest, 'isLog' | 'isQuery'> = {},
  ): Answer<{ readonly all: ReadonlyArray<Reply>; readonly last: Reply }> =>
    Effect.gen(function* () {
      const run = Runtime.runPromiseExit(yield* Effect.runtime());
      const all: Reply[] = [];
      const failures: Array<Exit.Exit<Reply, AssayError>> = [];
      const fetchUntil =
        (signal: AbortSignal) =>
        async (url: string, init: { method: string; headers: Record<string, string>; body?: string }) => {
          const method = Schema.decodeUnknownSync(Method)(init.method);
          const request = { method, url, headers: { ...init.headers, ...HEADERS }, json: init.body, ...traits };
          const sent = all.length < MOST_PAGES ? send(request) : Effect.fail(endless(address.url));
          const exit = await run(sent, { signal });
          if (Exit.isFailure(exit)) throw new Error(`Failure ${failures.push(exit)}`);
          all.push(exit.value);
          const { text, status, headers } = exit.value;
          return Object.defineProperty(new Response(text || null, { status, headers }), 'url', { value: url });
        };
      const isWhole = yield* Effect.isSuccess(
        Effect.tryPromise((signal) => {
          const log = { debug() {}, info() {}, warn() {}, error() {} };
          return act(new Octokit({ baseUrl, userAgent: 'assay', log, request: { fetch: fetchUntil(signal), log } }));
        }),
      );
      yield* Effect.all(failures);
      const last = all.at(-1);
      if (!last) return yield* Effect.dieMessage('Octokit sent nothing.');
      // Pages may be missing.
      return !isWhole && isOk(last) ? yield* refused(last) : { all, last };
    });

  return {
    decode,
    refused,
    call: (route, parameters) =>
      Effect.map(
        repliesTo(
          (octokit) => octokit.request(route, { ...(route.includes('{repo}') && { owner, repo }), ...parameters }),
          {
            isLog: route.endsWith('/logs'),
          },
        ),
        ({ last }) => last,
      ),
    pages: (route, parameters) =>
      Effect.map(
        repliesTo((octokit) => composePaginateRest(octokit, route, { owner, repo, per_page: 100, ...parameters })),
        ({ all }) => all,
      ),
    itemsIn: (page) => (pages) => Effect.map(Effect.forEach(pages, decode(page)), (lists) => lists.flat()),
    // Errors come beside the data, where the caller's schema meets them.
    graphql: (query, variables) =>
      Effect.map(
        repliesTo((octokit) => octokit.request(`POST ${baseUrl.replace(/\/v3$/, '')}/graphql`, { query, variables }), {
          isQuery: query.startsWith('query'),
        }),
        ({ last }) => last,
      ),
  };
}
