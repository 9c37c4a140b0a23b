import { flatten, isNone, itemsIn, type Line, type MarkdownEntry } from './markdown.ts';
import { bare, codeSpans, unwrap } from './markdown-inline.ts';
import { LIMITS, type Problems, quote } from './source.ts';

/** The paths or globs in a text: its code spans, a link's target, or else words between commas. */
export function writtenPaths(text: string): ReadonlyArray<string> | null {
  const spans = codeSpans(text);
  // The list ends where a remark begins, as in "`a`, `b`: these replace `c`".
  const remarkAt = spans.findIndex(
    ({ start }, index) => index > 0 && !/^[\s,;]*(?:(?:and|or)\s+)?$/.test(text.slice(spans[index - 1]?.end, start)),
  );
  const listed = remarkAt < 0 ? spans : spans.slice(0, remarkAt);
  if (listed.length > 0) return listed.map(({ inner }) => unwrap(text.slice(inner.start, inner.end)));
  const link = /^\[[^\]]*\]\(([^)#\s]+)[^)\s]{0,200}\)/.exec(text)?.[1];
  if (link) return [link];
  const words = unwrap(text)
    .split(/,(?![^{},]{0,80}(?:,[^{},]{0,80}){0,20}\})/)
    .map((word) => word.trim());
  const isPlain = (word: string) => word !== '' && (bare(word) !== word || !/[\s`]/.test(word));
  return words.every(isPlain) ? words.map((word) => bare(word).replace(/\\([*_])(?=[*_\\]|$|\.)/g, '$1')) : null;
}

/** A path in its plain form, with `.` for the project's root. `from` is the folder to which it is relative. */
export function projectPath(written: string, line: number, problems: Problems, from: string | null = null): string {
  if (written.length > LIMITS.pathChars) {
    problems.add(line, `A path is longer than ${LIMITS.pathChars} characters.`, 'Shorten it.', 'limit_exceeded');
    return '.';
  }
  const parts: string[] = [];
  for (const part of written.split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..' && parts.at(-1) !== '**') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  const room = from === null || from === '.' ? 0 : from.split('/').length;
  const climbs = parts.filter((part) => part === '..').length;
  if (climbs > room || /^(?:\/|~(?:\/|$)|[a-z]:[\\/]|[a-z]+:\/\/)|[{,](?:\/|\.\.[/,}])/i.test(written)) {
    problems.add(
      line,
      `The path ${quote(written)} leaves the project.`,
      'Give a path inside it, relative to its root.',
    );
  } else if (/\\(?![[\](){}!+@?])/.test(written)) {
    problems.add(line, `The path ${quote(written)} has a backslash.`, 'Separate folders with "/".');
  }
  return parts.join('/') || '.';
}

export function pathsIn({ text, line }: Pick<Line, 'text' | 'line'>, problems: Problems): ReadonlyArray<string> {
  if (text.length > LIMITS.commandChars) {
    const message = `The item is longer than ${LIMITS.commandChars} characters.`;
    problems.add(line, message, 'Use a glob, or several items.', 'limit_exceeded');
    return [];
  }
  const paths = writtenPaths(text);
  if (paths?.every((path) => path !== '')) return paths.map((path) => projectPath(path, line, problems));
  problems.add(line, `${quote(text)} cannot be read as a path.`, 'Put each path or glob in backticks.');
  return [];
}

/** Every path in a section, once. An item that ends in a colon only names the group below it. */
export function pathList(entries: ReadonlyArray<MarkdownEntry>, problems: Problems): ReadonlyArray<string> {
  const items = itemsIn(flatten(entries), problems).filter(
    ({ text, children }) => !(text.endsWith(':') && children.some(({ role }) => role === 'item')),
  );
  return [...new Set(items.flatMap((item) => pathsIn(item, problems)))];
}

/** Whether a line is one path and nothing else. */
export const isLonePath = (text: string): boolean =>
  /^(?:`[^`]+`|[\w.*/-]+)$/.test(text) && /[`/]|\.\w/.test(text) && !isNone(text);
