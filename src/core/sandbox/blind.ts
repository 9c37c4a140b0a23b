// What is kept from an examiner, which must not see the change.
import { foldersOf, isWithin } from '../tree.ts';
import { withInstallation } from './tools.ts';
import { type Machine, trailOf, type View } from './view.ts';

/** Of tools that lie in a checkout, only installed packages. `PATH` or `PYTHONPATH` may well lead to its source. */
export function withoutSources(machine: Machine, tools: ReadonlyArray<string>): ReadonlyArray<string> {
  const isInstalled = (path: string): boolean =>
    /\/node_modules(?:\/|$)/.test(path) || foldersOf(`${path}/`).some((each) => machine.kindOf(`${each}/pyvenv.cfg`));
  return tools.filter((tool) => {
    const { end } = trailOf(machine, tool);
    return isInstalled(end) || !machine.checkouts.some((top) => isWithin(end, top));
  });
}

/**
 * Hides each place in which Assay, git or Codex keeps the work's files, and gives those places. Whatever is shown
 * afterwards is an exception to them, as are the files on the agent's command line.
 */
export function hideTheWork(
  machine: Machine,
  view: View,
  words: ReadonlyArray<string>,
  hasOwnSandbox: boolean,
): ReadonlyArray<string> {
  const { checkouts, gitDir, assayHome, env, home } = machine;
  // These hold every patch of an executor. A Codex that runs inside Assay's sandbox must write there itself.
  const transcripts = hasOwnSandbox ? [`${env.CODEX_HOME ?? `${home}/.codex`}/sessions`] : [];
  const places = [...checkouts, gitDir, assayHome, ...transcripts].filter((path) => machine.kindOf(path));
  // The outer ones first, since what is already hidden needs no rule.
  for (const path of places.toSorted((a, b) => a.length - b.length)) view.hide(path);
  for (const word of words.filter((each) => /^(?:file|program)$/.test(machine.kindOf(each) ?? ''))) {
    const packages = /^.*?\/node_modules(?=\/)/.exec(word)?.[0] ?? word;
    for (const path of [packages, ...withoutSources(machine, withInstallation(machine, word))]) view.show(path);
  }
  return places.map((path) => trailOf(machine, path).end);
}
