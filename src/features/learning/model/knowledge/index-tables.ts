import type { Query, Shelf } from './shelf.ts';
import type { Word } from './words.ts';

/** Runs one statement on the index. The engine and the hook each bring their own connection. */
export type Sql = (statement: string, ...parameters: ReadonlyArray<string | number | null>) => ReadonlyArray<unknown>;

/** Each shelf has tables of its own, and so its own statistics. The words come already split, by `wordsOf`. */
export const tablesOf = (shelf: Shelf): string => `
  CREATE TABLE ${shelf} (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, project TEXT, expiresMs REAL, standing REAL, atMs REAL,
    breadth REAL, seal TEXT, entry TEXT
  );
  CREATE VIRTUAL TABLE ${shelf}_words USING fts5(title, text, tokenize = 'porter ascii');`;

/** A word of a query that the shelf has. */
export interface Term extends Word {
  /** How many entries have it. */
  readonly entries: number;
  /** Equal for two forms of one word, such as `deploys` and `deploying`. */
  readonly family: string;
}

/** One term in one entry. */
export interface Posting {
  readonly term: Term;
  readonly n: number;
  /** BM25 without its measure of rarity: it rises with repetition, and falls with the entry's length. */
  readonly frequency: number;
  readonly isInTitle: boolean;
  readonly isOwn: boolean;
  readonly standing: number;
  readonly atMs: number;
  readonly breadth: number;
}

export interface ShelfReader {
  readonly size: number;
  readonly termsAmong: (words: ReadonlyArray<Word>) => ReadonlyArray<Term>;
  /** In the query's scope, at most `limit`. With `among`, in those entries alone. */
  readonly postingsOf: (
    terms: ReadonlyArray<Term>,
    limit: number,
    among?: ReadonlyArray<number>,
  ) => ReadonlyArray<Posting>;
  /** As JSON, by number. */
  readonly entriesAt: (numbers: ReadonlyArray<number>) => ReadonlyMap<number, string>;
}

const TITLE_WEIGHT = 8;
const IN_SCOPE = '(project IS NULL OR project = ?) AND (expiresMs IS NULL OR expiresMs > ?)';

const phrases = (words: ReadonlyArray<Word>): string => JSON.stringify(words.map(({ text }) => `"${text}"`));

/** As FTS5 has it. It is next to nothing for a word in half of the entries, so it is divided out and replaced. */
const builtInRarity = (entries: number, size: number): number =>
  entries * 2 >= size ? 1e-6 : Math.log((size - entries + 0.5) / (entries + 0.5));

/** A handful of statements serves a query of any length: each joins the index to a JSON list. */
export function readerOf(sql: Sql, { shelf, project, nowMs }: Query): ShelfReader {
  const all = <Row>(...statement: Parameters<Sql>): ReadonlyArray<Row> => sql(...statement) as ReadonlyArray<Row>;
  const words = `${shelf}_words`;
  const matching = `json_each(?) AS asked CROSS JOIN ${words} ON ${words} MATCH asked.value`;
  const size = all<{ size: number }>(`SELECT count(*) AS size FROM ${shelf}`)[0]?.size ?? 0;
  return {
    size,
    termsAmong: (asked) =>
      all<{ key: number; found: string }>(
        `SELECT key, (SELECT count(*) || ' ' || total(rowid) FROM ${words} WHERE ${words} MATCH value) AS found
         FROM json_each(?)`,
        phrases(asked),
      ).flatMap(({ key, found }) => {
        const [word, entries] = [asked[key], Number.parseInt(found, 10)];
        // SQLite does not tell a stem. Words that begin alike and lie in the same entries are taken to share one.
        return word && entries
          ? [{ ...word, entries, family: `${word.text.replace(/s$/, '').slice(0, 5)} ${found}` }]
          : [];
      }),
    postingsOf: (terms, limit, among) =>
      all<Omit<Posting, 'term'> & { key: number; bm25: number; inTitle: number; own: number }>(
        `SELECT key, n, standing, atMs, breadth, project IS NOT NULL AS own,
           -bm25(${words}, ${TITLE_WEIGHT}, 1) AS bm25, bm25(${words}, 1, 0) < 0 AS inTitle
         FROM ${matching} CROSS JOIN ${shelf} ON n = ${words}.rowid
         WHERE ${IN_SCOPE} ${among ? `AND +${words}.rowid IN (${among.join()})` : ''} LIMIT ?`,
        phrases(terms),
        project,
        nowMs,
        limit,
      ).map(({ key, n, bm25, inTitle, own, standing, atMs, breadth }) => {
        const term = terms[key] as Term;
        const frequency = bm25 / builtInRarity(term.entries, size);
        return { term, n, frequency, isInTitle: inTitle === 1, isOwn: own === 1, standing, atMs, breadth };
      }),
    // The scope is asked again, since a writer may have given a number to another entry meanwhile.
    entriesAt: (numbers) =>
      new Map(
        all<{ n: number; entry: string }>(
          `SELECT n, entry FROM ${shelf} WHERE n IN (${numbers.join()}) AND ${IN_SCOPE}`,
          project,
          nowMs,
        ).map(({ n, entry }) => [n, entry]),
      ),
  };
}
