import { repositoryOf, type Sample } from './repository.ts';

/** As setuptools-scm, hatch-vcs and their kin name the module that they write. */
const NAMED = /^(?!\s*#).*\b(?:version[-_]file|write_to)\s*=\s*["'](?:\.\/)?(\w[\w-]*(?:\/\w[\w.-]*)*\.py)["']/gm;

/** The untracked modules that a Python build writes its version to. The package cannot be imported without them. */
export function versionFilesOf(sample: Sample): ReadonlyArray<string> {
  const { first, text } = repositoryOf(sample);
  const named = [...text('pyproject.toml').matchAll(NAMED)].flatMap(([, path]) => path ?? []);
  return [...new Set(named)].filter((path) => !first(path));
}
