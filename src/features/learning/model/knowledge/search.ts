import { readerOf, type ShelfReader, type Sql, type Term } from './index-tables.ts';
import { type Candidate, rank } from './ranking.ts';
import { distinctiveness, relevanceTo } from './relevance.ts';
import type { Entry, Query, Search } from './shelf.ts';
import { isGrammar } from './vocabulary.ts';
import { distinct, isTelling, type Word, wordsOf } from './words.ts';

export type { Sql };

/** Of a longer text, this much of each end is read: the request is there, and pasted output between. */
const END_CHARS = 4000;
const MAX_TERMS = 64;

/** How many matches of a word in an entry are read in full. Someone is waiting behind a prompt. */
const POSTINGS = { prompt: 400, search: 20_000 };
const SHORTLIST = 50;

/** Below this, a word is in about a third of a large shelf, and picks out nothing for a prompt. */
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
function candidatesOf(shelf: ShelfReader, terms: ReadonlyArray<Term>, query: Query): ReadonlyArray<Candidate> {
  const budget = query.relevantOnly ? POSTINGS.prompt : POSTINGS.search;
  const leading: Term[] = [];
  let spent = 0;
  for (const term of query.relevantOnly ? terms.filter(isTelling) : terms) {
    spent += term.entries;
    if (spent <= budget || !leading.length) leading.push(term);
  }
  if (!leading.length) return [];
  const found = rank(shelf.postingsOf(leading, budget), shelf.size, query.nowMs);
  const others = terms.filter((term) => !leading.includes(term));
  if (!others.length) return found;
  if (!found.length) return candidatesOf(shelf, others, query);
  const best = found.slice(0, query.limit + SHORTLIST);
  const numbers = best.map(({ n }) => n);
  const added = shelf.postingsOf(others, others.length * best.length, numbers);
  return rank([...best.flatMap(({ postings }) => postings), ...added], shelf.size, query.nowMs);
}

function matching(shelf: ShelfReader, query: Query): ReadonlyArray<Candidate> {
  return candidatesOf(shelf, rarestFirst(shelf.termsAmong(distinct(sentencesOf(query.text).flat()))), query);
}

function relevant(shelf: ShelfReader, query: Query): ReadonlyArray<Candidate> {
  const sentences = sentencesOf(query.text);
  const words = distinct(sentences.flat()).filter(({ text, shape }) => shape !== 'character' && !isGrammar(text));
  if (!words.some(isTelling)) return [];
  const known = shelf.termsAmong(words);
  const terms = known.filter((term) => distinctiveness(term, shelf.size) >= MIN_DISTINCTIVENESS);
  return candidatesOf(shelf, rarestFirst(terms), query).filter(relevanceTo(sentences, known, shelf.size));
}

export const searchWith =
  (sql: Sql): Search =>
  (query) => {
    const shelf = readerOf(sql, query);
    if (!shelf.size) return [];
    const best = (query.relevantOnly ? relevant : matching)(shelf, query).slice(0, Math.max(0, query.limit));
    if (!best.length) return [];
    const entries = shelf.entriesAt(best.map(({ n }) => n));
    return best.flatMap(({ n, score }) => {
      const entry = entries.get(n);
      return entry ? [{ ...(JSON.parse(entry) as Entry), score }] : [];
    });
  };
