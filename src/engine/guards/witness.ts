import * as Effect from 'effect/Effect';
import { unwitnessedReasons, WITNESS, type Witness } from '../../core/guards/proof.ts';
import { concern } from '../../core/guards/verdict.ts';
import { agreed, type CheckRun, inlineWitnesses, rednessOf } from '../../core/guards/witness.ts';
import type { TreeId } from '../../core/primitives.ts';
import type { Validation } from '../../core/spec/work-spec.ts';
import { some } from '../../core/text.ts';
import { checksOf, withPrerequisites } from '../../core/work/evidence.ts';
import { settledInFeatures } from '../../core/work/proof.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { censusOf } from '../checks/stored-census.ts';
import { collect, type Program } from '../program.ts';
import { type ChangeSurvey, surveyChange } from './change.ts';
import type { Guard, GuardContext } from './guard.ts';

interface Check {
  readonly validation: Validation;
  readonly base: CheckRun;
  readonly candidate: CheckRun;
}

const runOf = (result: ValidationResult): Program<CheckRun> =>
  Effect.map(censusOf(result), (census) => ({ passed: result.status === 'passed', census }));

/** The test of a fix for a hang does hang without it, and nobody should wait out a whole timeout for that. */
function timeLimitMs(work: Work, { id, timeout_ms }: Validation): number {
  const { before, after } = checksOf(work).find(({ validation }) => validation.id === id) ?? {};
  const ended = [before, after].flatMap((result) =>
    result && result.status !== 'timed_out' ? result.duration_ms : [],
  );
  // Whole minutes, so that a pass can be reused.
  return Math.min(timeout_ms, Math.ceil((30_000 + 5 * Math.max(0, ...ended)) / 60_000) * 60_000);
}

const runOn = (
  { work, base, validate }: GuardContext,
  tree: TreeId,
  checks: ReadonlyArray<Check>,
): Program<ReadonlyMap<string, CheckRun>> =>
  Effect.gen(function* () {
    if (!checks.length) return new Map();
    const validations = withPrerequisites(
      work,
      checks.map(({ validation }) => validation),
    ).map((validation) => ({ ...validation, timeout_ms: timeLimitMs(work, validation) }));
    const results = yield* validate({ purpose: tree === base.tree ? 'base_again' : 'new_tests', tree, validations });
    return new Map(yield* Effect.forEach(results, (each) => Effect.map(runOf(each), (run) => [each.id, run] as const)));
  });

/** Runs the checks without the change, and once more where a failure may have come by chance. */
const witnessesAmong = (
  context: GuardContext,
  tree: TreeId,
  checks: ReadonlyArray<Check>,
  hasInlineTests: boolean,
): Program<ReadonlyArray<Witness>> =>
  Effect.gen(function* () {
    const rednessIn = (runs: ReadonlyMap<string, CheckRun>, { validation, base, candidate }: Check) => {
      const run = runs.get(validation.id);
      return run ? rednessOf(run, base, candidate) : null;
    };
    const first = yield* runOn(context, tree, checks);
    const doubtful = checks.filter((check) => rednessIn(first, check)?.isConfirmed === false);
    const second = yield* runOn(context, tree, doubtful);
    return checks.flatMap((check) => {
      const { id } = check.validation;
      const [red, run] = [rednessIn(first, check), first.get(id)];
      if (red) {
        const tests = red.isConfirmed ? red.tests : agreed(red, rednessIn(second, check));
        return tests ? { check: id, tests } : [];
      }
      const tests = run && hasInlineTests ? inlineWitnesses(run, check.candidate) : [];
      return tests.length ? { check: id, tests } : [];
    });
  });

const findWitnesses = (context: GuardContext, survey: ChangeSurvey): Program<ReadonlyArray<Witness>> =>
  Effect.gen(function* () {
    const { work, base, candidate } = context;
    const { side } = survey;
    const checks = yield* collect(checksOf(work), ({ validation, before, after }) =>
      before && after
        ? Effect.zipWith(runOf(before), runOf(after), (base, candidate) => [{ validation, base, candidate }])
        : Effect.succeed([]),
    );
    const wasRed = ({ base, candidate }: Check): boolean => rednessOf(base, base, candidate) !== null;
    const isStatic = ({ validation }: Check): boolean => side.staticChecks.includes(validation.id);
    const withTests = yield* survey.baseWithTests;
    // Where the tests are the whole change, it is the base itself that must be red again.
    if (withTests === candidate.tree) return yield* witnessesAmong(context, base.tree, checks.filter(wasRed), false);

    const hasNewTests = withTests !== base.tree;
    const isLikely = (check: Check): boolean =>
      wasRed(check) || ((hasNewTests || side.touchesInlineTests) && !isStatic(check));
    // To a check that only reads files, one that looks like a test's data may be the work itself.
    const reading = checks.filter(
      (check) => hasNewTests && wasRed(check) && isStatic(check) && !check.candidate.census,
    );
    const testing = checks.filter((check) => isLikely(check) && !reading.includes(check));
    const found = [
      ...(yield* witnessesAmong(context, withTests, testing, side.touchesInlineTests)),
      ...(yield* witnessesAmong(context, base.tree, reading, false)),
    ];
    if (found.length || !hasNewTests || !survey.code.length) return found;
    // A test of types fails only in the type checker.
    const rest = checks.filter((check) => !isLikely(check));
    return yield* witnessesAmong(context, withTests, rest, false);
  });

/** Does any check fail without the change? One that is green either way shows only that nothing broke. */
export const witness: Guard = {
  name: WITNESS,
  check: (context) =>
    Effect.gen(function* () {
      const { work, inProject } = context;
      const survey = yield* surveyChange(work);
      const witnesses = yield* findWitnesses(context, survey);
      const reasonFor = unwitnessedReasons(work.unwitnessed);
      const undeclared = survey.code.map(({ path }) => inProject(path)).filter((path) => reasonFor(path) === null);
      const isSettled = settledInFeatures(work);
      const [settled, paths] = [undeclared.filter(isSettled), undeclared.filter((path) => !isSettled(path))];
      const allowed = settled.length
        ? [concern({ standing: 'allowed', message: `The change to ${some(settled)}.`, paths: settled })]
        : [];
      if (witnesses.length || !paths.length) return { concerns: allowed, witnesses };

      const wasRed = checksOf(work).some(
        ({ validation, before }) => before?.status !== 'passed' && validation.expect !== 'no-worse',
      );
      const why = survey.tests.length
        ? 'the checks pass on the base too, with the new tests'
        : wasRed
          ? 'the base was red by chance, and passed when it was run again'
          : 'the checks were green before, and no test is new';
      const message = `${some(paths)} changed, and no test fails without that: ${why}.`;
      return { concerns: [concern({ standing: 'undeclared', message, paths }), ...allowed], witnesses };
    }),
};
