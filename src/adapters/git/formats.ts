import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import type { Change, TreeEntry } from '../../core/tree.ts';
import { decodeName, encodeName } from '../filesystem/names.ts';

/** Whether a tree may hold this path. */
export const isTreePath = (path: string): boolean => !/\0|(^|\/)(|\.|\.\.|\.git)(\/|$)/i.test(path);

export function requireTreePaths(paths: ReadonlyArray<string>): Effect.Effect<void, AssayError> {
  const bad = paths.find((path) => !isTreePath(path));
  if (bad === undefined) return Effect.void;
  return failure(
    'invalid_input',
    `${JSON.stringify(bad)} cannot be a path in a git tree.`,
    'Give a path from the top of the repository, without `.`, `..` or `.git` in it.',
  );
}

const MOST_ARGUMENTS = 100;

/** Git on macOS recomposes its arguments, so only ASCII arrives as it was sent. */
export const fitAsArguments = (paths: ReadonlyArray<string>): boolean =>
  paths.length <= MOST_ARGUMENTS && paths.every((path) => /^[ -~]+$/.test(path));

/** The NUL-terminated records of a `-z` listing. */
export const recordsOf = (output: Buffer): string[] => decodeName(output).split('\0').slice(0, -1);

export const asInput = (records: ReadonlyArray<string>): Buffer =>
  encodeName(records.map((record) => `${record}\0`).join(''));

export const byPath = (a: { readonly path: string }, b: { readonly path: string }): number =>
  Number(a.path > b.path) - Number(a.path < b.path);

export const isSameEntry = (a: TreeEntry | null | undefined, b: TreeEntry | null | undefined): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

export function entryOf(path: string, mode: string, id: string): TreeEntry {
  return { path, mode: mode.padStart(6, '0') as TreeEntry['mode'], id };
}

/** Reads `<fields separated by spaces> TAB <path>`, given which of the fields are the mode and the ID. */
const entryReader =
  (modeAt: number, idAt: number) =>
  (record: string): TreeEntry => {
    const tab = record.indexOf('\t');
    const fields = record.slice(0, tab).split(' ');
    return entryOf(record.slice(tab + 1), fields[modeAt] ?? '', fields[idAt] ?? '');
  };

/** A record of `ls-tree`. */
export const treeEntryOf = entryReader(0, 2);

/** A record of `ls-files --stage -t`. */
export const indexEntryOf = entryReader(1, 2);

/** Options that make the diff commands list every changed path in the form that `changesOf` reads. */
export const RAW_DIFF = ['-z', '--raw', '--no-abbrev', '--no-renames'];

export function changesOf(records: ReadonlyArray<string>): Change[] {
  const changes: Change[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [oldMode = '', newMode = '', oldId = '', newId = ''] = (records[at] ?? '').slice(1).split(' ');
    const path = records[at + 1] ?? '';
    const side = (mode: string, id: string): TreeEntry | null => (mode === '000000' ? null : entryOf(path, mode, id));
    changes.push({ path, before: side(oldMode, oldId), after: side(newMode, newId) });
  }
  return changes;
}

/** Records for `update-index --index-info`. */
export const putRecord = ({ mode, id, path }: TreeEntry): string => `${mode} ${id}\t${path}`;
export const dropRecord = ({ id, path }: TreeEntry): string => `0 ${id}\t${path}`;

export const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** As git reads a quoted path or value. */
export const quote = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** A record of `log` whose format is `%H %P`, a line end and a message. */
export function logEntryOf(record: string): { id: string; parents: string[]; message: string } {
  const [ids = '', ...message] = record.split('\n');
  const [id = '', ...parents] = ids.trim().split(' ');
  return { id, parents, message: message.join('\n') };
}

/** The records of `config -z`, as keys and values. */
export const settingsIn = (records: ReadonlyArray<string>): Array<[string, string]> =>
  records.map((record) => {
    const [key = '', ...value] = record.split('\n');
    return [key, value.length > 0 ? value.join('\n') : 'true'];
  });

function configEntry([key, value]: readonly [string, string]): string {
  const [section, ...subsection] = key.split('.');
  const name = subsection.pop();
  return `[${section}${subsection.length > 0 ? ` ${quote(subsection.join('.'))}` : ''}]\n\t${name} = ${quote(value)}\n`;
}

/** In the form of a git configuration file. */
export const configText = (settings: ReadonlyArray<readonly [string, string]>): string =>
  settings.map(configEntry).join('');
