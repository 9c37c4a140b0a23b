import type { Posting, Term } from './index-tables.ts';
import { isGrammar } from './vocabulary.ts';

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

/** Never zero, so that a word still counts in a shelf of two. */
const rarity = ({ entries }: Term, size: number): number => Math.log(1 + (size - entries + 0.5) / (entries + 0.5));

const weightOf = ({ text, shape }: Term): number =>
  isGrammar(text) ? GRAMMAR_WEIGHT : shape === 'unaccented' ? UNACCENTED_WEIGHT : 1;

/** From 0.9 to 1.18: enough to order near ties, and too little to pass a clearly better match. */
const favour = ({ isOwn, standing, atMs }: Posting, nowMs: number): number =>
  1 + (isOwn ? OWN_PROJECT : 0) + STANDING * standing + FRESHNESS * 0.5 ** (Math.max(0, nowMs - atMs) / HALF_LIFE_MS);

/** The best first. */
export function rank(postings: ReadonlyArray<Posting>, size: number, nowMs: number): ReadonlyArray<Candidate> {
  const candidates = new Map<number, { readonly n: number; readonly postings: Posting[]; score: number }>();
  for (const posting of postings) {
    const { n, term, frequency } = posting;
    const candidate = candidates.get(n) ?? { n, postings: [], score: 0 };
    candidate.postings.push(posting);
    candidate.score += weightOf(term) * rarity(term, size) * (frequency + FLOOR) * favour(posting, nowMs);
    candidates.set(n, candidate);
  }
  return [...candidates.values()].sort((a, b) => b.score - a.score || a.n - b.n);
}
