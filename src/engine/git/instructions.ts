import * as Effect from 'effect/Effect';
import { importsOf, isInstructionName, isMemoryFile, pathNamedIn } from '../../core/instructions.ts';
import { foldersOf, isWithin, type TreeEntry, withinAny } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';

/** A path that instructions lead to, and the name by which an agent knows it: a link's target has the link's. */
interface Lead {
  readonly path: string;
  readonly seenAs: string;
  /** A folder is not imported, but a link to one brings all that is in it. */
  readonly isImport: boolean;
}

/** As in the kernel, so that links in a circle end. */
const MOST_HOPS = 40;

/** Where one step leads from a path: through a link, to the files in a folder, or to a file's imports. */
const leadsFrom = (base: string, entries: ReadonlyMap<string, TreeEntry>, lead: Lead): Program<ReadonlyArray<Lead>> =>
  Effect.gen(function* () {
    const { path, seenAs, isImport } = lead;
    const textOf = (file: string): Program<string> => Effect.map(Git.read(base, [file]), ([text]) => text ?? '');
    const link = [...foldersOf(path), path].find((each) => entries.get(each)?.mode === '120000');
    if (link) {
      const target = pathNamedIn(link, yield* textOf(link));
      return target ? [{ ...lead, path: target + path.slice(link.length) }] : [];
    }
    if (!entries.has(path)) {
      const inside = isImport ? [] : [...entries.keys()].filter((each) => isWithin(each, path));
      return inside.map((each) => ({ path: each, seenAs: seenAs + each.slice(path.length), isImport }));
    }
    if (entries.get(path)?.mode === '160000' || !(isImport || isMemoryFile(seenAs))) return [];
    const text = yield* textOf(path);
    const imports = [...importsOf(path, text), ...importsOf(seenAs, text)];
    return imports.map((each) => ({ path: each, seenAs: each, isImport: true }));
  });

/**
 * Tells whether a change to a path changes what agents are told: by its name, or because the base's instructions import
 * it or link to it. A new import or link is itself such a change. Paths are relative to the top of the repository.
 */
export const instructionsIn = (base: string, directory: string): Program<(path: string) => boolean> =>
  Effect.gen(function* () {
    const files = yield* Git.files(base);
    let leads: ReadonlyArray<Lead> = files
      .filter(({ path }) => isInstructionName(directory, path))
      .map(({ path }) => ({ path, seenAs: path, isImport: false }));
    const entries = new Map(leads.length ? files.map((entry) => [entry.path, entry]) : []);
    const known = new Map<string, Lead>();
    for (let hops = 0; leads.length && hops < MOST_HOPS; hops++) {
      const found: Lead[] = [];
      for (const lead of leads) {
        const key = JSON.stringify([lead.path, lead.isImport, isMemoryFile(lead.seenAs)]);
        if (!known.has(key)) found.push(...(yield* leadsFrom(base, entries, lead)));
        known.set(key, lead);
      }
      leads = found;
    }
    const reached = [...known.values()];
    // A link in the place of a folder on the way would lead elsewhere.
    const onTheWay = new Set(reached.flatMap(({ path }) => [path, ...foldersOf(path)]));
    const isLinked = withinAny(reached.flatMap(({ path, isImport }) => (isImport ? [] : [path])));
    return (path) => isInstructionName(directory, path) || onTheWay.has(path) || isLinked(path);
  });
