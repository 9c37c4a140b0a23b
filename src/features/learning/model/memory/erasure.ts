import { isTable } from '../../../../core/spec/observer.ts';
import type { Observation } from '../../../sessions/model/hook/observation.ts';
import type { Texts } from '../collection.ts';
import { citationsOf, isOpen, type MemoryRecord, textOf } from './ledger.ts';
import { departures, type Meaning, meaningOf } from './meaning.ts';
import { sentencesOf } from './rules.ts';

/** What deleting one memory takes with it. */
export interface Erasure {
  /** The memory, then those that were merged into it or that are retired copies of it. */
  readonly ids: ReadonlyArray<string>;
  /** Other memories whose evidence quotes it. */
  readonly unquoted: ReadonlyArray<string>;
  /** Other memories that hold the same words in their own right, and stay. */
  readonly remaining: ReadonlyArray<string>;
  /** Whether a text holds one of the deleted texts or quotes. */
  readonly isHeldBy: (text: string) => boolean;
  /** Whether a text that was never cut holds one of them, or one of their sentences lightly reworded. */
  readonly isSaidBy: (text: string) => boolean;
  /** Whether a text has one of the names in them, such as a customer's or a host's. */
  readonly isNamedBy: (text: string) => boolean;
  /** Whether what is kept for a project, or with `null` for all, advises where the memory did. */
  readonly reaches: (project: string | null) => boolean;
}

/** A copy may be rewrapped, escaped or in another case, so only the words are compared. */
const wordsOf = (text: string): string =>
  ` ${text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\\[nrt]/g, ' ')
    .replace(/\p{sc=Han}/gu, ' $& ')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

/** Traces cut long texts. A copy is known by so many of its first characters, or by fewer where a text ends in them. */
const OPENING_CHARS = { anywhere: 80, atTheEnd: 16 } as const;

function copyMatcher(secret: string): (text: string, words: string) => boolean {
  const sought = wordsOf(secret);
  if (sought.trim() === '') return (text) => text.includes(secret);
  const [opening, stub] = [sought.slice(0, OPENING_CHARS.anywhere), sought.slice(0, OPENING_CHARS.atTheEnd)];
  return (_, words) => {
    const last = words.lastIndexOf(stub);
    return words.includes(opening) || (last >= 0 && sought.startsWith(words.slice(last, -1)));
  };
}

/** A rewording has this share of a sentence's words of substance. A sentence with too few is known only as it stands. */
const REWORDING = { share: 0.75, leastWords: 3 } as const;

function isReworded(claim: Meaning, other: Meaning): boolean {
  const { added, reversed } = departures(claim, other);
  return claim.size >= REWORDING.leastWords && claim.size - added - reversed >= claim.size * REWORDING.share;
}

function wordingMatcher(erased: ReadonlyArray<string>): Erasure['isSaidBy'] {
  const wholes = erased.map(wordsOf).filter((words) => words.trim() !== '');
  const claims = erased.flatMap(sentencesOf).map(meaningOf);
  return (text) => {
    const words = wordsOf(text);
    if (wholes.some((whole) => words.includes(whole))) return true;
    return sentencesOf(text)
      .map(meaningOf)
      .some((other) => claims.some((claim) => isReworded(claim, other)));
  };
}

/** A capital that opens no sentence, or a digit, a dot or an `@` within a word. */
const isName = (word: string, at: number): boolean =>
  word.length >= 4 && ((at > 0 && /^\p{Lu}/u.test(word)) || /\d|\w[.@]\w/.test(word));

function nameMatcher(erased: ReadonlyArray<string>): Erasure['isNamedBy'] {
  const names = erased
    .flatMap(sentencesOf)
    .flatMap((sentence) => (sentence.match(/[\p{L}\p{N}]+(?:[.@_-][\p{L}\p{N}]+)*/gu) ?? []).filter(isName))
    .map(wordsOf);
  return (text) => {
    const words = wordsOf(text);
    return names.some((name) => words.includes(name));
  };
}

export function erasureOf(target: MemoryRecord, all: ReadonlyArray<MemoryRecord>, texts: Texts): Erasure {
  const retired = all.filter((memory) => !isOpen(memory));
  const going = new Set([target]);
  const said = wordsOf(textOf(target, texts) ?? '');
  const repeats = (memory: MemoryRecord): boolean =>
    said.trim() !== '' && wordsOf(textOf(memory, texts) ?? '').includes(said);
  for (const copy of retired) if (copy.project === target.project && repeats(copy)) going.add(copy);
  // A set's loop visits what is added during it, and so follows a chain of mergers.
  const duplicates = retired.filter(({ reasons }) => reasons.includes('duplicate'));
  for (const { id } of going) for (const copy of duplicates) if (copy.related.includes(id)) going.add(copy);

  const quotesOf = (memory: MemoryRecord): string[] => citationsOf(memory, texts).map(({ quote }) => quote);
  const erased = new Set([...going].flatMap((memory) => [textOf(memory, texts) ?? [], quotesOf(memory)].flat()));
  const finders = [...erased].map(copyMatcher);
  const isHeldBy = (text: string): boolean => {
    const words = wordsOf(text);
    return finders.some((finds) => finds(text, words));
  };
  const others = all.filter((memory) => !going.has(memory));
  return {
    ids: [...going].map(({ id }) => id),
    unquoted: others.filter((memory) => quotesOf(memory).some(isHeldBy)).map(({ id }) => id),
    remaining: others.filter(repeats).map(({ id }) => id),
    isHeldBy,
    isSaidBy: wordingMatcher([...erased]),
    isNamedBy: nameMatcher([...erased]),
    reaches: (project) => project === null || target.project === null || project === target.project,
  };
}

const stringsIn = (value: unknown): string[] => {
  if (Array.isArray(value) || isTable(value)) return Object.values(value).flatMap(stringsIn);
  return typeof value === 'string' ? [value] : [];
};

/** Excerpts keep their keyed hash and their length, as under strict privacy. */
function withoutExcerpts(value: unknown, goes: (text: string) => boolean): unknown {
  if (Array.isArray(value)) return value.map((each) => withoutExcerpts(each, goes));
  if (!isTable(value)) return value;
  const kept = Object.entries(value).filter(
    ([key, each]) => !(key === 'text' && typeof each === 'string' && goes(each)),
  );
  return Object.fromEntries(kept.map(([key, each]) => [key, withoutExcerpts(each, goes)]));
}

/** The observation without each text and payload that holds what is erased. The same object if none does. */
export function scrub(observation: Observation, { ids, isHeldBy }: Erasure): Observation {
  const { raw, ...fields } = observation;
  // However little of the memory a cut preview has left, its link gives it away.
  const injectedIt = observation.type === 'context_injected' && observation.links.some(({ id }) => ids.includes(id));
  const goes = (text: string): boolean => isHeldBy(text) || (injectedIt && text === observation.context.text);
  if (!stringsIn(observation).some(goes)) return observation;
  const rest = withoutExcerpts(fields, goes) as Observation;
  return raw === undefined || stringsIn(raw).some(goes) ? rest : { ...rest, raw };
}
