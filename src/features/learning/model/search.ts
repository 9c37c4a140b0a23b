import type { IndexName, IndexQuery, IndexSearch, SearchEntry } from './entry.ts';
import { breadthOf, distinct, isGrammar, isTelling, type Word, wordsOf } from './words.ts';

/** Runs one statement on the index. The engine and the hook each bring their own connection. */
export type Sql = (statement: string, ...parameters: ReadonlyArray<string | number | null>) => ReadonlyArray<unknown>;

/** Each index has tables of its own, and so its own statistics. The words come already split, by `wordsOf`. */
export const tablesOf = (index: IndexName): string => `
  CREATE TABLE ${index} (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, project TEXT, expiresMs REAL, standing REAL, atMs REAL,
    breadth REAL, seal TEXT, entry TEXT
  );
  CREATE VIRTUAL TABLE ${index}_words USING fts5(title, text, tokenize = 'porter ascii');`;

/** A word of a query that the index has. */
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

export interface IndexReader {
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
function readerOf(sql: Sql, { index, project, nowMs }: IndexQuery): IndexReader {
  const all = <Row>(...statement: Parameters<Sql>): ReadonlyArray<Row> => sql(...statement) as ReadonlyArray<Row>;
  const words = `${index}_words`;
  const matching = `json_each(?) AS asked CROSS JOIN ${words} ON ${words} MATCH asked.value`;
  const size = all<{ size: number }>(`SELECT count(*) AS size FROM ${index}`)[0]?.size ?? 0;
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
         FROM ${matching} CROSS JOIN ${index} ON n = ${words}.rowid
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
          `SELECT n, entry FROM ${index} WHERE n IN (${numbers.join()}) AND ${IN_SCOPE}`,
          project,
          nowMs,
        ).map(({ n, entry }) => [n, entry]),
      ),
  };
}

/** An entry, with the terms of the query that it has. */
export interface Candidate {
  readonly n: number;
  readonly postings: ReadonlyArray<Posting>;
  readonly score: number;
}

/** What a match is worth however long the entry is (BM25+). */
const FLOOR = 1;
const GRAMMAR_WEIGHT = 0.3;
const UNACCENTED_WEIGHT = 0.3;

const OWN_PROJECT = 0.05;
const STANDING = 0.1;
const FRESHNESS = 0.03;
const HALF_LIFE_MS = 90 * 24 * 60 * 60 * 1000;

/** Never zero, so that a word still counts in an index of two. */
const rarity = ({ entries }: Term, size: number): number => Math.log(1 + (size - entries + 0.5) / (entries + 0.5));

const weightOf = ({ text, shape }: Term): number =>
  isGrammar(text) ? GRAMMAR_WEIGHT : shape === 'unaccented' ? UNACCENTED_WEIGHT : 1;

/** From 0.9 to 1.18: enough to order near ties, and too little to pass a clearly better match. */
const boost = ({ isOwn, standing, atMs }: Posting, nowMs: number): number =>
  1 + (isOwn ? OWN_PROJECT : 0) + STANDING * standing + FRESHNESS * 0.5 ** (Math.max(0, nowMs - atMs) / HALF_LIFE_MS);

/** The best first. */
function rank(postings: ReadonlyArray<Posting>, size: number, nowMs: number): ReadonlyArray<Candidate> {
  const candidates = new Map<number, { readonly n: number; readonly postings: Posting[]; score: number }>();
  for (const posting of postings) {
    const { n, term, frequency } = posting;
    const candidate = candidates.get(n) ?? { n, postings: [], score: 0 };
    candidate.postings.push(posting);
    candidate.score += weightOf(term) * rarity(term, size) * (frequency + FLOOR) * boost(posting, nowMs);
    candidates.set(n, candidate);
  }
  return [...candidates.values()].sort((a, b) => b.score - a.score || a.n - b.n);
}

// Evidence is counted in words: one telling word of a short entry is 1. A BM25 score cannot serve, since it means
// nothing across indexes of different sizes.

const IN_TITLE = 1.6;
const IDENTIFIER = 2;
const ROUTINE = 0.2;
const OVERLAPPING = 0.25;

/** An entry that speaks of more things than this has many words by chance. */
const FOCUSED_BREADTH = 14;

/** An index is taken to be this much larger, so that no word of a small one looks common. */
const UNSEEN_ENTRIES = 200;
const RARE_ENTRIES = 4;

/** 1 for a word that few entries have, down to 0 for one that is everywhere in a large index. */
const distinctiveness = ({ entries }: Pick<Term, 'entries'>, size: number): number =>
  Math.min(1, Math.log((size + UNSEEN_ENTRIES) / entries) / Math.log((size + UNSEEN_ENTRIES) / RARE_ENTRIES));

function evidenceOf({ term, isInTitle, breadth }: Posting, size: number): number {
  if (!isTelling(term)) return ROUTINE * Math.min(1, FOCUSED_BREADTH / breadth);
  const place = isInTitle ? IN_TITLE : Math.min(1, Math.sqrt(FOCUSED_BREADTH / breadth));
  return place * distinctiveness(term, size) * (term.shape === 'identifier' ? IDENTIFIER : 1);
}

/** The share of a text's subjects that must be matched. A long prompt has more chances to match by accident. */
const SHARE = 0.38;
const SHARE_IN_LONG_PROMPT = 0.6;
const LONG_PROMPT_BREADTH = 12;

/** Two rare words, or a word of a title. */
const ALWAYS_ENOUGH = 1.6;

const neededIn = (breadth: number, share: number): number => Math.min(ALWAYS_ENOUGH, 0.2 + share * breadth);

/**
 * Whether an entry is about what a prompt is about: it answers to one of the prompt's sentences, or the prompt as a
 * whole has much of the entry. `terms` has every form of a word that the prompt uses.
 */
function relevanceTo(
  sentences: ReadonlyArray<ReadonlyArray<Word>>,
  terms: ReadonlyArray<Term>,
  size: number,
): (candidate: Candidate) => boolean {
  const known = new Map(terms.map((term) => [term.text, term]));
  // A common word is little evidence, and so asks for little: a sentence of such words can still be answered.
  const weightOf = ({ text }: Word): number => distinctiveness(known.get(text) ?? { entries: 1 }, size);
  const share = breadthOf(sentences.flat()) > LONG_PROMPT_BREADTH ? SHARE_IN_LONG_PROMPT : SHARE;
  const subjects = sentences.map((words) => ({
    families: new Set(words.map(({ text }) => known.get(text)?.family)),
    needed: neededIn(breadthOf(words, weightOf), share),
  }));
  const weigh = (postings: ReadonlyArray<Posting>): number => {
    if (!postings.some(({ term }) => isTelling(term))) return 0;
    const isEcho = ({ overlaps }: Term): boolean => postings.some(({ term }) => term.text === overlaps);
    return postings.reduce((sum, it) => sum + evidenceOf(it, size) * (isEcho(it.term) ? OVERLAPPING : 1), 0);
  };
  return ({ postings }) => {
    const [whole, breadth] = [weigh(postings), postings[0]?.breadth ?? 0];
    if (whole >= Math.max(neededIn(breadth, share), SHARE * breadth)) return true;
    return subjects.some(
      ({ families, needed }) =>
        whole >= needed && weigh(postings.filter(({ term }) => families.has(term.family))) >= needed,
    );
  };
}

/** Of a longer text, this much of each end is read: the request is there, and pasted output between. */
const END_CHARS = 4000;
const MAX_TERMS = 64;

/** How many matches of a word in an entry are read in full. Someone is waiting behind a prompt. */
const POSTINGS = { prompt: 400, search: 20_000 };
const SHORTLIST = 50;

/** Below this, a word is in about a third of a large index, and picks out nothing for a prompt. */
const MIN_DISTINCTIVENESS = 0.15;

const SENTENCE_END = /[.!?;]\s|[。！？；]|\n\s*(?:\n|[-*\d])/;

function sentencesOf(text: string): ReadonlyArray<ReadonlyArray<Word>> {
  const ends = text.length > 2 * END_CHARS ? [text.slice(0, END_CHARS), text.slice(-END_CHARS)] : [text];
  return ends.flatMap((end) => end.split(SENTENCE_END)).map(wordsOf);
}

/** One of each family. Past the limit, the commonest go. */
const rarestFirst = (terms: ReadonlyArray<Term>): ReadonlyArray<Term> =>
  [...new Map(terms.map((term) => [term.family, term])).values()]
    .sort((a, b) => a.entries - b.entries)
    .slice(0, MAX_TERMS);

/** The rarest leading terms name the candidates, as far as the budget goes. The rest only add to the best of them. */
function candidatesOf(index: IndexReader, terms: ReadonlyArray<Term>, query: IndexQuery): ReadonlyArray<Candidate> {
  const budget = query.relevantOnly ? POSTINGS.prompt : POSTINGS.search;
  const leading: Term[] = [];
  let spent = 0;
  for (const term of query.relevantOnly ? terms.filter(isTelling) : terms) {
    spent += term.entries;
    if (spent <= budget || !leading.length) leading.push(term);
  }
  if (!leading.length) return [];
  const found = rank(index.postingsOf(leading, budget), index.size, query.nowMs);
  const others = terms.filter((term) => !leading.includes(term));
  if (!others.length) return found;
  if (!found.length) return candidatesOf(index, others, query);
  const best = found.slice(0, query.limit + SHORTLIST);
  const numbers = best.map(({ n }) => n);
  const added = index.postingsOf(others, others.length * best.length, numbers);
  return rank([...best.flatMap(({ postings }) => postings), ...added], index.size, query.nowMs);
}

function matching(index: IndexReader, query: IndexQuery): ReadonlyArray<Candidate> {
  return candidatesOf(index, rarestFirst(index.termsAmong(distinct(sentencesOf(query.text).flat()))), query);
}

function relevant(index: IndexReader, query: IndexQuery): ReadonlyArray<Candidate> {
  const sentences = sentencesOf(query.text);
  const words = distinct(sentences.flat()).filter(({ text, shape }) => shape !== 'character' && !isGrammar(text));
  if (!words.some(isTelling)) return [];
  const known = index.termsAmong(words);
  const terms = known.filter((term) => distinctiveness(term, index.size) >= MIN_DISTINCTIVENESS);
  return candidatesOf(index, rarestFirst(terms), query).filter(relevanceTo(sentences, known, index.size));
}

export const searchWith =
  (sql: Sql): IndexSearch =>
  (query) => {
    const index = readerOf(sql, query);
    if (!index.size) return [];
    const best = (query.relevantOnly ? relevant : matching)(index, query).slice(0, Math.max(0, query.limit));
    if (!best.length) return [];
    const entries = index.entriesAt(best.map(({ n }) => n));
    return best.flatMap(({ n, score }) => {
      const entry = entries.get(n);
      return entry ? [{ ...(JSON.parse(entry) as SearchEntry), score }] : [];
    });
  };
