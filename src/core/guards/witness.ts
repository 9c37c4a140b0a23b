// Which changes need a witness, and which failures on the base are one.
import { type Census, failuresIn, newFailures, newlyBarren, pairTests, type TestOutcome } from '../census/census.ts';
import { matcher } from '../globs.ts';
import { OWN_SETTINGS } from '../places.ts';
import { stemOf } from '../test-side/file-view.ts';
import { PRODUCT_FOLDER } from '../test-side/table.ts';
import { CHECKERS } from '../test-side/tools.ts';
import { baseName, type Change, relativeTo } from '../tree.ts';

const PROSE = /\.(?:md|mdx|markdown|rst|adoc|asciidoc|org|txt|png|jpe?g|gif|webp|svg|pdf)$/i;
const ABOUT_THE_PROJECT =
  /^(?:README|CHANGE(?:S|LOG)|HISTORY|NEWS|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT(?:ING|ORS)|CODEOWNERS|AGENTS|CLAUDE)(?:[-_][\w-]+)?(?:\.(?:md|rst|txt|adoc))?$/;
/** Programs read these. */
const TEXT_FOR_TOOLS = /(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.txt$|(?:^|\/)CMakeLists\.txt$/;

/** No test of the product could tell whether these changed. */
const isHousekeeping = matcher([
  ...OWN_SETTINGS,
  '{docs,doc,examples,example,bench,benches,benchmark,benchmarks}/**/*',
  '**/{.github,.gitlab,.circleci,.vscode,.idea,.changeset,.claude,.codex}',
  '**/.{gitignore,gitattributes,gitkeep,editorconfig,mailmap,travis.yml,gitlab-ci.yml,readthedocs.y*ml}',
  ...[...CHECKERS.values()].flatMap(({ files }) => files.flatMap((it) => (it.includes('js}config') ? [] : `**/${it}`))),
]);

/** Whether a file outside the test side may bear on what the product does. Prose among the sources may be a template. */
export function isCodePath(directory: string, path: string): boolean {
  const own = relativeTo(directory, path) ?? path;
  if (isHousekeeping(own) || ABOUT_THE_PROJECT.test(baseName(own))) return false;
  const folders = own.split('/').slice(0, -1);
  const isAmongSources =
    folders.some((it) => PRODUCT_FOLDER.test(it) || /^(?:templates|prompts)$/.test(it)) &&
    !folders.some((it) => /^docs?$/.test(it));
  return !PROSE.test(own) || TEXT_FOR_TOOLS.test(own) || isAmongSources;
}

/** Other files may be large data, and are not read. */
export const isSourceText = (path: string): boolean =>
  /\.(?:[cm]?[jt]sx?|pyi?|go|rs|java|kts?|scala|groovy|gradle|c|cc|cpp|h|hpp|cs|swift|dart|rb|php|pl|lua|exs?|sh|bash|zsh|sql|css|scss|vue|svelte|toml|ya?ml|ini|cfg)$/.test(
    path,
  );

export const isProgramText = (path: string): boolean =>
  isSourceText(path) && !/\.(?:css|scss|toml|ya?ml|ini|cfg|gradle)$/.test(path);

/** A program in any language, whether or not Assay reads it. */
export const isProgram = ({ path, after }: Change): boolean =>
  isProgramText(path) ||
  /\.(?:cxx|m|mm|fs|vb|hs|ml|clj[cs]?|erl|elm|zig|nim|jl|[rR]|pm|pyx|pyw|ps1|bat|fish|awk|sol|astro|coffee)$/.test(
    path,
  ) ||
  (after?.mode === '100755' && !baseName(path).includes('.'));

const IN_DIST = /(?:^|\/)dist\//;

/** A committed build, which follows one of the `changed` sources. The next build would write over a mutant in it. */
export const isBuildOutput = ({ path, before }: Change, changed: ReadonlyArray<string>): boolean =>
  IN_DIST.test(path) &&
  changed.some((it) => !IN_DIST.test(it) && isProgramText(it) && (before !== null || stemOf(it) === stemOf(path)));

export interface CheckRun {
  readonly passed: boolean;
  readonly census: Census | null;
}

const namesOf = (tests: ReadonlyArray<TestOutcome>): ReadonlyArray<string> => [
  ...new Set(tests.map(({ name }) => name)),
];

const passing = (census: Census | null): ReadonlyArray<TestOutcome> =>
  census?.tests.filter(({ outcome }) => outcome === 'passed') ?? [];

/** Those of the tests that the run does not have. */
const absentFrom = (census: Census | null, tests: ReadonlyArray<TestOutcome>): ReadonlyArray<TestOutcome> =>
  pairTests(census?.tests ?? [], tests).fresh;

/** What a run without the change shows. */
export interface Redness {
  /** The tests that fail or cannot load there, and pass on the candidate. */
  readonly tests: ReadonlyArray<string>;
  /** The base's own run was red in the same way, or the failure is in a test that the base does not have. */
  readonly isConfirmed: boolean;
}

/** `null` if the run fails in no way that the candidate does not. Under `no-worse` the candidate has failures too. */
export function rednessOf(without: CheckRun, base: CheckRun, candidate: CheckRun): Redness | null {
  if (without.passed) return null;
  const green = passing(candidate.census);
  const failed = newFailures(candidate.census, without.census);
  const turned = candidate.census?.named ? pairTests(failed, green).pairs.map(([, test]) => test) : failed;
  const isBroken = newlyBarren(candidate.census, without.census, 'broken').length > 0;
  const [before, after] = [without.census?.totals.failed, candidate.census?.totals.failed ?? 0];
  if (after && !turned.length && !isBroken && before !== undefined && before <= after) return null;

  const added = base.census?.named === false ? [] : absentFrom(base.census, green);
  const unloaded = isBroken || !without.census ? absentFrom(without.census, added) : [];
  const tests = [...turned, ...unloaded];
  const isNew = (test: TestOutcome): boolean => !!base.census && added.includes(test);
  const failedBefore = namesOf(failuresIn(base.census));
  const isRedAgain =
    !base.passed &&
    (!turned.length || !failedBefore.length || namesOf(failed).some((name) => failedBefore.includes(name)));
  return {
    // The new ones say most about the change.
    tests: namesOf([...tests.filter(isNew), ...tests]),
    isConfirmed: isRedAgain || tests.some(isNew),
  };
}

/** What two red runs of one tree agree on. `null` if different tests failed, as they do by chance. */
export function agreed(first: Redness, second: Redness | null): ReadonlyArray<string> | null {
  if (!second) return null;
  const both = first.tests.filter((name) => second.tests.includes(name));
  return both.length || !first.tests.length || !second.tests.length ? both : null;
}

/** Tests inside source files go when the source does, so the base cannot even be asked about them. */
export function inlineWitnesses(without: CheckRun, candidate: CheckRun): ReadonlyArray<string> {
  if (!without.census?.named || !candidate.census?.named) return [];
  const { gone, fresh } = pairTests(without.census.tests, candidate.census.tests);
  const added = fresh.filter(({ outcome }) => outcome === 'passed');
  return added.length > gone.length ? namesOf(added) : [];
}
