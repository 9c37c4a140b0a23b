// The section `## Sandbox` of a workflow.
import type { Grants } from '../spec/work-spec.ts';
import { isNone, itemsIn, type MarkdownEntry } from './markdown.ts';
import { bare } from './markdown-inline.ts';
import { writtenPaths } from './paths.ts';
import { readSettings, type Setting, setsKeyOf, toggle, type ValueKind } from './settings.ts';
import { LIMITS, type Problems } from './source.ts';

const listOf = <A>(
  expected: string,
  split: (text: string) => ReadonlyArray<string> | null,
  read: (word: string) => A | undefined,
): ValueKind<ReadonlyArray<A>> => ({
  expected,
  read: (text) => {
    if (isNone(text)) return [];
    const values = (text.length <= LIMITS.commandChars && split(text)?.map(read)) || [];
    return values.length && values.every((value) => value !== undefined) ? values : undefined;
  },
});

/** A remark may follow in parentheses, as in `5432 (PostgreSQL)`. */
const words = (text: string): ReadonlyArray<string> =>
  text
    .replace(/\s\([^()]*\)|\s#.*/g, ' ')
    .split(/[\s,;]+/)
    .filter((word) => word !== '' && word !== 'and')
    .map(bare);

function port(word: string): number | undefined {
  const digits = /^(?:(?:localhost|127\.0\.0\.1)?:)?(\d{1,5})$/.exec(word)?.[1];
  return digits && Number(digits) >= 1 && Number(digits) <= 65_535 ? Number(digits) : undefined;
}

const variable = (word: string): string | undefined =>
  /^\$?\{?([A-Za-z_]\w*\*?)}?$/.exec(word.replaceAll('\\_', '_'))?.[1];

function path(word: string): string | undefined {
  const written = word.replace(/^\$(?:HOME|\{HOME})(?=\/|$)/, '~').replace(/(?<=.)\/\*{1,2}$/, '');
  if (!/^(?:~$|~?\/)/.test(written) || /[*?$\p{Cc}]|(?:^|\/)\.\.(?:\/|$)/u.test(written)) return undefined;
  const tidy = written.replace(/\/(?:\.?\/)+/g, '/').replace(/\/\.?$/, '');
  return tidy && tidy.length <= LIMITS.pathChars ? tidy : undefined;
}

const paths = listOf(
  'files or folders in backticks, each starting with / or ~/, with no glob or ".."',
  writtenPaths,
  path,
);

const LISTS = {
  ports: listOf('port numbers, such as 5432, 6379', words, port),
  env: listOf('names of variables, without values', words, variable),
  read: paths,
  write: paths,
  withhold: listOf(
    'ports, names of variables, paths in backticks, or network',
    (text) => text.match(/`[^`]*`|[^\s,;`]+/g)?.map(bare) ?? null,
    (word) => port(word)?.toString() ?? variable(word) ?? path(word),
  ),
};

const KINDS = { ...LISTS, agents: toggle, network: toggle };

export const isGrantLine = setsKeyOf(KINDS);

const setsList = setsKeyOf(LISTS);

export function readGrants(
  entries: ReadonlyArray<MarkdownEntry>,
  problems: Problems,
): Grants & { readonly network: Setting<boolean> | undefined } {
  // A list may be given again, since a hint names a whole line to add.
  const items = itemsIn(entries, problems);
  const lists = items.filter(({ text }) => setsList(text)).map((item) => readSettings([item], KINDS, problems));
  const rest = readSettings(
    items.filter(({ text }) => !setsList(text)),
    KINDS,
    problems,
  );
  const all = <A>(pick: (settings: typeof rest) => Setting<ReadonlyArray<A>> | undefined): ReadonlyArray<A> => [
    ...new Set([...lists, rest].flatMap((settings) => pick(settings)?.value ?? [])),
  ];
  const last = (key: 'agents' | 'network'): Setting<boolean> | undefined =>
    [...lists, rest].findLast((settings) => settings[key])?.[key];
  return {
    ports: all(({ ports }) => ports),
    env: all(({ env }) => env),
    read: all(({ read }) => read),
    write: all(({ write }) => write),
    withhold: all(({ withhold }) => withhold),
    agents: last('agents')?.value ?? true,
    network: last('network'),
  };
}
