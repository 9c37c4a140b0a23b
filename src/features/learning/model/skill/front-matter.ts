import { onOneLine } from './check.ts';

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
    const written = onOneLine(entry.replace(KEY, '').replace(/^#.*/gm, ''));
    return onOneLine(readYaml(entry) ?? written.replace(/^(["'])(.*)\1$|^[|>][+-]? /, '$2'));
  };
  const body = text.slice(whole.length).trim();
  return { name: field('name'), description: field('description'), license: field('license'), body };
}
