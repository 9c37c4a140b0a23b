import type { Reach } from '../hook/observation.ts';
import { type Argv, isAmong } from './launchers.ts';

export type Subject = Reach['judges'];

/** A command that judges the code. */
export interface Check {
  /** The same however it was launched, and whatever it was told to print. */
  readonly name: string;
  readonly reach?: Reach;
}

/** The words that make a task, a command or a script a check. `null` judges more than one thing. */
const CHECK_WORDS: ReadonlyArray<readonly [Subject | null, string]> = [
  ['tests', 'test tests runtest runtests spec specs unit e2e integration smoke coverage nextest pytest jest vitest'],
  ['types', 'typecheck typechecks types tsc mypy'],
  ['style', 'lint eslint clippy vet analyze credo'],
  ['build', 'build compile assemble'],
  [null, 'check checks verify validate ci qa precommit'],
];

/** A task with one of these words prepares, mends or serves: `test:watch`, `clean-build`, `generate-test-data`. */
const CHORES =
  'watch dev serve start clean install prepare setup init create new add gen generate seed update fixture fixtures data helper helpers deps publish docs';

/** Options that make a check print something, or wait, instead of judging. */
const JUDGES_NOTHING =
  /^(?:-h|--?help|--?version|--init|--dry-run|--dryrun|--just-print|--collect-?only|--co|--fixtures|--markers|--setup-plan|--?list(?:-?\w+)?|--show-?config|--print-config|--clear-?cache|--clean|--watch(?:all)?(?:=true)?|--exit-zero|--issues-exit-code=0)$/i;

/** The same, where the letter or the word means so to these programs alone. */
const IDLE_WORDS: ReadonlyArray<readonly [words: string, programs: string]> = [
  ['-n -q -t', 'make gmake just ninja'],
  ['-i --ignore-errors', 'make gmake'],
  ['-l', 'just task tox nox'],
  ['-v', 'tsc vue-tsc vitest eslint rspec'],
  ['-V', 'pytest mypy mocha'],
  ['-w', 'tsc vue-tsc vitest mocha'],
  ['list watch dev init', 'vitest tox'],
  ['-m', 'gradle'],
];

/** Options that change what a check prints, or how fast, and not what it judges. */
const COSMETIC =
  /^(?:--|-[qsvx]+|-j\d*|--(?:silent|quiet|verbose|run|ci|bail|noEmit|pretty|runInBand|coverage|(?:no-)?colou?r|nocapture|(?:test-)?reporter=\S*|tb=\S*|watch(?:All)?=false))$/;

const NARROWS =
  /^(?:[^-]|-[kmtg]\b|-D(?:it\.)?test=|--?(?:run=|lf|last-failed|changed|only|lib|filter|grep|test-?name))/i;
const EVERYTHING = '. ./... run discover test tests test/ tests/ spec';

const wordsOf = (name: string): string[] =>
  name
    .replace(/type[-_:]?check|check[-_:]?types/i, 'typecheck')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word !== '');

/** What a name such as `test:unit`, `checkTypes` or `run_tests` judges. `undefined` if it names no check. */
export function subjectOf(name: string): Subject | null | undefined {
  const words = wordsOf(name);
  if (words.some((word) => isAmong(CHORES, word))) return undefined;
  return CHECK_WORDS.find(([, names]) => words.some((word) => isAmong(names, word)))?.[0];
}

export function checkOf(named: Argv, rest: Argv, judges: Subject | null | undefined, mayBeWhole = true): Check | null {
  if (judges === undefined) return null;
  const telling = rest.filter((word) => !COSMETIC.test(word));
  const name = [...named, ...telling].join(' ');
  if (judges === null) return { name };
  const whole = mayBeWhole && !telling.some((word) => NARROWS.test(word) && !isAmong(EVERYTHING, word));
  return { name, reach: { judges, whole } };
}

/** `test` is all the tests, and `test:e2e` is some of them. */
export const taskCheck = (runner: string, task: string, rest: Argv): Check | null =>
  checkOf(
    [runner, task],
    rest,
    subjectOf(task),
    wordsOf(task).length === 1 && !isAmong('unit e2e integration smoke', task),
  );

export const judgesNothing = ([program, ...words]: Argv): boolean =>
  words.some(
    (word) =>
      JUDGES_NOTHING.test(word) ||
      IDLE_WORDS.some(([idle, programs]) => isAmong(idle, word) && isAmong(programs, program)),
  );
