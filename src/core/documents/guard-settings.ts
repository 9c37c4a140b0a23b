import type { GuardSetting } from '../spec/workflow.ts';
import { bare, keyName, keyOf } from './markdown/inline.ts';
import { type Entry, itemsIn } from './markdown/sections.ts';
import { pathList, pathsIn } from './paths.ts';
import { type Problems, quote } from './problems.ts';
import { toggle } from './settings.ts';
import { misspelt } from './spelling.ts';

const ON_BY_DEFAULT = ['test_integrity', 'protected_paths', 'secrets'];
const BUILT_IN = [...ON_BY_DEFAULT, 'architecture_guard'];

export const isGuardLine = (text: string): boolean => BUILT_IN.includes(keyOf(text)?.name ?? keyName(bare(text)));

/** The guards that are on. A name that is not built in is kept, since an embedder may supply it. */
export function readGuards(entries: ReadonlyArray<Entry>, problems: Problems): ReadonlyArray<GuardSetting> {
  const guards = new Map<string, ReadonlyArray<string>>(ON_BY_DEFAULT.map((name) => [name, []]));
  const lines = new Map<string, number>();
  for (const { text, line, children } of itemsIn(entries, problems)) {
    const label = keyOf(text) ?? keyOf(`${text}:`);
    const meant = label && misspelt(label.name, BUILT_IN);
    if (!label) {
      problems.add(line, `${quote(text)} names no guard.`, 'Write it as "- architecture_guard: `src/core/**`".');
    } else if (meant && meant !== label.name) {
      problems.add(line, `The guard ${quote(label.name)} is not known.`, `Did you mean "${meant}"?`);
    } else if (lines.has(label.name)) {
      const message = `The guard ${quote(label.name)} is already set on line ${lines.get(label.name)}.`;
      problems.add(line, message, 'Give all its globs in one item, separated by commas.');
    } else {
      lines.set(label.name, line);
      const switched = label.rest === '' ? true : toggle.read(label.rest);
      const inline = switched === undefined ? pathsIn({ text: label.rest, line }, problems) : [];
      if (switched === false) guards.delete(label.name);
      else guards.set(label.name, [...new Set([...inline, ...pathList(children, problems)])]);
    }
  }
  return Array.from(guards, ([name, paths]) => ({ name, paths }));
}
