import type { Entry, Search } from './shelf.ts';

/** Runs one statement on the index. The engine and the hook each bring their own connection. */
export type Sql = (statement: string, ...parameters: ReadonlyArray<string | number | null>) => ReadonlyArray<unknown>;

export const searchWith =
  (sql: Sql): Search =>
  ({ shelf, text, project, limit, nowMs }) => {
    const words = text.match(/[\p{L}\p{N}]+/gu)?.map((word) => `"${word}"`);
    if (!words) return [];
    const rows = sql(
      `SELECT entry, -bm25(${shelf}) AS score FROM ${shelf} WHERE ${shelf} MATCH ? ORDER BY rank`,
      words.join(' OR '),
    ) as ReadonlyArray<{ readonly entry: string; readonly score: number }>;
    return rows
      .map(({ entry, score }) => ({ ...(JSON.parse(entry) as Entry), score }))
      .filter((hit) => [null, project].includes(hit.project) && (hit.expiresMs ?? Number.POSITIVE_INFINITY) > nowMs)
      .slice(0, limit);
  };
