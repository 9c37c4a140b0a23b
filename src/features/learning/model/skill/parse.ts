import * as Either from 'effect/Either';
import MarkdownIt from 'markdown-it';
import { digest } from '../../../../core/digest.ts';
import { MASK } from '../../../../core/redact/finders.ts';
import { redact } from '../../../../core/redact.ts';
import { oneLine, plain } from '../../../../core/text.ts';
import { foldersOf } from '../../../../core/tree.ts';
import { dangersIn } from '../dangers.ts';
import { singleSpaced } from '../sources.ts';
import { type Provenance, SKILL_LIMITS, type SkillContent } from './draft.ts';

/** The value of a YAML document that is one key and its text, or `null` if it is anything else. */
export type ReadYamlText = (entry: string) => string | null;

interface SkillFile {
  readonly name: string;
  readonly description: string;
  readonly license: string;
  readonly body: string;
}

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)(?<=\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/s;
const KEY = /^["']?([\w-]+)["']?[ \t]*:/;
const BEFORE_KEY = /^(?=["']?[\w-]+["']?[ \t]*:(?!\/\/))/m;

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/**
 * `null` without front matter. Many files in use are not valid YAML, mostly for a colon in the description, so each
 * key is read alone, and a value that YAML refuses is taken as it is written.
 */
export function readSkillFile(saved: string, readYaml: ReadYamlText): SkillFile | null {
  // Neither YAML nor Markdown takes a pasted no-break space for a space.
  const text = saved.replaceAll('\u00a0', ' ');
  const [whole, matter] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || matter === undefined) return null;
  const entries = matter.split(BEFORE_KEY);
  const field = (key: string): string => {
    const entry = entries.find((each) => KEY.exec(each)?.[1]?.toLowerCase() === key);
    if (!entry) return '';
    const written = singleSpaced(entry.replace(KEY, '').replace(/^#.*/gm, ''));
    return singleSpaced(readYaml(entry) ?? written.replace(/^(["'])(.*)\1$|^[|>][+-]? /, '$2'));
  };
  const body = text.slice(whole.length).trim();
  return { name: field('name'), description: field('description'), license: field('license'), body };
}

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
  singleSpaced(text)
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

export const isLicenseFile = (name: string): boolean => /^(?:(?:un)?licen[cs]e|copying)(?:\.(?:md|txt))?$/i.test(name);

/** By wording that only that licence has. The BSD and GNU texts quote their relatives, so the order matters. */
const LICENSES: ReadonlyArray<readonly [spdx: string, wording: RegExp]> = [
  ['MIT', /permission is hereby granted, free of charge, .* the above copyright notice and this permission notice/],
  ['Apache-2.0', /apache license,? version 2\.0/],
  ['MPL-2.0', /^\W*mozilla public license,? version 2\.0/],
  ['AGPL-3.0', /^\W*gnu affero general public license version 3/],
  ['LGPL-3.0', /^\W*gnu lesser general public license version 3/],
  ['GPL-3.0', /^\W*gnu general public license version 3/],
  ['GPL-2.0', /^\W*gnu general public license version 2/],
  ['BSD-3-Clause', /redistribution and use in source and binary forms.* neither the name/],
  ['BSD-2-Clause', /redistribution and use in source and binary forms.* redistributions in binary form/],
  ['ISC', /permission to use, copy, modify, and(?:\/or)? distribute this software for any purpose with or without/],
  ['CC0-1.0', /cc0 1\.0 universal/],
  ['Unlicense', /this is free and unencumbered software released into the public domain/],
];

const OPENING_CHARS = 4000;

/** An SPDX identifier, or else the name of the file to read. */
export function licenseIn(path: string, text: string): string {
  const opening = singleSpaced(text.slice(0, OPENING_CHARS)).toLowerCase();
  return LICENSES.find(([, wording]) => wording.test(opening))?.[0] ?? `see ${path}`;
}

export type SkipReason =
  | 'link'
  | 'documentation'
  | 'part_of_skill'
  | 'too_large'
  | 'not_utf8'
  | 'no_front_matter'
  | 'no_name'
  | 'no_description'
  | 'dangerous'
  | 'duplicate';

export interface Skipped {
  readonly path: string;
  readonly reason: SkipReason;
}

export type SeedContent = SkillContent & { readonly provenance: Provenance };

const ABOUT_A_COLLECTION =
  /(?:^|\/)(?:readme|contributing|changelog|code_of_conduct|licen[cs]e|_?template)(?:[._][\w.-]*)?\.\w+$|^(?:docs?|examples?)\/|(?:^|\/)(?:_?templates?|node_modules|issue_template|pull_request_template)\//i;

export const isMarkdown = (path: string): boolean => /\.(?:md|markdown)$/i.test(path);

const isSkillMd = (path: string): boolean => /(?:^|\/)skill\.md$/i.test(path);

/** The folders that hold a path, the nearest first. The last is the top, `''`. */
export const foldersAbove = (path: string): ReadonlyArray<string> => ['', ...foldersOf(path)].reverse();

/** Any folder above a file is a category of it, and so is a run of them. */
export const isInCategory = (path: string, category: string): boolean =>
  `/${path}`.toLowerCase().includes(`/${category.toLowerCase().replace(/^\/|\/$/g, '')}/`);

/** Tells why a path alone shows a Markdown file to be no skill. */
export function skipsAmong(paths: ReadonlyArray<string>): (path: string) => SkipReason | null {
  const skillFolders = new Set(paths.filter(isSkillMd).map((path) => foldersAbove(path)[0]));
  return (path) => {
    if (ABOUT_A_COLLECTION.test(path)) return 'documentation';
    return !isSkillMd(path) && foldersAbove(path).some((folder) => skillFolders.has(folder)) ? 'part_of_skill' : null;
  };
}

interface SeedFile extends Omit<Provenance, 'content_hash'> {
  readonly text: string;
}

/** Others wrote it, and cannot be asked to fix it: it is redacted and cut to size where a draft would be refused. */
export function readSeed(
  { text, source, path, commit, license }: SeedFile,
  readYaml: ReadYamlText,
  secrets: ReadonlyArray<string>,
): Either.Either<SeedContent, SkipReason> {
  const clean = (part: string): string => redact(plain(part), secrets);
  const whole = withLineFeeds(text);
  const file = readSkillFile(whole, readYaml);
  if (!file) return Either.left('no_front_matter');
  const folderName = isSkillMd(path) ? `${source}/${path}`.split('/').at(-2) : '';
  const name = oneLine(clean(file.name || folderName || ''), SKILL_LIMITS.nameChars);
  const description = oneLine(clean(file.description), SKILL_LIMITS.descriptionChars);
  if (!name) return Either.left('no_name');
  if (!description) return Either.left('no_description');
  if (dangersIn(`${name}\n${description}`).length) return Either.left('dangerous');
  const body = clean(file.body);
  const provenance = {
    source,
    path: clean(path),
    commit,
    content_hash: digest(whole),
    license: oneLine(clean(file.license || license || '')) || null,
  };
  return Either.right({ name, description, steps: stepsIn(body), scripts: [], body, citations: [], provenance });
}
