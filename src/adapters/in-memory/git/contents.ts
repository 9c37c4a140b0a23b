import * as Effect from 'effect/Effect';
import { sightings } from '../../../core/redact/search.ts';
import type { GitService } from '../../../services/git.ts';
import { ignoredAs, ignoreRulesOf } from './ignore.ts';
import type { Objects } from './objects.ts';

export function contentOperations(
  objects: Objects,
): Pick<GitService, 'holding' | 'eachBlob' | 'ignoredBy' | 'commitsSince'> {
  return {
    holding: (tree, values) =>
      Effect.map(objects.listingOf(tree), (listing) => {
        const texts = [...listing.values()].map((entry) => `${objects.bytesOf(entry) ?? ''}`);
        const held = (value: string): boolean =>
          texts.some((text) => text.includes(value) && sightings(text, [value]).length);
        return values.filter(held);
      }),

    eachBlob: (ids, visit) =>
      Effect.forEach(
        ids,
        (id) => {
          const content = objects.bytesOf({ path: '', mode: '100644', id });
          return content ? visit(id, content) : Effect.void;
        },
        { discard: true },
      ),

    ignoredBy: (tree, paths) =>
      Effect.map(objects.listingOf(tree), (listing) => {
        const rules = [...listing.values()]
          .filter(({ path }) => /(^|\/)\.gitignore$/.test(path))
          .sort((a, b) => a.path.length - b.path.length)
          .flatMap((entry) => ignoreRulesOf(entry.path.replace(/\/?\.gitignore$/, ''), `${objects.bytesOf(entry)}`));
        return paths.filter((path) => ignoredAs(rules, path));
      }),

    commitsSince: (base, tip) =>
      Effect.gen(function* () {
        const lineageOf = (commit: string): Set<string> => {
          const lineage = new Set([commit]);
          for (const each of lineage)
            for (const parent of objects.commits.get(each)?.parents ?? []) lineage.add(parent);
          return lineage;
        };
        const [old, all] = [
          lineageOf(yield* objects.requireCommit(base)),
          lineageOf(yield* objects.requireCommit(tip)),
        ];
        return [...objects.commits]
          .filter(([id]) => all.has(id) && !old.has(id))
          .map(([id, { parents, message }]) => ({ id, parents, message }));
      }),
  };
}
