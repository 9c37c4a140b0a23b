import { KNOWLEDGE } from '../../../core/places.ts';
/** One SQLite file holds an index for each. */
export const INDEX_NAMES = ['memories', 'skills', 'recipes'] as const;
export type IndexName = (typeof INDEX_NAMES)[number];

/** Something that may be recalled. The hook reads no ledger, so this is all that it knows. */
export interface SearchEntry {
  readonly id: string;
  /** Such as `preference` for a memory, or `seed` for a skill. */
  readonly kind: string;
  /** A repository's key, or `null` for all of the user's projects. */
  readonly project: string | null;
  /** A skill's name, or a recipe's command. Empty for a memory. */
  readonly title: string;
  /** What is searched, beside the title. */
  readonly text: string;
  /** What an agent is told, if that is not `text`. One short line each. */
  readonly steps: ReadonlyArray<string>;
  /** From -1 to 1: how feedback has gone. */
  readonly standing: number;
  readonly atMs: number;
  readonly expiresMs: number | null;
}

/** As if it began with one rating of each sort, so that a single one moves it by a third and does not decide. */
export const ratingScore = (good: number, bad: number): number => (good - bad) / (good + bad + 2);

export interface IndexQuery {
  readonly index: IndexName;
  /** Any text. Nothing in it is syntax. */
  readonly text: string;
  /** That project's entries are found, beside the user's. */
  readonly project: string | null;
  readonly limit: number;
  readonly nowMs: number;
  /** For a prompt, which is better left alone than given a weak match. */
  readonly relevantOnly: boolean;
}

export interface Hit extends SearchEntry {
  /** Higher is better. */
  readonly score: number;
}

/** The best first. */
export type IndexSearch = (query: IndexQuery) => ReadonlyArray<Hit>;

/** A cache. Raise the number with any change to its tables or its words: a new name means a rebuild. */
export const RECALL_INDEX = `${KNOWLEDGE}/recall-v1.sqlite`;
