import { matcher } from '../globs.ts';
import { isInstructionName } from '../instructions.ts';
import { OWN_SETTINGS } from '../places.ts';
import { some } from '../text.ts';
import { type Excuses, standingOf } from './excuses.ts';
import { type Concern, concern } from './verdict.ts';

/** Without globs of its own, `architecture_guard` watches the files that say what a project is made of. */
const STRUCTURE: ReadonlyArray<string> = [
  '**/{package.json,pyproject.toml,setup.py,Cargo.toml,go.mod,pom.xml,Dockerfile}',
  '**/{build,settings}.gradle{,.kts}',
  '**/migrations',
];

/** `instructions` are the changed paths from which agents take their instructions. */
export function protectedPathConcerns(
  globs: ReadonlyArray<string>,
  { touched, instructions }: { readonly touched: ReadonlyArray<string>; readonly instructions: ReadonlyArray<string> },
  excuses: Excuses,
): ReadonlyArray<Concern> {
  const [always, listed, instructs] = [matcher(OWN_SETTINGS), matcher(globs), new Set(instructions)];
  return touched
    .filter((path) => always(path) || listed(path) || instructs.has(path))
    .map((path) => {
      const isNamed = always(path) || listed(path) || isInstructionName('', path);
      const why = isNamed ? '' : " as part of the agents' instructions";
      return concern({ ...standingOf(excuses, path), message: `${path} is protected${why}, and was changed.` });
    });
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
