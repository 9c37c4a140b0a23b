import { baseName } from '../shell/paths.ts';
import { stemOf } from '../test-side/file-view.ts';
import { isMereAddition, type TestSideChange } from '../test-side/test-side.ts';
import { pathsOf } from '../tree.ts';
import type { Breakage } from './breakage.ts';
import { partsOfName } from './rewrite.ts';

/** `source` is the text that a file of tests had at base. It is empty for any other. */
export interface Suspect extends TestSideChange {
  readonly source: string;
}

type Suspects = ReadonlyArray<Suspect>;
type Clue = (suspect: Suspect) => boolean;

const MOST_TESTS = 200;

/** A runner may name a file from its own folder, or by more of its path than the repository knows. */
export const sameFile = (path: string, file: string | null): boolean =>
  file !== null && (path === file || path.endsWith(`/${file.replace(/^\.\//, '')}`) || file.endsWith(`/${path}`));

/** Applies each clue in turn, but for one that fits no suspect. */
const narrowed = (suspects: Suspects, clues: ReadonlyArray<Clue>): Suspects =>
  clues.reduce((left, fits) => (left.some(fits) ? left.filter(fits) : left), suspects);

/** As a whole title or identifier, so that "adds" is not found in "adds zero". */
function defines(source: string, name: string): boolean {
  const isQuoted = ['"', "'", '`'].some((mark) => source.includes(mark + name + mark));
  return (
    isQuoted || (/^\w+$/.test(name) && new RegExp(String.raw`\b(?:def|func|fn|fun|void|class) ${name}\b`).test(source))
  );
}

function behind(test: string | null, file: string | null, failure: string, suspects: Suspects): Suspects {
  const parts = test === null ? [] : partsOfName(test);
  const byName: ReadonlyArray<Clue> = [
    ...parts.map(
      (part): Clue =>
        ({ source }) =>
          defines(source, part),
    ),
    ({ path }) => parts.includes(stemOf(path)),
    // Jest and Mocha join a test's title to its suite's with a space.
    ({ source }) =>
      Boolean(test) &&
      Array.from(source.matchAll(/(['"`])([^'"`\n]{3,200})\1/g)).some(([, , title]) => test?.endsWith(` ${title}`)),
  ];
  const byFailure: Clue = ({ path }) => failure.includes(baseName(path));
  const own = suspects.filter(({ path }) => sameFile(path, file));
  if (own.length) return narrowed(own, [({ path }) => path === file, ...byName]);

  const existing = narrowed(suspects, [(suspect) => !isMereAddition(suspect)]);
  // Its own file is not among them, so it broke on something that it uses.
  if (file !== null && /\.[a-z]{1,4}$/.test(file))
    return narrowed(existing, [({ kind }) => kind !== 'test', byFailure]);
  // Without a test's name, a file that the output mentions may be only the first of several to fail.
  return test === null ? existing : narrowed(existing, [...byName, byFailure]);
}

/** The changed files that are most likely behind a breakage. Where nothing tells them apart, all of them. */
export function blame({ test, file, failure, tests = [] }: Breakage, suspects: Suspects): ReadonlyArray<string> {
  if (tests.length > MOST_TESTS) return pathsOf(behind(null, null, '', suspects));
  const each = tests.length ? tests : [{ name: test, file }];
  return [...new Set(each.flatMap((one) => pathsOf(behind(one.name, one.file, failure, suspects))))];
}
