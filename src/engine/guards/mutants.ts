import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { type Census, failuresIn, newFailures, ranIn } from '../../core/census/census.ts';
import {
  type FunctionTrial,
  inOrderOfTrial,
  mutantConcerns,
  needsTrial,
  notTried,
  untriedIn,
} from '../../core/guards/function-trials.ts';
import {
  applyMutant,
  type Fate,
  fateOf,
  hardCodedLine,
  leavesMutantBuilt,
  MUTANTS_TRIED,
  type MutantRun,
  mutantBudgetMs,
  mutantTimeoutMs,
  namesInTest,
  otherTestFiles,
  withoutLinters,
} from '../../core/guards/mutants.ts';
import { MUTANTS, type TriedMutant, unwitnessedReasons, WITNESS } from '../../core/guards/proof.ts';
import { isProgram, isProgramText, isSourceText } from '../../core/guards/witness.ts';
import type { TreeId } from '../../core/primitives.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import type { ChangedFunction } from '../../core/syntax/source-change.ts';
import { isTestPath } from '../../core/test-side/table.ts';
import { some } from '../../core/text.ts';
import { pathsOf, type TreeEdit } from '../../core/tree.ts';
import { checksOf, withPrerequisites } from '../../core/work/evidence.ts';
import { verdictsOf } from '../../core/work/gate.ts';
import { settledInFeatures, witnessesOf } from '../../core/work/proof.ts';
import { Git } from '../../services/git.ts';
import { censusOf } from '../checks/stored-census.ts';
import { textsIn } from '../git/trees.ts';
import { collect, type Program } from '../program.ts';
import { activity } from '../progress.ts';
import { type ChangeSurvey, type CodeChange, surveyChange } from './change.ts';
import type { Guard, GuardContext, GuardReport } from './guard.ts';
import { literalsIn } from './parse.ts';

/** A check that runs tests, as it went on the candidate. */
interface Suite {
  readonly validation: Validation;
  readonly census: Census | null;
  readonly durationMs: number;
  /** Its tests that fail without the change. */
  readonly witnesses: ReadonlyArray<string>;
}

/** The witnesses first, since they are the likeliest to notice. A linter would notice any mutant. */
const suitesOf = ({ work }: GuardContext, { side }: ChangeSurvey): Program<ReadonlyArray<Suite>> =>
  Effect.gen(function* () {
    const witnesses = new Map((witnessesOf(work) ?? []).map(({ check, tests }) => [check, tests]));
    const all = yield* collect(checksOf(work), ({ validation, after }) =>
      Effect.gen(function* () {
        if (!after || (side.staticChecks.includes(validation.id) && !after.census)) return [];
        const { duration_ms: durationMs } = after;
        return [
          { validation, census: yield* censusOf(after), durationMs, witnesses: witnesses.get(validation.id) ?? [] },
        ];
      }),
    );
    const rank = ({ validation, census }: Suite): number =>
      (witnesses.has(validation.id) ? 0 : 2) + (census && ranIn(census.totals) ? 0 : 1);
    return all.sort((a, b) => rank(a) - rank(b) || a.durationMs - b.durationMs);
  });

/** Below this, a run is mostly the start of its runner. */
const WORTH_NARROWING_MS = 2000;

/** The candidate without the test files that it leaves alone, if a run of that is likely to be much shorter. */
const withChangedTestsOnly = (
  { candidate }: GuardContext,
  { tests }: ChangeSurvey,
  [first]: ReadonlyArray<Suite>,
): Program<TreeId | null> =>
  Effect.gen(function* () {
    if (!first?.witnesses.length || first.durationMs < WORTH_NARROWING_MS) return null;
    const changed = pathsOf(tests.filter(({ path, after }) => after && isSourceText(path)));
    const all = pathsOf(yield* Git.files(candidate.tree));
    const others = otherTestFiles(all, yield* textsIn(candidate.tree, changed), isTestPath);
    if (!changed.length || !others.length) return null;
    return yield* Git.edit(
      candidate.tree,
      others.map((path) => ({ path, remove: true })),
    );
  });

type FileEdit = Extract<TreeEdit, { readonly content: unknown }> & { readonly content: string };

/** Gives the ID of the check that noticed a mutant, or else its fate. */
type Judge = (edit: FileEdit) => Program<{ readonly fate: Fate; readonly by: string | null }>;

/** One test failed, and not one that needs the change. It may be flaky, so it has to fail again. */
function mayBeChance(path: string, ran: MutantRun, { census, witnesses }: Suite): boolean {
  const failed = newFailures(census, ran.census);
  return (
    failed.length === 1 &&
    !failed.some(({ name }) => witnesses.includes(name)) &&
    fateOf(path, ran, census) === 'noticed'
  );
}

const judgeFor = (context: GuardContext, survey: ChangeSurvey, suites: ReadonlyArray<Suite>): Program<Judge> =>
  Effect.gen(function* () {
    const { work, candidate, tryOut } = context;
    const durations = new Map(checksOf(work).map(({ validation, after }) => [validation.id, after?.duration_ms ?? 0]));
    const run = (tree: TreeId, { validation }: Suite): Program<MutantRun | null> =>
      Effect.gen(function* () {
        const limited = withPrerequisites(work, [validation]).map((each) => ({
          ...each,
          timeout_ms: Math.min(each.timeout_ms, mutantTimeoutMs(durations.get(each.id) ?? 0)),
        }));
        const results = yield* tryOut(tree, limited);
        // A suite that leaves files is a prerequisite too, and is judged in its own turn.
        const isSuite = (id?: string): boolean => suites.some((it) => it.census && it.validation.id === id);
        const isBuilt = results.slice(0, -1).every((result, at) => {
          const id = limited[at]?.id ?? '';
          return isSuite(id) || leavesMutantBuilt(result, survey.side.staticChecks.includes(id));
        });
        return (isBuilt && results.at(-1)) || null;
      });

    let narrow = yield* withChangedTestsOnly(context, survey, suites);
    return (edit) =>
      Effect.gen(function* () {
        const [first] = suites;
        let isNarrowVoid = false;
        if (narrow && first) {
          const ran = yield* run(yield* Git.edit(narrow, [edit]), first);
          const failed = failuresIn(ran?.census ?? null);
          // Any other test may only miss a file that was taken away.
          if (
            ran &&
            fateOf(edit.path, ran, first.census) === 'noticed' &&
            failed.some(({ name }) => first.witnesses.includes(name))
          )
            return { fate: 'noticed', by: first.validation.id };
          isNarrowVoid = ran?.status !== 'passed';
        }
        const tree = yield* Git.edit(candidate.tree, [edit]);
        for (const suite of suites) {
          const once = yield* run(tree, suite);
          const ran = once && mayBeChance(edit.path, once, suite) ? yield* run(tree, suite) : once;
          const fate = ran ? fateOf(edit.path, ran, suite.census) : 'void';
          if (isNarrowVoid && fate !== 'void') narrow = null;
          if (fate !== 'survived') return { fate, by: fate === 'noticed' ? suite.validation.id : null };
        }
        return { fate: 'survived', by: null };
      });
  });

/** Tries a void mutant again with the linters off, and leaves them off once that has helped. */
function pastLinters(judge: Judge): Judge {
  let helps: boolean | undefined;
  return (edit) =>
    Effect.gen(function* () {
      const content = withoutLinters(edit.path, edit.content);
      if (content && helps) return yield* judge({ ...edit, content });
      const first = yield* judge(edit);
      if (first.fate !== 'void' || !content || helps === false) return first;
      const second = yield* judge({ ...edit, content });
      helps = second.fate !== 'void';
      return second;
    });
}

const MOST_TEST_FILES = 200;

/** The literals of the changed tests, and of the old ones that hold a literal on which the new code branches. */
const literalsOfTests = (
  { candidate }: GuardContext,
  { tests }: ChangeSurvey,
  targets: ReadonlyArray<Target>,
): Program<ReadonlyArray<ReadonlySet<string>>> =>
  Effect.gen(function* () {
    const branching = targets.filter(({ changed }) => changed.literalBranches.length);
    if (!branching.length) return [];
    const old = pathsOf(yield* Git.files(candidate.tree)).filter(isTestPath);
    const stems = branching.map(({ file }) => file.path.replace(/^.*\/|\.\w+$/g, ''));
    const isNear = (path: string): number => Number(stems.some((stem) => path.includes(stem)));
    const paths = [...new Set([...pathsOf(tests), ...old.toSorted((a, b) => isNear(b) - isNear(a))])];
    const texts = yield* textsIn(candidate.tree, paths.filter(isProgramText).slice(0, MOST_TEST_FILES));
    const names = branching.map(({ changed }) => changed.name.replace(/^.*\W/, ''));
    const changed = new Set(pathsOf(tests));
    const likely = Object.entries(texts).filter(
      ([path, text]) => changed.has(path) || isNear(path) || names.some((name) => text.includes(name)),
    );
    const inline = branching.flatMap(({ file }) =>
      file.source?.baseWithNewTests ? [[file.path, file.source.baseWithNewTests] as const] : [],
    );
    return yield* Effect.forEach([...likely, ...inline], ([path, text]) =>
      Effect.map(literalsIn(path, text), (found) => new Set(found)),
    );
  });

interface Target {
  readonly file: CodeChange;
  readonly changed: ChangedFunction;
}

/** So many may fail to compile before a function is given up. */
const MOST_VOID = 4;

const tryFunction = (
  { inProject }: GuardContext,
  judge: Judge,
  { file, changed }: Target,
  { hardCodedAt, isNamedInTests }: Pick<FunctionTrial, 'hardCodedAt' | 'isNamedInTests'>,
  hasTime: Effect.Effect<boolean>,
): Program<FunctionTrial> =>
  Effect.gen(function* () {
    const path = inProject(file.path);
    const tried: TriedMutant[] = [];
    const trial = { path, changed, hardCodedAt, isNamedInTests, tried };
    let voids = 0;
    for (const mutant of changed.mutants) {
      if (!(yield* hasTime)) return { ...trial, isCut: true };
      const { line, description } = mutant;
      yield* activity(`trying a mutant of ${changed.name}, at ${path}:${line}`);
      const content = applyMutant(file.source?.text ?? '', mutant);
      const { fate, by } = yield* judge({ path: file.path, content, executable: file.after?.mode === '100755' });
      if (fate === 'void') voids++;
      else tried.push({ path, line, function: changed.name, description, noticed_by: by });
      const isSettled = hardCodedAt === null ? by !== null || tried.length >= MUTANTS_TRIED : fate === 'survived';
      if (isSettled || voids >= MOST_VOID) break;
    }
    return { ...trial, isCut: false };
  });

/** The names in the changed tests, which are read only for an alias. */
const wordsOfTests = (
  { candidate }: GuardContext,
  { tests, sources }: ChangeSurvey,
  targets: ReadonlyArray<Target>,
): Program<ReadonlySet<string>> =>
  Effect.gen(function* () {
    if (!targets.some(({ changed }) => changed.kind === 'alias')) return new Set();
    const paths = pathsOf(tests).filter(isProgramText).slice(0, MOST_TEST_FILES);
    const inline = sources.flatMap(({ source }) => source?.baseWithNewTests ?? []);
    const texts = [...Object.values(yield* textsIn(candidate.tree, paths)), ...inline];
    return new Set(texts.flatMap(namesInTest));
  });

/** Would the tests notice if a changed function were wrong? */
export const mutants: Guard = {
  name: MUTANTS,
  check: (context) =>
    Effect.gen(function* () {
      const { work, inProject } = context;
      const { execution } = work.spec.workflow;
      const startMs = yield* Clock.currentTimeMillis;
      const none = (...untried: ReadonlyArray<string>): GuardReport => ({
        concerns: [],
        mutants: { duration_ms: 0, tried: [], untried },
      });
      // The operator's approval of that covers these too.
      if (verdictsOf(work).some(({ guard, outcome }) => guard === WITNESS && outcome === 'fail')) return none();

      const survey = yield* surveyChange(work);
      const [reasonFor, isSettled] = [unwitnessedReasons(work.unwitnessed), settledInFeatures(work)];
      const isExcused = (path: string): boolean => reasonFor(path) !== null || isSettled(path);
      const files = survey.code.filter(({ path, after }) => after && !isExcused(inProject(path)));
      // Written back, a byte that is not UTF-8 would be another.
      const isParsed = ({ source }: CodeChange): boolean => !!source?.language && !source.text.includes('\ufffd');
      const skipped = (why: string, isMeant: (file: CodeChange) => boolean): ReadonlyArray<string> => {
        const paths = pathsOf(files.filter(isMeant).filter(isProgram)).map(inProject);
        return paths.length ? [notTried(`in ${some(paths)}`, why)] : [];
      };
      const unread = [
        ...skipped('Assay has no parser that reads it', (file) => !isParsed(file)),
        ...skipped('it looks generated', (file) => isParsed(file) && !!file.source?.isGenerated),
      ];
      const targets = files
        .flatMap((file) => (isParsed(file) ? (file.source?.functions ?? []).map((changed) => ({ file, changed })) : []))
        .sort((a, b) => inOrderOfTrial(a.changed, b.changed));
      if (!targets.length) return none(...unread);
      // A faulty build would stay among the checkout's ignored files.
      if (!execution.clean_room) return none(...unread, notTried('at all', 'they need the clean room'));
      const suites = yield* suitesOf(context, survey);
      if (!suites.length) return none(...unread, notTried('at all', 'no check runs the code'));

      const budgetMs = execution.mutant_time_ms ?? mutantBudgetMs(suites.reduce((sum, it) => sum + it.durationMs, 0));
      const hasTime = Effect.map(Clock.currentTimeMillis, (nowMs) => nowMs - startMs < budgetMs);
      const [judge, literals] = [
        pastLinters(yield* judgeFor(context, survey, suites)),
        yield* literalsOfTests(context, survey, targets),
      ];
      const [all, words] = [targets.map(({ changed }) => changed), yield* wordsOfTests(context, survey, targets)];
      const trials: FunctionTrial[] = [];
      for (const target of targets) {
        const { changed } = target;
        const isNamedInTests = changed.kind === 'alias' && words.has(changed.name);
        if (!needsTrial({ changed, isNamedInTests }, all, trials)) continue;
        const known = { hardCodedAt: hardCodedLine(changed, literals), isNamedInTests };
        trials.push(yield* tryFunction(context, judge, target, known, hasTime));
      }
      return {
        concerns: mutantConcerns(trials),
        mutants: {
          duration_ms: (yield* Clock.currentTimeMillis) - startMs,
          tried: trials.flatMap(({ tried }) => tried),
          untried: [...unread, ...untriedIn(trials, budgetMs)],
        },
      };
    }),
};
