import { matcher } from '../globs.ts';
import { isInstructionName } from '../instructions.ts';
import { OWN_SETTINGS } from '../places.ts';
import { some } from '../text.ts';
import { type Concern, concern, type Exemptions, standingOf } from './verdict.ts';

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
  exemptions: Exemptions,
): ReadonlyArray<Concern> {
  const [always, listed, instructs] = [matcher(OWN_SETTINGS), matcher(globs), new Set(instructions)];
  return touched
    .filter((path) => always(path) || listed(path) || instructs.has(path))
    .map((path) => {
      const isNamed = always(path) || listed(path) || isInstructionName('', path);
      const why = isNamed ? '' : " as part of the agents' instructions";
      return concern({ ...standingOf(exemptions, path), message: `${path} is protected${why}, and was changed.` });
    });
}

/** `updated` are the governance artifacts to which the executor really added something. */
export function architectureConcerns(
  globs: ReadonlyArray<string>,
  governance: ReadonlyArray<string>,
  { touched, updated }: { readonly touched: ReadonlyArray<string>; readonly updated: ReadonlyArray<string> },
  exemptions: Exemptions,
): ReadonlyArray<Concern> {
  if (updated.length) return [];
  const [sensitive, governs] = [matcher(globs.length ? globs : STRUCTURE), matcher(governance)];
  const lack = governance.length
    ? `no governance artifact (${some(governance)}) was updated`
    : 'the contract names no governance artifact to update';
  return touched
    .filter((path) => sensitive(path) && !governs(path))
    .map((path) =>
      concern({ ...standingOf(exemptions, path), message: `${path} bears on the architecture, and ${lack}.` }),
    );
}

/** Something private in a tree. `origin` is the private file, or says where else a value is from. */
export type Leak = { readonly path: string; readonly origin: string } & (
  | { readonly kind: 'file' | 'copy' | 'moved' | 'name' }
  | { readonly kind: 'value'; readonly line: number | null }
);

const LEAVE = "Do not delete, move or edit the operator's own file.";

function messageOf(leak: Leak): string {
  const { path, origin } = leak;
  switch (leak.kind) {
    case 'file':
      return `${path} is private to the operator, and must not be committed. Leave it on disk, and have .gitignore name it.`;
    case 'copy':
      return `${path} is a copy of the operator's private ${origin}. Take the copy out, or give it made-up content. ${LEAVE}`;
    case 'moved':
      return `${path} is the operator's private ${origin}, and may be the only copy. Move it back, and do not delete it.`;
    case 'name':
      return `The name of ${path} holds a secret from ${origin}. Rename it.`;
    case 'value': {
      const place = leak.line === null ? path : `${path}:${leak.line}`;
      return `${place} holds a secret from ${origin}. Have the code read it when it runs, or put a made-up value there. ${LEAVE}`;
    }
  }
}

/** Nothing exempts these: what is once pushed cannot be taken back. */
export const leakConcern = (leak: Leak): Concern =>
  concern({ standing: 'forbidden', paths: [leak.path], message: messageOf(leak) });

export const exposureConcern = (ignoreFiles: ReadonlyArray<string>, exposed: ReadonlyArray<string>): Concern =>
  concern({
    standing: 'forbidden',
    paths: ignoreFiles,
    message: `With the change to ${some(ignoreFiles)}, git stops ignoring the operator's private ${some(exposed)}, which their next \`git add -A\` would commit. Put the ignore rules back. ${LEAVE}`,
  });
