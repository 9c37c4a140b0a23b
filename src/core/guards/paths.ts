import { matcher } from '../globs.ts';
import { ALWAYS_PROTECTED } from '../places.ts';
import { some } from '../text.ts';
import { type Excuses, standingOf } from './excuses.ts';
import { type Concern, concern } from './verdict.ts';

/** Without globs of its own, `architecture_guard` watches the files that say what a project is made of. */
const STRUCTURE: ReadonlyArray<string> = [
  '**/{package.json,pyproject.toml,setup.py,Cargo.toml,go.mod,pom.xml,Dockerfile}',
  '**/{build,settings}.gradle{,.kts}',
  '**/migrations',
];

export function protectedPathConcerns(
  globs: ReadonlyArray<string>,
  touched: ReadonlyArray<string>,
  excuses: Excuses,
): ReadonlyArray<Concern> {
  const [always, listed] = [matcher(ALWAYS_PROTECTED), matcher(globs)];
  return touched
    .filter((path) => always(path) || listed(path))
    .map((path) => concern({ ...standingOf(excuses, path), message: `${path} is protected, and was changed.` }));
}

/** `updated` are the governance artifacts to which the executor really added something. */
export function architectureConcerns(
  globs: ReadonlyArray<string>,
  governance: ReadonlyArray<string>,
  { touched, updated }: { readonly touched: ReadonlyArray<string>; readonly updated: ReadonlyArray<string> },
  excuses: Excuses,
): ReadonlyArray<Concern> {
  if (updated.length) return [];
  const [sensitive, governs] = [matcher(globs.length ? globs : STRUCTURE), matcher(governance)];
  const lack = governance.length
    ? `no governance artifact (${some(governance)}) was updated`
    : 'the contract names no governance artifact to update';
  return touched
    .filter((path) => sensitive(path) && !governs(path))
    .map((path) =>
      concern({ ...standingOf(excuses, path), message: `${path} bears on the architecture, and ${lack}.` }),
    );
}
