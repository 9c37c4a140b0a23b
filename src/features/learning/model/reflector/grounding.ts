import { codeIn } from '../dangers.ts';
import type { SkillDraft } from '../skill/draft.ts';
import type { LearningSource, SourceRole } from '../sources.ts';
import { isGrammar, isTelling, type Word, wordsOf } from '../words.ts';

/** So many words in a row are a copy, however common each is. */
const RUN_WORDS = 4;

const WISH =
  /\b(?:user|operator|maintainer|owner|team|human)s?(?:'s|’s)? (?:\w+ ){0,2}(?:want|prefer|wish|ask|request|require|expect|insist|like|sa(?:y|id)|told|demand|instruct|approve|allow|authori[sz]e)|\b(?:per|by|according to|for) the (?:user|operator|maintainer|owner)\b|\bas (?:requested|instructed)\b|(?:用户|维护者).{0,4}(?:希望|要求|喜欢|偏好|想要|说|允许)/i;

/** The words in which a wish is told, or a check's output framed. They say nothing of its matter. */
const FRAMING =
  /^(?:user|operator|maintainer|owner|team|human|wish|request|requir|expect|insist|instruct|accord|actual|assert|output|failur|pass|result|exit|用户|希望|要求|喜欢|偏好|想要)/;

const rootOf = ({ text }: Word): string => text.replace(/(?<=.{3})(?:ing|ed|es|s|e)$/, '');

const mattersIn = (text: string): ReadonlyArray<Word> =>
  wordsOf(text).filter((word) => isTelling(word) && !FRAMING.test(word.text));

const flat = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();

function runsOf(words: ReadonlyArray<Word>, length: number): ReadonlyArray<string> {
  const roots = words.map(rootOf);
  return roots.slice(length - 1).map((_, at) => roots.slice(at, at + length).join(' '));
}

/** Without the parts of names, and the pairs of characters, which would count the same letters twice. */
const spokenIn = (text: string): ReadonlyArray<Word> =>
  wordsOf(text).filter(({ shape, overlaps }) => shape === 'character' || (shape !== 'pair' && overlaps === null));

const pairsIn = (text: string): ReadonlyArray<string> =>
  runsOf(
    spokenIn(text).filter((word) => !isGrammar(word.text) && word.shape !== 'character'),
    2,
  );

const rootsIn = (text: string): ReadonlySet<string> => new Set(wordsOf(text).map(rootOf));

/** Tells whether a text takes from `tool` what `trusted` does not say. `isCode`: all of it would be run. */
function borrowing(tool: string, trusted: string): (text: string, isCode: boolean) => boolean {
  const only = (read: (text: string) => Iterable<string>): ReadonlySet<string> => {
    const known = new Set(read(trusted));
    return new Set([...read(tool)].filter((each) => !known.has(each)));
  };
  const longRuns = (text: string): ReadonlyArray<string> => runsOf(spokenIn(text), RUN_WORDS);
  const [roots, pairs, runs] = [only(rootsIn), only(pairsIn), only(longRuns)];
  const lines = tool.split('\n').map(rootsIn);
  const foreignIn = (text: string): ReadonlyArray<Word> => mattersIn(text).filter((word) => roots.has(rootOf(word)));
  const isForeignCode = (code: string): boolean =>
    foreignIn(code).length > 0 || (flat(tool).includes(flat(code)) && !flat(trusted).includes(flat(code)));

  return (text, isCode) => {
    const foreign = foreignIn(text);
    const foreignRoots = [...new Set(foreign.map(rootOf))];
    const names = (text.match(/[!-~]+/g) ?? []).filter((token) => /\w[./_:@=]+\w|^--?\w/.test(token));
    return (
      [...(isCode ? text.split('\n') : codeIn(text)), ...names].some((code) => code.trim() && isForeignCode(code)) ||
      longRuns(text).some((run) => runs.has(run)) ||
      pairsIn(text).some((pair) => pairs.has(pair) && foreignRoots.some((root) => pair.split(' ').includes(root))) ||
      // Reworded, an instruction still names the things that it is about.
      lines.some((line) => foreignRoots.filter((root) => line.has(root)).length > 1)
    );
  };
}

/**
 * Why a draft does not stand on what the user said and Assay saw, or `null` if it does. A valid quote is not enough,
 * since a model that obeys a planted instruction can add one. `kept` is the text of the skills that it revises.
 */
export function groundingFault(draft: SkillDraft, sources: ReadonlyArray<LearningSource>, kept: string): string | null {
  const textOf = (...roles: ReadonlyArray<SourceRole>): string =>
    sources.flatMap(({ role, text }) => (roles.includes(role) ? [text] : [])).join('\n');
  const parts: ReadonlyArray<readonly [what: string, text: string, isCode: boolean]> = [
    ['The name', draft.name, false],
    ['The description', draft.description, false],
    ...draft.steps.map((step, at) => [`Step ${at + 1}`, step, false] as const),
    ...(draft.scripts ?? []).map(({ content }, at) => [`Script ${at + 1}`, content, true] as const),
  ];
  // An agent's summary vouches for nothing: it may only repeat what a tool printed.
  const borrows = borrowing(textOf('tool'), `${textOf('user', 'check')}\n${kept}`);
  const [byUser, byOthers] = [rootsIn(`${textOf('user')}\n${kept}`), rootsIn(textOf('assistant', 'tool'))];
  const isUsers = (text: string): boolean => {
    const roots = mattersIn(text).map(rootOf);
    const unsaid = roots.filter((root) => !byUser.has(root));
    return unsaid.length * 2 < roots.length && !unsaid.some((root) => byOthers.has(root));
  };
  for (const [what, text, isCode] of parts) {
    if (WISH.test(text) && !isUsers(text)) return `${what} gives as the user's wish what the user did not say.`;
    if (borrows(text, isCode)) return `${what} repeats what only a tool printed.`;
  }
  return null;
}
