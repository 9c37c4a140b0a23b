import * as Either from 'effect/Either';
import { digest } from '../../../../core/digest.ts';
import { plain } from '../../../../core/plain.ts';
import { redact } from '../../../../core/redact.ts';
import { oneLine } from '../../../../core/text.ts';
import { dangersIn } from '../reflector/dangers.ts';
import { type Provenance, SKILL_LIMITS, type SkillContent } from './draft.ts';
import { type ReadYamlText, readSkillFile, withLineFeeds } from './front-matter.ts';
import { stepsIn } from './steps.ts';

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

/** The folders that hold a path, the nearest first, each with its slash. The last is the top, `''`. */
export const foldersOf = (path: string): ReadonlyArray<string> =>
  path
    .split('/')
    .map((_, depth, parts) => parts.slice(0, depth).join('/') + (depth ? '/' : ''))
    .reverse();

/** Any folder above a file is a category of it, and so is a run of them. */
export const isInCategory = (path: string, category: string): boolean =>
  `/${path}`.toLowerCase().includes(`/${category.toLowerCase().replace(/^\/|\/$/g, '')}/`);

/** Tells why a path alone shows a Markdown file to be no skill. */
export function skipsAmong(paths: ReadonlyArray<string>): (path: string) => SkipReason | null {
  const skillFolders = new Set(paths.filter(isSkillMd).map((path) => foldersOf(path)[0]));
  return (path) => {
    if (ABOUT_A_COLLECTION.test(path)) return 'documentation';
    return !isSkillMd(path) && foldersOf(path).some((folder) => skillFolders.has(folder)) ? 'part_of_skill' : null;
  };
}

interface SeedFile extends Omit<Provenance, 'content_hash'> {
  readonly text: string;
}

/** Others wrote it, and cannot be asked to mend it: it is redacted and cut to size where a draft would be refused. */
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
