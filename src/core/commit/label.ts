// What stands before a subject's summary: the kind of the change, or the area that it lies in.

import { isTestPath } from '../test-side/table.ts';
import { baseName, foldersOf, parentOf } from '../tree.ts';
import type { Style } from './style.ts';
import { KINDS, type Kind, kindNamed, spellingsOf } from './subject.ts';

const KIND_OF_PATH: ReadonlyArray<readonly [Kind, (path: string) => boolean]> = [
  ['ci', (path) => /^\.(?:(?:github|gitea|forgejo)\/workflows\/|circleci\/|ci\/|gitlab-ci\.|travis\.)/.test(path)],
  ['test', isTestPath],
  ['docs', (path) => /\.(?:mdx?|rst|adoc)$|^docs?\/|(?:^|\/)(?:README|CHANGELOG|CHANGES|LICENSE)[^/]*$/.test(path)],
  [
    'build',
    (path) =>
      /^(?:package\.json|.*[.-]lock(?:\.\w+)?|go\.(?:mod|sum)|(?:Cargo|pyproject)\.toml|pom\.xml|requirements.*\.txt|Makefile|Dockerfile)$/.test(
        baseName(path),
      ),
  ],
  ['chore', (path) => path.startsWith('.')],
];

const kindOfPath = (path: string): Kind | null => KIND_OF_PATH.find(([, is]) => is(path))?.[0] ?? null;

/** The paths that a change is about: its code, without the tests and docs that go with it. */
export function mainPaths(paths: ReadonlyArray<string>): ReadonlyArray<string> {
  const code = paths.filter((path) => !kindOfPath(path));
  return code.length ? code : paths;
}

/** The kind of a change that has no code in it. Docs go with any other kind. */
export function kindOfPaths(paths: ReadonlyArray<string>): Kind | null {
  const kinds = paths.map(kindOfPath);
  return kinds.includes(null) ? null : (kinds.find((kind) => kind !== 'docs') ?? kinds[0] ?? null);
}

const KIND_OF_WORDS: ReadonlyArray<readonly [Kind, RegExp]> = [
  ['fix', /^(?:fix(?:e[sd])?|correct|repair|prevent|avoid|stop|handle|resolve|restore|don't|do not|never)\b/i],
  ['feat', /^(?:add(?:s|ed)?|support|implement|allow|introduce|create|enable|expose|provide|offer|let|new)\b/i],
  ['refactor', /^(?:refactor|rename|extract|simplify|move|split|inline|clean ?up|tidy|restructure|deduplicate)\b/i],
  ['perf', /^(?:speed up|optimi[sz]e)\b|\b(?:faster|performance)\b/i],
  ['chore', /^(?:bump|upgrade|release)\b/i],
  ['fix', /\b(?:bug|crash|panic|broken|wrong|incorrect|regression|leak|fail|throw|hang|typo)(?:e?s|ly)?\b/i],
  ['feat', /\b(?:support|option|flag)\b/i],
];

export const kindOfWords = (summary: string): Kind | null =>
  KIND_OF_WORDS.find(([, words]) => words.test(summary))?.[0] ?? null;

/** The repository's word for a kind of change. Releases hang on `feat` and `fix`, so neither passes for a chore. */
export function labelFor(kind: Kind, { form, labels, rules }: Style): string {
  const used = (wanted: Kind): string | undefined => labels.find((label) => kindNamed(label) === wanted);
  const [usual = ''] = labels;
  if (rules?.types.length) return used(kind) ?? used('chore') ?? KINDS.map(used).find(Boolean) ?? usual;
  if (rules) return kind === 'chore' && !used(kind) && used('build') ? 'build' : kind;
  const found = used(kind) ?? (kind === 'feat' || kind === 'fix' ? undefined : used('chore'));
  if (found) return found;
  if (form === 'emoji') return spellingsOf(kind).at(usual.startsWith(':') ? -1 : -2) ?? '';
  if (usual.length > 1 && usual === usual.toUpperCase()) return kind.toUpperCase();
  return /^[A-Z]/.test(usual) ? kind.replace(/^./, (letter) => letter.toUpperCase()) : kind;
}

const stemOf = (path: string): string => path.replace(/(?<=[^/])\.[^/]*$/, '');
const CONTAINER = /^(?:(?:src|lib|source|packages|crates|apps|libs|modules)(?:\/|$))+/;

/** Of the names in use, the closest that every path bears, as a folder or as its file's name. */
export function knownArea(names: ReadonlyArray<string>, paths: ReadonlyArray<string>): string | null {
  const depthIn = (path: string, name: string): number => {
    const at = `/${stemOf(path)}/`.toLowerCase().lastIndexOf(`/${name.toLowerCase()}/`);
    return at < 0 ? 0 : at + name.length;
  };
  const [first = ''] = paths;
  const fitting = names.filter((name) => paths.length && paths.every((path) => depthIn(path, name)));
  return fitting.toSorted((one, other) => depthIn(first, other) - depthIn(first, one))[0] ?? null;
}

/** An area made from the paths: the folder that has them all, or the one file's name. Empty if they lie far apart. */
export function newArea(names: ReadonlyArray<string>, paths: ReadonlyArray<string>): string {
  const [first = ''] = paths;
  const shared = foldersOf(first).findLast((folder) => paths.every((path) => path.startsWith(`${folder}/`))) ?? '';
  const folder = shared.replace(CONTAINER, '');
  const isPathLike = names.some((name) => name.includes('/'));
  const area = isPathLike ? folder : (folder.split('/')[0] ?? '');
  const alone = paths.every((path) => parentOf(path) === shared) ? stemOf(baseName(first)) : '';
  return (area || (paths.length === 1 ? alone : '')).replace(/[^\w./-]+/g, '-').replace(/^[.-]+|-+$/g, '');
}
