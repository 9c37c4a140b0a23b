import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { Answer, ForgeAddress } from '../operations/services.ts';
import { byId, endless, MOST_PAGES, remembered } from './answers.ts';
import { type ForgeRequest, type Reply, type Transport, transportTo } from './http.ts';

type Query = Readonly<Record<string, string | number>>;

interface Listing {
  readonly query?: Query;
  /** No further page is read once there are this many. */
  readonly most?: number;
  /** Its total counts only the page. */
  readonly isUncounted?: boolean;
}

/** Gitea's API, which Forgejo shares. Paths are under `/api/v1`. */
export interface GiteaApi extends Transport {
  readonly urlOf: (path: string, query?: Query) => string;
  readonly get: (path: string, query?: Query) => Answer<Reply>;
  readonly write: (method: ForgeRequest['method'], path: string, body: object) => Answer<Reply>;
  /** `check` sees each reply first. */
  readonly list: <A extends { readonly id: number }, I>(
    schema: Schema.Schema<A, I>,
    path: string,
    listing?: Listing & { readonly check?: (reply: Reply) => Answer<Reply> },
  ) => Answer<ReadonlyArray<A>>;
}

const PAGE_SIZE = 50;

export function giteaApi(address: ForgeAddress): GiteaApi {
  const root = `${address.url}/api/v1`;
  const transport = transportTo(address, root);
  const { send, decode } = transport;
  const headers = { accept: 'application/json' };
  const urlOf: GiteaApi['urlOf'] = (path, query = {}) => {
    const url = new URL(root + path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    return url.href;
  };
  const get: GiteaApi['get'] = (path, query) => send({ method: 'GET', url: urlOf(path, query), headers });

  const pageSize = remembered(
    Effect.map(
      Effect.flatMap(get('/settings/api'), decode(Schema.Struct({ max_response_items: Schema.Positive }))),
      ({ max_response_items }) => Math.min(PAGE_SIZE, max_response_items),
    ),
  );

  // Pages are counted here, since `Link` has the server's idea of its address, and some lists have none. Some ignore
  // the page, and some are thinned after paging, so neither a short page nor an empty one need be the last.
  const list: GiteaApi['list'] = (schema, path, { query, most = Infinity, isUncounted, check = Effect.succeed } = {}) =>
    Effect.gen(function* () {
      const limit = yield* pageSize;
      const items = new Map<number, typeof schema.Type>();
      for (let page = 1; page <= MOST_PAGES; page++) {
        const reply = yield* Effect.flatMap(get(path, { ...query, page, limit }), check);
        const before = items.size;
        for (const item of (yield* decode(Schema.NullOr(Schema.Array(schema)))(reply)) ?? []) items.set(item.id, item);
        const total = isUncounted ? Number.NaN : Number(reply.headers['x-total-count']);
        const isLast = Number.isNaN(total) ? items.size === before : Math.max(items.size, page * limit) >= total;
        if (isLast || items.size >= most) return byId(items.values());
      }
      return yield* endless(address.url);
    });

  return {
    ...transport,
    urlOf,
    get,
    list,
    write: (method, path, body) => send({ method, url: urlOf(path), headers, json: JSON.stringify(body) }),
  };
}
