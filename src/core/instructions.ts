import MarkdownIt from 'markdown-it';
import { AGENT_INSTRUCTIONS, MEMORY_FILES } from './places.ts';
import { foldersOf, isWithin, joinPath, tidyPath } from './tree.ts';

const anyOf = (names: ReadonlyArray<string>): string => `(${names.join('|').replaceAll('.', '\\.')})`;

const NAMED = new RegExp(`(^|/)${anyOf(AGENT_INSTRUCTIONS)}(/|$)`);
const NAMED_IN_ANY_CASE = new RegExp(NAMED, 'i');
const MEMORY = new RegExp(`(^|/)(${anyOf(MEMORY_FILES)}$|\\.claude/rules/)`);

/** Whether an agent that reads this file also reads those that it imports. */
export const isMemoryFile = (path: string): boolean => MEMORY.test(path);

/**
 * Whether agents find instructions at this path by its name alone. Paths here are relative to the top of the
 * repository, and `directory` is the project's folder in it.
 */
export function isInstructionName(directory: string, path: string): boolean {
  const match = NAMED_IN_ANY_CASE.exec(path);
  if (!match) return false;
  // On macOS, agents.md is AGENTS.md. Below the folder in which an agent starts, it is more likely a page of the docs.
  return NAMED.test(path) || ['', directory, ...foldersOf(directory)].includes(path.slice(0, match.index));
}

/** Where a relative name in a file leads. `null` if that is not a path inside the repository. */
export function pathNamedIn(file: string, name: string): string | null {
  const path = tidyPath(joinPath(file, '..', name));
  return /^(\/|~\/)/.test(name) || !path || isWithin(path, '..') ? null : path;
}

const IMPORT = /(?:^|\s)@((?:[^\s\\#]|\\ )+)/g;

/** The paths that a Markdown file pulls in with `@path`, which does not work inside code. */
export const importsOf = (file: string, text: string): ReadonlyArray<string> =>
  text.includes('@')
    ? new MarkdownIt()
        .parse(text.replace(/^\uFEFF/, ''), {})
        .flatMap(({ children }) => children ?? [])
        .flatMap(({ type, content }) => (type === 'text' ? [...content.matchAll(IMPORT)] : []))
        .flatMap(([, name = '']) => [...new Set([name, name.replace(/[.,;:!?)]+$/, '')])])
        .flatMap((name) => pathNamedIn(file, name.replaceAll('\\ ', ' ')) ?? [])
    : [];
