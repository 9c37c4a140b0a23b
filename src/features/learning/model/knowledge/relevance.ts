import type { Posting, Term } from './index-tables.ts';
import type { Candidate } from './ranking.ts';
import { breadthOf, isTelling, type Word } from './words.ts';

// Evidence is counted in words: one telling word of a short entry is 1. A BM25 score cannot serve, since it means
// nothing across shelves of different sizes.

const IN_TITLE = 1.6;
const IDENTIFIER = 2;
const ROUTINE = 0.2;
const OVERLAPPING = 0.25;

/** An entry that speaks of more things than this has many words by chance. */
const FOCUSED_BREADTH = 14;

/** A shelf is taken to be this much larger, so that no word of a small one looks common. */
const UNSEEN_ENTRIES = 200;
const RARE_ENTRIES = 4;

/** 1 for a word that few entries have, down to 0 for one that is everywhere in a large shelf. */
export const distinctiveness = ({ entries }: Pick<Term, 'entries'>, size: number): number =>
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
export function relevanceTo(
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
