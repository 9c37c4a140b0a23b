import { defaultValidation } from '../../../src/core/spec/work-spec.ts';
import { FileView } from '../../../src/core/test-side/file-view.ts';
import { findTestSide } from '../../../src/core/test-side/find.ts';

/** The test side of some edits to a base, where `null` deletes. `kinds` and `putBack` are keyed by path. */
export function sideOf(commands, base, edits, more = {}) {
  const candidate = Object.fromEntries(Object.entries({ ...base, ...edits }).filter(([, text]) => text !== null));
  const viewOf = (files) => {
    const view = new FileView(Object.keys(files));
    for (const [path, text] of Object.entries(files)) view.load(path, text);
    return view;
  };
  const entry = (files, path) => (path in files ? { path, mode: '100644', id: files[path] } : null);
  const changes = Object.keys(edits).map((path) => ({
    path,
    before: entry(base, path),
    after: entry(candidate, path),
  }));
  const validations = [commands].flat().map((command) => defaultValidation(command, command));
  const side = findTestSide(
    { directory: '', validations, setup: [], globs: [], changes, ...more },
    { base: viewOf(base), candidate: viewOf(candidate) },
  );
  const byPath = (read) => Object.fromEntries(side.changes.map((change) => [change.path, read(change)]));
  return {
    ...side,
    kinds: byPath(({ kind }) => kind),
    putBack: byPath(({ putBack }) => putBack.content ?? putBack.id ?? null),
  };
}

/** The kinds that the files have when each of them is edited. */
export const kindsOf = (commands, files, more) =>
  sideOf(commands, files, Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `${text}\n`])), more)
    .kinds;

export const pkg = (scripts, more = {}) => `${JSON.stringify({ scripts, ...more }, null, 2)}\n`;
