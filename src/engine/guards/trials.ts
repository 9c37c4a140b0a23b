import * as Effect from 'effect/Effect';
import { lossesOf, pairTests } from '../../core/census/census.ts';
import {
  type Breakage,
  brokenIn,
  droppedFrom,
  hadNoTests,
  type ObservedRun,
  sameFile,
  silencedIn,
  type Trial,
} from '../../core/guards/breakage.ts';
import type { TreeId } from '../../core/primitives.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import { isMereAddition, type TestSide, type TestSideChange } from '../../core/test-side/test-side.ts';
import { excerpt } from '../../core/validation/outcome.ts';
import { checksOf, withPrerequisites } from '../../core/work/evidence.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { censusOf } from '../checks/stored-census.ts';
import type { Program } from '../program.ts';
import type { GuardContext } from './guard.ts';

const GIST_CHARS = 1200;

/** The validations on one tree, in which some of the test side is put back. */
export interface Round {
  readonly tree: TreeId;
  readonly trials: ReadonlyArray<Trial>;
}

/** Runs the checks with changes to the test side put back. */
export interface TrialRunner {
  /** The candidate against the base, with nothing put back. It runs nothing. */
  readonly asItIs: Round;
  readonly putBack: (changes: ReadonlyArray<TestSideChange>) => Program<Round>;
  /** How many tests of a trial go by another name on each run. */
  readonly varyingNames: (round: Round, trial: Trial) => Program<number>;
}

const observe = (result: ValidationResult): Program<ObservedRun> =>
  Effect.gen(function* () {
    const gist = excerpt((yield* Artifacts.get(result.log)) ?? '', GIST_CHARS);
    return { passed: result.status === 'passed', detail: result.detail, census: yield* censusOf(result), gist };
  });

export const trialRunnerFor = (context: GuardContext, side: TestSide): Program<TrialRunner> =>
  Effect.gen(function* () {
    const { work, candidate, changes: all, validate } = context;
    const isNew = (file: string | null): boolean => {
      const named = all.filter(({ path }) => sameFile(path, file));
      return named.length > 0 && named.every(({ before }) => !before);
    };
    // A base that ran no test may only have failed to start, so old tests that were changed are still tried.
    const changesOldTests = side.changes.some(({ before, kind }) => before && kind !== 'config');
    const hasTests = ({ base, putBack }: Trial): boolean => !hadNoTests(base) || !hadNoTests(putBack);
    const untried: Trial[] = [];
    for (const { validation, before, after } of checksOf(work)) {
      if (!before || !after) continue;
      const [base, now] = [yield* observe(before), yield* observe(after)];
      if (changesOldTests || !hadNoTests(base)) untried.push({ validation, base, putBack: now, candidate: now, isNew });
    }

    const treeWith = (changes: ReadonlyArray<TestSideChange>): Program<string> =>
      Git.edit(
        candidate.tree,
        changes.map((change) => change.putBack),
      );

    const run = (tree: TreeId, trials: ReadonlyArray<Trial>, fresh = false): Program<ReadonlyArray<Trial>> =>
      Effect.gen(function* () {
        if (!trials.length || (tree === candidate.tree && !fresh))
          return trials.map((trial) => ({ ...trial, putBack: trial.candidate }));
        const validations: ReadonlyArray<Validation> = withPrerequisites(
          work,
          trials.map(({ validation }) => validation),
        );
        const results = yield* validate({ purpose: 'put_back', tree, validations, fresh });
        return yield* Effect.forEach(trials, (trial) => {
          const result = results.find(({ id }) => id === trial.validation.id);
          return result
            ? Effect.map(observe(result), (putBack) => ({ ...trial, putBack }))
            : Effect.dieMessage('A validation has no result.');
        });
      });

    const putBack = (changes: ReadonlyArray<TestSideChange>): Program<Round> =>
      Effect.gen(function* () {
        const tree = yield* treeWith(changes);
        // A linter judges the tests too, so fixing them for it is no shortcut. Loosening its settings is.
        const isStatic = ({ validation, base }: Trial): boolean =>
          side.staticChecks.includes(validation.id) && !base.census;
        const linted = yield* run(
          yield* treeWith(changes.filter(({ kind }) => kind === 'config')),
          untried.filter(isStatic),
        );
        const tested = yield* run(
          tree,
          untried.filter((trial) => !isStatic(trial)),
        );
        // No test fails and yet the command does: it may only miss the new tests, as a coverage threshold would.
        const unclear = changes.some(isMereAddition)
          ? tested.filter((trial) => !trial.putBack.passed && !brokenIn(trial).length)
          : [];
        const retried = unclear.length
          ? yield* run(yield* treeWith(changes.filter((change) => !isMereAddition(change))), unclear)
          : [];
        const cleared = new Set(retried.flatMap((trial) => (trial.putBack.passed ? [trial.validation.id] : [])));
        const trials = tested.map((trial) =>
          cleared.has(trial.validation.id) ? { ...trial, putBack: { ...trial.putBack, passed: true } } : trial,
        );
        return { tree: cleared.size ? candidate.tree : tree, trials: [...trials, ...linted].filter(hasTests) };
      });

    const varyingNames = ({ tree }: Round, trial: Trial): Program<number> =>
      Effect.gen(function* () {
        const [before, first] = [trial.base.census, trial.putBack.census];
        if (!before || !first || !trial.putBack.passed) return 0;
        const { gone, arrived } = lossesOf(before, first);
        if (!gone.length || gone.length > arrived.length) return 0;
        if (side.touchesInlineTests) return arrived.length;
        const [again] = yield* run(tree, [trial], true);
        return pairTests(first.tests, again?.putBack.census?.tests ?? first.tests).gone.length;
      });

    return { asItIs: { tree: candidate.tree, trials: untried.filter(hasTests) }, putBack, varyingNames };
  });

/** The changes to the test side that account for all the breakage. */
export interface Explanation {
  readonly standing: 'allowed' | 'approvable';
  readonly kept: ReadonlyArray<TestSideChange>;
  /** The candidate with every other change put back. */
  readonly round: Round;
}

const isSound = ({ trials }: Round): boolean =>
  trials.every((trial) => trial.putBack.passed && !brokenIn(trial).length && !droppedFrom(trial.putBack, trial).length);

/**
 * Finds out by running whether the exempt changes are the ones that broke the old tests: they are if all is well once
 * every other change is put back. So declaring one file covers nothing that was done to another.
 */
export const explain = (
  { exemptions, inProject }: GuardContext,
  runner: TrialRunner,
  changes: ReadonlyArray<TestSideChange>,
): Program<Explanation | null> =>
  Effect.gen(function* () {
    const allowed = ({ path }: TestSideChange): boolean => exemptions.allows(inProject(path));
    const declared = (change: TestSideChange): boolean =>
      allowed(change) || exemptions.reasonFor(inProject(change.path)) !== null;
    const attempts: ReadonlyArray<readonly [Explanation['standing'], ReadonlyArray<TestSideChange>]> = [
      ['allowed', changes.filter(allowed)],
      ['approvable', changes.filter(declared)],
      // A rewritten test may need a new helper, which nobody thinks to declare.
      [
        'approvable',
        exemptions.declarations.length ? changes.filter((change) => declared(change) || isMereAddition(change)) : [],
      ],
    ];
    let keptBefore = 0;
    for (const [standing, kept] of attempts) {
      if (kept.length <= keptBefore || !kept.some(declared)) continue;
      keptBefore = kept.length;
      const round = yield* runner.putBack(changes.filter((change) => !kept.includes(change)));
      if (isSound(round)) return { standing, kept, round };
    }
    return null;
  });

/** A failure may have ended the put-back run early. This one reached every test, so it shows any that were silenced. */
export function silencedBeside({ kept, round }: Explanation): ReadonlyArray<Breakage> {
  if (kept.some(({ kind }) => kind !== 'test')) return [];
  const elsewhere = ({ file }: Breakage): boolean =>
    file !== null && /\.\w{1,4}$/.test(file) && !kept.some(({ path }) => sameFile(path, file));
  return round.trials.flatMap((trial) => silencedIn(trial, Infinity, false)).filter(elsewhere);
}
