// What in a checkout git may run, outside any sandbox, when the user or an editor calls it.
import { foldersOf, tidyPath } from '../tree.ts';
import { userPath } from './tools.ts';
import type { Machine } from './view.ts';

const SUBMODULE_DEPTH = 4;

/** The folders of a checkout's submodules, and of theirs. */
function submodulesIn(machine: Machine, top: string, depth = SUBMODULE_DEPTH): ReadonlyArray<string> {
  const declared = (depth && machine.textOf(`${top}/.gitmodules`)) || '';
  const paths = [...declared.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s])/gm)].map(([, path = '']) =>
    tidyPath(path),
  );
  const inside = new Set(paths.filter((path) => path && !path.startsWith('..')));
  return [...inside].flatMap((path) => [`${top}/${path}`, ...submodulesIn(machine, `${top}/${path}`, depth - 1)]);
}

/** Its own `.git`, and those of its submodules. Git runs the programs that their settings name. */
export const gitFoldersIn = (machine: Machine, top: string): ReadonlyArray<string> =>
  [top, ...submodulesIn(machine, top)].map((folder) => `${folder}/.git`);

/** A `.git` could be planted in these. */
export const emptySubmodulesIn = (machine: Machine, top: string): ReadonlyArray<string> =>
  submodulesIn(machine, top).filter((folder) => !machine.children(folder).length);

const RUNS_A_PROGRAM =
  /^[ \t]*(?:clean|smudge|process|textconv|driver|fsmonitor|sshCommand|helper|askPass|program)[ \t]*=(.*)$/gim;

/** The files in a checkout that the user's git settings name as programs, each with the folders that lead to it. */
export function filterScriptsIn(
  machine: Machine,
  top: string,
): ReadonlyArray<{ readonly file: string; readonly folders: ReadonlyArray<string> }> {
  const { gitDir, env, home } = machine;
  const files = [
    `${gitDir}/config`,
    env.GIT_CONFIG_GLOBAL ?? `${home}/.gitconfig`,
    userPath(machine, '.config/git/config'),
  ];
  const lines = files.flatMap((file) => [...(machine.textOf(file) ?? '').matchAll(RUNS_A_PROGRAM)]);
  // A command may hold quotes, or start a path with `$(git rev-parse --show-toplevel)`.
  const words = lines.flatMap(([, command = '']) => command.split(/[\s"'\\();|&=!]+/));
  const paths = new Set(words.map((word) => tidyPath(word.replace(`${top}/`, ''))));
  return [...paths].flatMap((path) => {
    const kind = path && !path.startsWith('..') ? machine.kindOf(`${top}/${path}`) : null;
    if (kind !== 'file' && kind !== 'program') return [];
    return { file: `${top}/${path}`, folders: foldersOf(path).map((folder) => `${top}/${folder}`) };
  });
}
