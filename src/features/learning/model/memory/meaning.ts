/** A Chinese character, a word with the marks inside it (`foo-bar.ts`, `c++`, `-f`), a symbol, or a clause's end. */
const TOKEN = /\p{sc=Han}|[-.]{0,2}(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}]|[-_./:'](?=[a-z\d]))+[+#]*|[^\s"'`“”‘’「」*()]/gu;
const CLAUSE_END = /^[,.;:!。、—-]$/;

/** Words that ask for a memory or frame it, and are no part of what it says. */
const FRAMING =
  /\b(?:from now on|going forward|in (?:the )?future|by default|remember(?: that| to)?|keep in mind(?: that)?|the user)\b|请|记住|以后|今后|从现在(?:开始|起)|默认|总是|始终|一律|永远|用户|我们|使用|采用|喜欢|偏好/g;
const FILLER = new Set('a an the please always should must do i we you use prefer 我 用 的 都 要'.split(' '));
const NEGATION = new Set('not no never avoid without 不 别 勿 禁'.split(' '));

/** These tell two statements apart, but a rewording may add or drop them. */
const GRAMMAR = new Set(
  'is are be to of in on at for with and that this it my our their project 是 在 和 了'.split(' '),
);

const singular = (word: string): string =>
  FILLER.has(word) || GRAMMAR.has(word) ? word : word.replace(/(?<=^[a-z]{2,}[^su])s$/, '');

function tokensOf(text: string): string[] {
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\b(?:do|does)n['’]?t\b|\binstead of\b|\brather than\b/g, ' not ')
    .replace(/n['’]t\b/g, ' not ')
    .replace(FRAMING, ' ');
  return (plain.match(TOKEN) ?? [])
    .map((token) => (NEGATION.has(token) ? 'not' : singular(token)))
    .filter((token) => !FILLER.has(token));
}

/**
 * Equal for two texts that say the same words in the same order, apart from case, punctuation and framing. Anything
 * looser would merge "the port is 80" with "the port is 81". Empty if the text is all framing.
 */
export const gistOf = (text: string): string =>
  tokensOf(text)
    .filter((token) => !CLAUSE_END.test(token))
    .join(' ');

/** The words that carry a text's meaning, each with whether it is affirmed or follows a negation in its clause. */
export type Meaning = ReadonlyMap<string, boolean>;

export function meaningOf(text: string): Meaning {
  const claim = new Map<string, boolean>();
  let isAffirmed = true;
  for (const token of tokensOf(text)) {
    if (token === 'not') isAffirmed = false;
    else if (token === 'but' || CLAUSE_END.test(token)) isAffirmed = true;
    else if (!GRAMMAR.has(token) && !claim.has(token)) claim.set(token, isAffirmed);
  }
  return claim;
}

/** The words of one claim that another lacks, and those that it has the other way round. */
export function departures(claim: Meaning, from: Meaning): { readonly added: number; readonly reversed: number } {
  const words = [...claim];
  return {
    added: words.filter(([word]) => !from.has(word)).length,
    reversed: words.filter(([word, isAffirmed]) => from.get(word) === !isAffirmed).length,
  };
}

/** A statement that picks one of several, so that another pick in the same words cannot hold beside it. */
const CHOICE = /\b(?:uses?|prefers?|default|is|are|answer|reply|respond|indent)\b|[用是]|默认|回答|回复/i;

/** "Always squash" against "never squash", or "indent with tabs" against "indent with spaces". It reads words only. */
export function contradicts(text: string, other: string): boolean {
  const [mine, theirs] = [meaningOf(text), meaningOf(other)];
  const { added, reversed } = departures(mine, theirs);
  const shared = mine.size - added;
  if (reversed > 0) return shared * 2 >= Math.max(mine.size, theirs.size);
  const isPick = (each: string, claim: Meaning): boolean => CHOICE.test(each) && [...claim.values()].every(Boolean);
  return shared > 0 && added === 1 && mine.size === theirs.size && isPick(text, mine) && isPick(other, theirs);
}

/** A long paragraph can neither repeat nor plainly contradict one sentence, and reading it would be slow. */
export const isComparable = (text: string, other: string): boolean => other.length <= text.length * 2 + 80;
