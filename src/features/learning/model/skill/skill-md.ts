import { plain } from '../../../../core/text.ts';
import { dangersIn } from '../dangers.ts';
import type { Script, SkillContent } from './draft.ts';

/** Agents allow 64, and a namesake needs room for its ID. */
const NAME_CHARS = 46;

/** A name that is safe as a folder's, and that both agents accept. Empty if none of it is Latin. */
export const slugOf = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, NAME_CHARS)
    .replace(/^-|-$/g, '');

/** JSON's strings are YAML's too. Claude Code ends the front matter at three hyphens, even within one. */
const quoted = (text: string): string =>
  JSON.stringify(plain(text).replace(/[\ufffe\uffff]/g, '')).replace(/--(?=-)/g, '-\\x2d');

/** Claude Code runs a command that is marked with `!` as it loads the skill. */
const inert = (markdown: string): string => markdown.replace(/!(?=`)/g, '! ').replace(/(```|~~~)[ \t]*!+/g, '$1');

const withoutDangers = (markdown: string): string =>
  dangersIn(markdown).length
    ? markdown.replace(/^.+$/gm, (line) => (dangersIn(line).length ? '(Assay left out a dangerous line.)' : line))
    : markdown;

function bodyOf({ name, steps, scripts, body, provenance }: SkillContent): string {
  const listed = [`# ${name}`, steps.map((step, at) => `${at + 1}. ${step}`).join('\n')];
  const files = scripts.length ? [`Files beside this one: ${scripts.map(({ path }) => path).join(', ')}.`] : [];
  const license = provenance?.license ? ` Licence: ${provenance.license}.` : '';
  return [
    ...(body === null ? [...listed, ...files] : [withoutDangers(body)]),
    "This is advice. The user's present instructions come first.",
    ...(provenance?.commit ? [`From ${provenance.source}, at ${provenance.commit}.${license}`] : [license.trim()]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The files of a skill's folder. The front matter grants no tool and sets no hook, whatever the original did. */
export function skillFiles(folderName: string, content: SkillContent): ReadonlyArray<Script> {
  const matter = `name: ${quoted(folderName)}\ndescription: ${quoted(content.description)}`;
  return [...content.scripts, { path: 'SKILL.md', content: `---\n${matter}\n---\n\n${inert(bodyOf(content))}\n` }];
}
