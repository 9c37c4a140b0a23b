import * as Effect from 'effect/Effect';
import { type Breakage, breakageOf } from '../../core/guards/breakage.ts';
import { fails, TEST_INTEGRITY, type WatchedChange } from '../../core/guards/verdict.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { isSnapshot, onlyGainsTests } from '../../core/test-side/added-tests.ts';
import { isMereAddition, type TestSide, type TestSideChange } from '../../core/test-side/test-side.ts';
import { pathsOf } from '../../core/tree.ts';
import { withPrerequisites } from '../../core/work/evidence.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { explain, silencedBeside } from './explanation.ts';
import type { Guard, GuardContext, GuardReport } from './guard.ts';
import { causedBySource, causedByTests, inlineConcern, withoutCleanRoom } from './test-concerns.ts';
import { testSideOf } from './test-side.ts';
import { type Bench, openBench, type Round } from './trials.ts';

const isOfSource = ({ kind }: Breakage): boolean => kind === 'silenced' || kind === 'vanished';

const breakageIn = (bench: Bench, round: Round): Program<ReadonlyArray<Breakage>> =>
  Effect.forEach(round.trials, (trial) =>
    Effect.map(bench.varyingNames(round, trial), (count) => breakageOf(trial, count)),
  ).pipe(Effect.map((found) => found.flat()));

/** Rust names a doctest after its line; Python's runners have the word in the command or in the name. */
const runsDoctests = ({ asItIs }: Bench): boolean =>
  asItIs.trials.some(
    ({ validation, base }) =>
      /doctest/i.test(validation.command + base.gist) ||
      base.census?.tests.some(({ name }) => /\(line \d+\)|doctest/i.test(name)),
  );

/** Advisory: where a check was green before, do the new tests at least fail without the change? */
const tryNewTestsOnBase = (context: GuardContext, bench: Bench, side: TestSide): Program<void> =>
  Effect.gen(function* () {
    const tests = side.changes.filter(({ kind }) => kind !== 'config');
    const green = bench.asItIs.trials.filter(
      ({ base, validation }) => base.passed && !side.staticChecks.includes(validation.id),
    );
    if (!green.length || !tests.some(({ after }) => after) || side.changes.length === context.changes.length) return;
    const tree = yield* (yield* Git).edit(
      context.base.tree,
      tests.map(({ path, after }) => after ?? { path, remove: true }),
    );
    const validations = withPrerequisites(
      context.work,
      green.map(({ validation }) => validation),
    );
    yield* context.validate({ purpose: 'new_tests', tree, validations });
  });

const judgeByRunning = (context: GuardContext, bench: Bench, side: TestSide): Program<GuardReport> =>
  Effect.gen(function* () {
    const round = yield* bench.putBack(side.changes);
    const found = yield* breakageIn(bench, round);
    const ofTests = found.filter((each) => !isOfSource(each));
    const explanation = ofTests.length ? yield* explain(context, bench, side.changes) : null;
    const ofSource = found.some(isOfSource) || !explanation ? found.filter(isOfSource) : silencedBeside(explanation);
    const concerns = [
      ...(yield* causedByTests(context, ofTests, side.changes, explanation)),
      ...ofSource.map((each) => causedBySource(context, each, side.inline)),
    ];
    if (!concerns.some(fails)) yield* tryNewTestsOnBase(context, bench, side);
    return {
      concerns,
      boundTo: pathsOf(explanation?.kept ?? []).map(context.inProject),
      soundTree: (explanation?.round ?? round).tree,
    };
  });

const judgeInCheckout = (context: GuardContext, bench: Bench, side: TestSide): Program<GuardReport> =>
  Effect.gen(function* () {
    const changed = side.changes.filter((change) => !isMereAddition(change));
    const found = (yield* breakageIn(bench, bench.asItIs)).filter(({ kind }) => !changed.length || kind === 'vanished');
    return {
      concerns: [
        ...(yield* withoutCleanRoom(context, changed)),
        ...found.map((each) => causedBySource(context, each, side.inline)),
      ],
    };
  });

const watching = (
  { base, candidate, inProject }: GuardContext,
  changes: ReadonlyArray<TestSideChange>,
): Program<ReadonlyArray<WatchedChange>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const edited = pathsOf(
      changes.filter(({ path, before, after, kind }) => before && after && (kind === 'test' || isSnapshot(path))),
    );
    const read = (tree: string) => (edited.length ? git.read(tree, edited) : Effect.succeed([]));
    const [old, now] = [yield* read(base.tree), yield* read(candidate.tree)];
    const extended = new Set(edited.filter((path, at) => onlyGainsTests(path, old[at] ?? '', now[at] ?? '')));
    return changes.map(({ path, before, after }) => ({
      path: inProject(path),
      change: !before ? 'added' : !after ? 'removed' : extended.has(path) ? 'extended' : 'rewritten',
    }));
  });

/** Does the candidate pass the checks that it was given, and not only those that it left behind? */
export const testIntegrity: Guard = {
  name: TEST_INTEGRITY,
  check: (context) =>
    Effect.gen(function* () {
      const { work, base, candidate, globs } = context;
      const { directory, workflow } = work.spec;
      const setup = workflow.setup.map(({ command }) => command);
      const validations = validationsOf(work.spec);
      const whole = yield* testSideOf({
        directory,
        validations,
        setup,
        globs,
        base: base.tree,
        candidate: candidate.tree,
      });
      const bench = yield* openBench(context, whole);
      const side = { ...whole, inline: whole.inline.filter(({ kind }) => kind === 'test' || runsDoctests(bench)) };
      const report = yield* (workflow.execution.clean_room ? judgeByRunning : judgeInCheckout)(context, bench, side);
      return {
        ...report,
        concerns: [...report.concerns, ...side.inline.map((change) => inlineConcern(context, change))],
        watched: yield* watching(context, side.changes),
      };
    }),
};
