import MarkdownIt from 'markdown-it';
import { MASK } from '../../../../core/redact/finders.ts';
import { dangersIn } from '../reflector/dangers.ts';
import { onOneLine } from './check.ts';

const MOST_STEPS = 5;
const STEP_CHARS = { least: 12, most: 200 };

/** Sections that say how to work, the most telling first. */
const GUIDING = [
  /\b(?:rules?|principles?|guidelines?|standards|best practices|constraints)\b|规则|原则|规范/i,
  /\b(?:workflows?|process|steps?|procedure|instructions|checklist|method(?:ology)?)\b|流程|步骤/i,
];

const PERSONA_SECTION =
  /\b(?:identity|persona(?:lity)?|role|voice|tone|communication style|success metrics)\b|learning (?:&|and) memory|身份|人设|性格|沟通风格/i;
const PERSONA_LINE =
  /^(?:you(?: are|'re|’re| have| remember|'ve)\b|i(?: am|'m)\b|act as\b|(?:role|personality|memory|experience|vibe)\s*:|你是)/i;

/** Out of its context, an item of such a list would advise the very thing that it warns of. */
const WARNS =
  /\b(?:never|don['’]?ts?|do not|not to|avoid|anti-?patterns?|red flags?|mistakes|pitfalls|bad|wrong|forbidden|fail(?:ure)?s?|examples?|when to)\b|❌|🚫|禁止|不要|避免/iu;

/** What follows is a list of occasions, not of things to do. */
const OCCASIONS = /\b(?:when|before|if|conditions|triggers?)\W*$/i;

const markdown = new MarkdownIt({ html: true }).disable(['inline', 'reference']);

interface Passage {
  readonly text: string;
  readonly isItem: boolean;
  /** Below the title, the outermost first. */
  readonly headings: ReadonlyArray<string>;
  /** The paragraph that introduces its list. */
  readonly lead: string;
}

/** The paragraphs, and the items of outermost lists. Code, tables, quotations and comments have none. */
function* passagesIn(body: string): Generator<Passage> {
  const tokens = markdown.parse(body, {});
  let [headings, lead]: [string[], string] = [[], ''];
  for (const [at, { type, content, level }] of tokens.entries()) {
    const opener = tokens[at - 1];
    if (type !== 'inline' || !opener) continue;
    if (opener.type === 'heading_open') {
      const depth = Number(opener.tag.slice(1));
      headings = Array.from({ length: depth }, (_, above) => (above < depth - 1 ? (headings[above] ?? '') : content));
      lead = '';
    } else if (opener.type === 'paragraph_open') {
      const isItem = level === 3 && tokens[at - 2]?.type === 'list_item_open';
      if (isItem || level === 1) yield { text: content, isItem, headings, lead: isItem ? lead : '' };
      if (level === 1) lead = content;
    }
  }
}

const unmarked = (text: string): string =>
  onOneLine(text)
    .replace(/^\[[ xX]\] |^✅ ?/u, '')
    .replace(/\*\*(?=\w)(.{1,200}?)\*\*/g, '$1');

/** A long rule is cut to its opening sentences, since the rest mostly gives reasons. */
const opening = (text: string): string =>
  text.length <= STEP_CHARS.most
    ? text
    : (/^.*(?:(?<!\b(?:e\.g|i\.e|vs|etc))[.!](?= \p{Lu})|。)/u.exec(text.slice(0, STEP_CHARS.most))?.[0] ?? text);

function rankOf({ isItem, headings }: Passage): number {
  const guiding = GUIDING.findIndex((section) => headings.some((heading) => section.test(heading)));
  return (isItem ? 0 : GUIDING.length + 1) + (guiding < 0 ? GUIDING.length : guiding);
}

function isAdvice({ text, headings, lead }: Passage): boolean {
  // A title often names a role, and says nothing of the sections below it.
  const sections = headings.slice(1);
  const introduction = /[:：]\**$/.test(lead) ? lead.slice(-STEP_CHARS.most) : '';
  return (
    text.length >= STEP_CHARS.least &&
    text.length <= STEP_CHARS.most &&
    !/^[❌🚫"“<!]|[:：]$/u.test(text) &&
    !text.includes(MASK) &&
    !PERSONA_LINE.test(text) &&
    !OCCASIONS.test(introduction) &&
    !sections.some((heading) => PERSONA_SECTION.test(heading)) &&
    ![...sections, introduction].some((above) => WARNS.test(above))
  );
}

/** A few lines of a skill's redacted Markdown that stand alone: its rules, then its workflow, then what else it has. */
export function stepsIn(body: string): ReadonlyArray<string> {
  const ranked = [...passagesIn(body)]
    .map((passage) => ({ ...passage, text: opening(unmarked(passage.text)) }))
    .filter(isAdvice)
    .sort((a, b) => rankOf(a) - rankOf(b));
  const steps = new Set<string>();
  for (const { text, isItem } of ranked) {
    if (steps.size === MOST_STEPS || (!isItem && ranked[0]?.isItem && steps.size)) break;
    if (!dangersIn(text).length) steps.add(text);
  }
  return [...steps];
}
