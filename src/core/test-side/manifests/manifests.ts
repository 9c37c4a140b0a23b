import { nameOf, stemOf } from '../file-view.ts';
import type { Reach } from '../reach/reach.ts';
import { packageJson, packageLock } from './package-json.ts';
import { goMod, gradle, packageManagerSettings, pom, setupCfg, viteConfig } from './passages.ts';
import { recipeFile, withNewSources } from './recipes.ts';
import { cargoToml, pyproject } from './toml.ts';

/** Gives `after` with its test-side entries as in `before`, and `after` itself if none differs. No file is `''`. */
export type Restorer = (before: string, after: string, path: string, reach: Reach) => string;

const RESTORERS: ReadonlyArray<readonly [RegExp, Restorer]> = [
  [/^package\.json$/, packageJson],
  [/^(?:package-lock|npm-shrinkwrap)\.json$/, packageLock],
  [/^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/, packageManagerSettings],
  [/^vite\.config\.[cm]?[jt]s$/, viteConfig],
  [/^pyproject\.toml$/, pyproject],
  [/^setup\.cfg$/, setupCfg],
  [/^Cargo\.toml$/, cargoToml],
  [/^go\.mod$/, goMod],
  [/^pom\.xml$/, pom],
  [/^(?:build|settings)\.gradle(?:\.kts)?$/, gradle],
];

/** For a file that serves both the product and the checks. */
export function restorerOf(path: string, reach: Reach): Restorer | undefined {
  const recipes = reach.recipes.get(path);
  if (recipes) return (before, after) => recipeFile(before, after, recipes);
  if (reach.files.has(path) && /^(?:build|compile)$/.test(stemOf(path))) return withNewSources;
  return RESTORERS.find(([name]) => name.test(nameOf(path)))?.[1];
}
