import { foldersOf } from '../tree.ts';

const CARGO_UNIT = /^(.*?target\/(?:[^/]+\/){1,2})(\.fingerprint|build|deps)\/([^/]+?)[-/]([\da-f]{16})(?:[./]|$)/;
const CARGO_STATE = /^(.*?target\/)(?:CACHEDIR\.TAG$|\.rustc_info\.json$|(?:[^/]+\/){1,2}incremental\/)/;

export const isCargoManifest = (path: string): boolean => /(?:^|\/)Cargo\.toml$/.test(path);

/**
 * The files that a clean room must lose: all but what Cargo compiled from other people's packages, and the compiler's
 * own cache. Cargo goes by times and by what a build script declares, so what it made of the project can be stale.
 * `manifests` has the text of each `Cargo.toml`, by its path.
 */
export function perishable(
  untracked: ReadonlyArray<string>,
  manifests: Readonly<Record<string, string>>,
): ReadonlyArray<string> {
  const targets = Object.keys(manifests).map((path) => path.replace(/Cargo\.toml$/, 'target/'));
  if (!targets.length) return untracked;
  const names = Object.values(manifests).flatMap((text) => [...text.matchAll(/\bname\s*=\s*["']([^"']+)/g)]);
  const own = new Set(names.map(([, name]) => name));
  const foreign = new Set(
    untracked.flatMap((path) => {
      const [, profile, kind, name, hash] = CARGO_UNIT.exec(path) ?? [];
      return kind && kind !== 'deps' && !own.has(name) ? [`${profile}${hash}`] : [];
    }),
  );
  return untracked.filter((path) => {
    if (!targets.some((target) => path.startsWith(target))) return true;
    const [, profile, , , hash] = CARGO_UNIT.exec(path) ?? [];
    return !foreign.has(`${profile}${hash}`) && !CARGO_STATE.test(path);
  });
}

/** The fewest paths to delete so that the unwanted files go, and with them each folder that holds nothing else. */
export function removals(unwanted: ReadonlyArray<string>, kept: ReadonlyArray<string>): ReadonlyArray<string> {
  const needed = new Set(kept.flatMap(foldersOf));
  const widest = unwanted.map((path) => foldersOf(path).find((folder) => !needed.has(folder)) ?? path);
  // An empty folder, which has a closing slash, stays where it is to hold something that is kept.
  return [...new Set(widest)].filter((path) => !path.endsWith('/'));
}
