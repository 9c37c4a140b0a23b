// Finds the product's code in places that are taken for tests, docs or examples.
import { foldersOf, joinPath, parentOf, tidyPath } from '../tree.ts';

const BY_PATH = /\b(?:from|import|require)\s*\(?\s*['"](\.[^'"\n]+)['"]/g;
const BY_MODULE = /^[ \t]*(?:from \.*([\w.]*) import \(?\s*([\w, ]+)|import ([\w.]+))/gm;
const BY_PACKAGE = /^(?:import)?[ \t]+(?:[\w.]+ )?"[^"/\n]+\/([^"\n]+)"\r?$/gm;

/** These build or try the product, and may load anything. */
const TOOLING = /(?:^|\/)(?:scripts?|tools?)\/|\.(?:config|stories)\.\w+$|(?:^|\/)setup\.py$/;

const moduleOf = (path: string): string =>
  path.endsWith('.go')
    ? parentOf(path)
    : path.replace(/\.(?:[cm]?[jt]sx?|py)$/, '').replace(/\/(?:index|__init__)$/, '');

/** A name may be meant from any folder above the file, and a Go package from any part of its import path. */
function modulesNamedIn(path: string, text: string): ReadonlyArray<string> {
  const fromAbove = (name: string): ReadonlyArray<string> =>
    ['', ...foldersOf(path)].map((folder) => joinPath(folder, name));
  if (path.endsWith('.py')) {
    return [...text.matchAll(BY_MODULE)].flatMap(([, from = '', names = '', whole]) =>
      [whole ?? from, ...(names.match(/\w+/g) ?? []).map((name) => `${from}.${name}`)].flatMap((name) =>
        fromAbove(name.replace(/^\./, '').replaceAll('.', '/')),
      ),
    );
  }
  if (path.endsWith('.go')) {
    return [...text.matchAll(BY_PACKAGE)].flatMap(([, name = '']) =>
      name.split('/').flatMap((_, at, parts) => fromAbove(parts.slice(at).join('/'))),
    );
  }
  return [...text.matchAll(BY_PATH)].map(([, name]) => moduleOf(tidyPath(joinPath(parentOf(path), name ?? ''))));
}

type Texts = Readonly<Record<string, string>>;

/** Those of the `others` that the product imports, itself or through another of them. Both are texts by path. */
export function importedBy(product: Texts, others: Texts): ReadonlySet<string> {
  const found = new Set<string>();
  let importers = Object.entries(product).filter(([path]) => !TOOLING.test(path));
  while (importers.length) {
    const named = new Set(importers.flatMap(([path, text]) => modulesNamedIn(path, text)));
    importers = Object.entries(others).filter(([path]) => !found.has(path) && named.has(moduleOf(path)));
    for (const [path] of importers) found.add(path);
  }
  return found;
}
