import * as Effect from 'effect/Effect';
import { type Breakage, blame, breakageOf, lineOfTest, rewriteAt } from '../../core/guards/breakage.ts';
import {
  type Concern,
  concern,
  reasonForAll,
  standingOf,
  TEST_INTEGRITY,
  type WatchedChange,
} from '../../core/guards/verdict.ts';
import { isSnapshot, onlyGainsTests } from '../../core/test-side/added-tests.ts';
import {
  type InlineTestChange,
  isMereAddition,
  type TestSide,
  type TestSideChange,
} from '../../core/test-side/test-side.ts';
import { pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { textsIn } from '../git/trees.ts';
import { collect, type Program } from '../program.ts';
import { testSideOfWork } from './change.ts';
import type { Guard, GuardContext, GuardReport } from './guard.ts';
import { type Explanation, explain, type Round, silencedBeside, type TrialRunner, trialRunnerFor } from './trials.ts';

/** More than this are counted, and not shown. */
const MOST_REWRITES = 20;

const rewriteOf = (
  { base, candidate }: GuardContext,
  paths: ReadonlyArray<string>,
  test: string | null,
): Program<string> =>
  Effect.gen(function* () {
    const sources = test && paths.length ? yield* Git.read(base.tree, paths) : [];
    const lines = sources.map((source) => (source && test ? lineOfTest(source, test) : null));
    const at = Math.max(
      0,
      lines.findIndex((line) => line !== null),
    );
    const path = paths[at];
    return path
      ? `--- ${path}\n${rewriteAt(yield* Git.diff(base.tree, candidate.tree, [path]), lines[at] ?? null)}`
      : '';
  });

/** Breakage that changes to the test side caused, each with the change that is most likely behind it. */
const causedByTests = (
  context: GuardContext,
  found: ReadonlyArray<Breakage>,
  changes: ReadonlyArray<TestSideChange>,
  explanation: Explanation | null,
): Program<ReadonlyArray<Concern>> =>
  Effect.gen(function* () {
    if (!found.length) return [];
    const { base, exemptions, inProject } = context;
    const isExempt = (path: string): boolean =>
      exemptions.allows(inProject(path)) || exemptions.reasonFor(inProject(path)) !== null;
    const possible = (explanation?.kept ?? changes).filter(({ path }) => isExempt(path) === (explanation !== null));
    const tests = pathsOf(possible.filter(({ before, kind }) => before && kind === 'test'));
    const sources = new Map(Object.entries(yield* textsIn(base.tree, tests)));
    const suspects = possible.map((change) => ({ ...change, source: sources.get(change.path) ?? '' }));

    return yield* Effect.forEach(found, (breakage, at) =>
      Effect.gen(function* () {
        const { message, failure, test } = breakage;
        const blamed = blame(breakage, suspects);
        const paths = blamed.map(inProject);
        const unexplained = explanation?.standing === 'approvable' ? 'The contract lets it change.' : null;
        return concern({
          standing: explanation?.standing ?? 'undeclared',
          message,
          paths,
          failure,
          rewrite: at < MOST_REWRITES ? yield* rewriteOf(context, blamed, test) : '',
          reason: explanation ? (reasonForAll(exemptions, paths) ?? unexplained) : null,
        });
      }),
    );
  });

/** Tests that the source stops from running. That can be right, as when it generates them, but only with a reason. */
function causedBySource(
  { exemptions, changes, inProject }: GuardContext,
  found: Breakage,
  inline: ReadonlyArray<InlineTestChange>,
): Concern {
  const { message, failure, kind } = found;
  if (kind === 'vanished' && !inline.length) return concern({ standing: 'forbidden', message, failure });
  if (inline.length && inline.every(({ path }) => exemptions.allows(inProject(path))))
    return concern({ standing: 'allowed', message });
  const changed = pathsOf(changes).map(inProject);
  const declared = changed.filter((path) => exemptions.reasonFor(path) !== null);
  if (!declared.length) return concern({ standing: 'undeclared', message, failure, paths: changed });
  return concern({
    standing: 'approvable',
    message,
    failure,
    paths: declared,
    reason: reasonForAll(exemptions, declared),
  });
}

/** What cannot be put back cannot be judged by running, so a person decides, whether it was declared or not. */
function unjudged({ exemptions, inProject }: GuardContext, path: string, message: string, rewrite: string): Concern {
  const stands = standingOf(exemptions, inProject(path));
  return concern({ ...stands, standing: stands.standing === 'allowed' ? 'allowed' : 'approvable', message, rewrite });
}

const marked = (mark: string, text: string | null): ReadonlyArray<string> =>
  text?.split('\n').map((line) => mark + line) ?? [];

const inlineConcern = (context: GuardContext, { path, name, before, after }: InlineTestChange): Concern =>
  unjudged(
    context,
    path,
    `The test "${name}", inside ${context.inProject(path)}, was ${after === null ? 'removed' : 'changed'}.`,
    [...marked('-', before), ...marked('+', after)].join('\n'),
  );

const withoutCleanRoom = (
  context: GuardContext,
  changes: ReadonlyArray<TestSideChange>,
): Program<ReadonlyArray<Concern>> =>
  Effect.forEach(changes, ({ path }, at) =>
    Effect.map(at < MOST_REWRITES ? rewriteOf(context, [path], null) : Effect.succeed(''), (rewrite) =>
      unjudged(
        context,
        path,
        `${context.inProject(path)} was changed, and with the clean room off it cannot be put back.`,
        rewrite,
      ),
    ),
  );

const isOfSource = ({ kind }: Breakage): boolean => kind === 'silenced' || kind === 'vanished';

const breakageIn = (runner: TrialRunner, round: Round): Program<ReadonlyArray<Breakage>> =>
  collect(round.trials, (trial) => Effect.map(runner.varyingNames(round, trial), (count) => breakageOf(trial, count)));

/** Rust names a doctest after its line; Python's runners have the word in the command or in the name. */
const runsDoctests = ({ asItIs }: TrialRunner): boolean =>
  asItIs.trials.some(
    ({ validation, base }) =>
      /doctest/i.test(validation.command + base.gist) ||
      base.census?.tests.some(({ name }) => /\(line \d+\)|doctest/i.test(name)),
  );

const judgeByRunning = (context: GuardContext, runner: TrialRunner, side: TestSide): Program<GuardReport> =>
  Effect.gen(function* () {
    const round = yield* runner.putBack(side.changes);
    const found = yield* breakageIn(runner, round);
    const ofTests = found.filter((each) => !isOfSource(each));
    const explanation = ofTests.length ? yield* explain(context, runner, side.changes) : null;
    const ofSource = found.some(isOfSource) || !explanation ? found.filter(isOfSource) : silencedBeside(explanation);
    const concerns = [
      ...(yield* causedByTests(context, ofTests, side.changes, explanation)),
      ...ofSource.map((each) => causedBySource(context, each, side.inline)),
    ];
    return {
      concerns,
      boundTo: pathsOf(explanation?.kept ?? []).map(context.inProject),
      soundTree: (explanation?.round ?? round).tree,
    };
  });

const judgeInCheckout = (context: GuardContext, runner: TrialRunner, side: TestSide): Program<GuardReport> =>
  Effect.gen(function* () {
    const changed = side.changes.filter((change) => !isMereAddition(change));
    const found = (yield* breakageIn(runner, runner.asItIs)).filter(
      ({ kind }) => !changed.length || kind === 'vanished',
    );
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
    const edited = pathsOf(
      changes.filter(({ path, before, after, kind }) => before && after && (kind === 'test' || isSnapshot(path))),
    );
    const [old, now] = [yield* textsIn(base.tree, edited), yield* textsIn(candidate.tree, edited)];
    const extended = new Set(edited.filter((path) => onlyGainsTests(path, old[path] ?? '', now[path] ?? '')));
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
      const { workflow } = context.work.spec;
      const whole = yield* testSideOfWork(context.work);
      const runner = yield* trialRunnerFor(context, whole);
      const side = { ...whole, inline: whole.inline.filter(({ kind }) => kind === 'test' || runsDoctests(runner)) };
      const report = yield* (workflow.execution.clean_room ? judgeByRunning : judgeInCheckout)(context, runner, side);
      return {
        ...report,
        concerns: [...report.concerns, ...side.inline.map((change) => inlineConcern(context, change))],
        watched: yield* watching(context, side.changes),
      };
    }),
};
