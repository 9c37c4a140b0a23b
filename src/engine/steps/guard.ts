import { posix } from 'node:path';
import * as Effect from 'effect/Effect';
import { failuresIn, newlyBarren } from '../../core/census/census.ts';
import { fingerprint } from '../../core/digest.ts';
import { errorOf } from '../../core/errors.ts';
import { type Concern, exemptionsOf, type GuardVerdict, outcomeOfConcerns } from '../../core/guards/verdict.ts';
import type { TreeId } from '../../core/primitives.ts';
import { redact } from '../../core/redact.ts';
import { type Validation, validationsOf } from '../../core/spec/work-spec.ts';
import { ofType } from '../../core/streams/audit.ts';
import { clip } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { ranBy, withPrerequisites } from '../../core/work/evidence.ts';
import { isWithoutChange, type Point, type ValidationResult } from '../../core/work/records.ts';
import { endsOf, resultsOf } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { runChecks } from '../checks/run-checks.ts';
import { censusOf } from '../checks/stored-census.ts';
import { byExecutor, inPasses } from '../git/trees.ts';
import type { GuardContext, GuardReport } from '../guards/guard.ts';
import { allGuards, unknownGuard } from '../guards/registry.ts';
import { testSideOf } from '../guards/test-side.ts';
import { loadHeldOut } from '../inputs/snapshot.ts';
import type { Session } from '../ledger/session.ts';
import type { Carried } from '../privacy/carry.ts';
import type { Program } from '../program.ts';
import type { Run } from './check-out.ts';
import { contextOf, validateTree } from './validate.ts';

const MOST_CONCERNS = 20;
const MOST_PATHS = 200;
const TEXT_CHARS = 1500;

const GRAVITY: ReadonlyArray<Concern['standing']> = ['forbidden', 'undeclared', 'approvable', 'allowed'];

const contextFor = ({ session, carried }: Run, name: string): Program<GuardContext> =>
  Effect.gen(function* () {
    const { work } = session;
    const { base, candidate } = endsOf(work);
    const { directory, contract, workflow } = work.spec;
    const inProject = (path: string): string => (directory ? posix.relative(`/${directory}`, `/${path}`) : path);
    const changes = yield* Git.changes(base.tree, candidate.tree);
    const executors = new Set(yield* byExecutor(work, changes));
    // The operator need not declare, but still approves: a test is no less weakened for who did it.
    const declarable = new Set(yield* inPasses(work, changes));
    const operators = changes
      .filter((change) => !declarable.has(change))
      .map((change) => ({
        path: inProject(change.path),
        reason: executors.has(change) ? 'It was changed by hand.' : 'The operator changed it.',
      }));
    const baseline = resultsOf(work, 'base', base.tree);
    return {
      work,
      base,
      candidate,
      globs: workflow.guards.find((setting) => setting.name === name)?.paths ?? [],
      changes,
      touched: pathsOf([...executors]).map(inProject),
      inProject,
      privacy: carried.privacy,
      exemptions: exemptionsOf(contract.may_change, [...operators, ...work.declarations]),
      validate: (request) =>
        // New tests are meant to fail on the base, so a failure there is no regression to run again.
        validateTree(session, carried, {
          ...request,
          parent: base.commit,
          baseline: isWithoutChange(request.purpose) ? [] : baseline,
        }),
      tryOut: (tree, validations) => {
        const { afterProcess, ...context } = contextOf(session, carried);
        const checks = validations.map((validation) => ({ validation: { ...validation, retries: 0 } }));
        return runChecks({ ...context, tree, parent: base.commit, setup: workflow.setup, checks }, { afterProcess });
      },
    };
  });

/** Names what an approval is of: the concerns, and each version of the files behind them. */
function subjectOf({ changes, inProject }: GuardContext, { concerns, boundTo = [] }: GuardReport): string {
  const open = concerns.filter(({ standing }) => standing !== 'allowed');
  const bound = new Set([...open.flatMap(({ paths }) => paths), ...boundTo]);
  // A concern that names no file is about the whole change.
  const files = changes.filter(({ path }) => !bound.size || bound.has(inProject(path)));
  return fingerprint([open.map(({ message }) => message).sort(), files]);
}

/** What a report holds beside its concerns. Names of tests and lines of code may be long, or hold a secret. */
const findingsOf = (
  { witnesses, mutants, remarks }: GuardReport,
  fit: (text: string) => string,
): Pick<GuardVerdict, 'witnesses' | 'mutants' | 'remarks'> => ({
  ...(witnesses && {
    witnesses: witnesses.map(({ check, tests }) => ({ check, tests: tests.slice(0, MOST_CONCERNS).map(fit) })),
  }),
  ...(mutants && {
    mutants: {
      ...mutants,
      tried: mutants.tried.map((each) => ({
        ...each,
        function: fit(each.function),
        description: fit(each.description),
      })),
      untried: mutants.untried.map(fit),
    },
  }),
  ...(remarks?.length && { remarks: remarks.slice(0, MOST_PATHS).map(fit) }),
});

/** Asks one guard about the candidate, and records its verdict. */
export const guard = (run: Run, name: string): Program<void> =>
  Effect.gen(function* () {
    const known = yield* allGuards;
    const module = known.find((each) => each.name === name);
    if (!module) return yield* errorOf([unknownGuard(name, known)]);
    const context = yield* contextFor(run, name);
    const report = yield* module.check(context);
    const fit = (text: string): string => clip(redact(text, run.carried.secrets), TEXT_CHARS);
    const concerns = GRAVITY.flatMap((standing) => report.concerns.filter((each) => each.standing === standing));
    yield* run.session.observe({
      type: 'guard_recorded',
      data: {
        guard: name,
        tree: context.candidate.tree,
        outcome: outcomeOfConcerns(concerns),
        subject: subjectOf(context, report),
        concerns: concerns.slice(0, MOST_CONCERNS).map(({ standing, message, paths, failure, rewrite, reason }) => ({
          standing,
          message: fit(message),
          paths: paths.slice(0, MOST_PATHS),
          failure: fit(failure),
          rewrite: fit(rewrite),
          reason,
        })),
        omitted: Math.max(0, concerns.length - MOST_CONCERNS),
        watched: (report.watched ?? []).slice(0, MOST_PATHS),
        sound_tree: report.soundTree ?? null,
        ...findingsOf(report, fit),
      },
    });
  });

export interface HeldOutRequest {
  readonly base: Point;
  /** The tree that the verdict is about. */
  readonly tree: TreeId;
  /** The same code under the test side that can be trusted, so that no changed runner can pass the new files by. */
  readonly soundTree: TreeId;
  /** The results on the base, without the held-out files. */
  readonly baseline: ReadonlyArray<ValidationResult>;
}

/** Runs the checks that the agent was not shown, and records only which of them failed. */
export const checkHeldOut = (session: Session, carried: Carried, question: HeldOutRequest): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    const { base, tree, soundTree } = question;
    const { directory } = work.spec;
    const { files, validations: hidden } = yield* loadHeldOut(work);
    const edits = files.map((file) => ({ ...file, path: joinPath(directory, file.path) }));
    const visible = files.length ? validationsOf(work.spec) : [];
    // A linter's view of files that the agent cannot see is nothing that it could fix.
    const { staticChecks } = yield* testSideOf({
      directory,
      validations: visible,
      base: base.tree,
      candidate: base.tree,
    });
    const judged = [...visible.filter(({ id }) => !staticChecks.includes(id)), ...hidden];
    const validations = withPrerequisites(work, judged);

    const before = yield* validateTree(session, carried, {
      purpose: 'held_out_base',
      tree: yield* Git.edit(base.tree, edits),
      parent: base.commit,
      validations,
    });
    // A held-out test that fails on the base is no old failure.
    const baseline = [...question.baseline, ...before.filter(({ id }) => hidden.some((each) => each.id === id))];
    const after = yield* validateTree(session, carried, {
      purpose: 'held_out',
      tree: yield* Git.edit(soundTree, edits),
      parent: base.commit,
      validations,
      baseline,
    });

    const of = (results: ReadonlyArray<ValidationResult>, { id }: Validation): ValidationResult | undefined =>
      results.find((result) => result.id === id);
    const onSoundTree = ofType(session.history.events, 'validation_recorded').flatMap(({ data }) =>
      data.tree === soundTree ? data : [],
    );
    const without = ({ id, held_out }: Validation): ValidationResult | undefined =>
      held_out ? undefined : onSoundTree.findLast((each) => each.id === id);
    const addedAtBase = (validation: Validation): number =>
      ranBy(of(before, validation)) - ranBy(of(question.baseline, validation));
    const fails = (validation: Validation): Program<boolean> =>
      Effect.gen(function* () {
        const [was, is] = [of(before, validation), of(after, validation)];
        if (!was || is?.status !== 'passed') return true;
        const [then, now] = [yield* censusOf(was), yield* censusOf(is)];
        const masked = was.status !== 'passed' && validation.expect !== 'no-worse' && failuresIn(now).length > 0;
        // Exit 0 is not enough here either: the held-out tests must have run.
        return (
          masked ||
          newlyBarren(then, now, 'empty').length > 0 ||
          ranBy(is) - ranBy(without(validation)) < addedAtBase(validation)
        );
      });

    const failed = (yield* Effect.filter(judged, fails)).map(({ id }) => id);
    const idle =
      !hidden.length &&
      judged.every((each) => of(after, each)?.census && of(after, each)?.census?.hash === without(each)?.census?.hash);
    yield* session.observe({ type: 'held_out_recorded', data: { tree, failed, idle } });
  });
