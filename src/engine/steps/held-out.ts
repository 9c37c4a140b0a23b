import * as Effect from 'effect/Effect';
import { failuresIn, newlyBarren, ranIn } from '../../core/census/census.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { joinPath } from '../../core/tree.ts';
import { withPrerequisites } from '../../core/work/evidence.ts';
import type { Point, ValidationResult } from '../../core/work/records.ts';
import { Git } from '../../services/git.ts';
import { testSideOf } from '../guards/test-side.ts';
import { loadHeldOut } from '../inputs/held-out.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import type { Carried } from '../room/carry.ts';
import { censusOf } from './census.ts';
import { validateTree } from './validate.ts';

export interface HeldOutQuestion {
  readonly base: Point;
  /** The tree that the verdict is about. */
  readonly tree: string;
  /** The same code under the test side that can be trusted, so that no changed runner can pass the new files by. */
  readonly soundTree: string;
  /** The results on the base, without the held-out files. */
  readonly baseline: ReadonlyArray<ValidationResult>;
}

const ranBy = (result: ValidationResult | undefined): number => (result?.census ? ranIn(result.census.totals) : 0);

/** Runs the checks that the agent was not shown, and records only which of them failed. */
export const checkHeldOut = (session: Session, carried: Carried, question: HeldOutQuestion): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = session;
    const { base, tree, soundTree } = question;
    const { directory } = work.spec;
    const { files, validations: hidden } = yield* loadHeldOut(work);
    const edits = files.map((file) => ({ ...file, path: joinPath(directory, file.path) }));
    const visible = files.length ? validationsOf(work.spec) : [];
    // A linter's view of files that the agent cannot see is nothing that it could mend.
    const { staticChecks } = yield* testSideOf({
      directory,
      validations: visible,
      base: base.tree,
      candidate: base.tree,
    });
    const judged = [...visible.filter(({ id }) => !staticChecks.includes(id)), ...hidden];
    const validations = withPrerequisites(work, judged);
    const withFiles = (root: string): Program<string> => (edits.length ? git.edit(root, edits) : Effect.succeed(root));

    const before = yield* validateTree(session, carried, {
      purpose: 'held_out_base',
      tree: yield* withFiles(base.tree),
      parent: base.commit,
      validations,
    });
    // A held-out test that fails on the base is no old failure.
    const baseline = [...question.baseline, ...before.filter(({ id }) => hidden.some((each) => each.id === id))];
    const after = yield* validateTree(session, carried, {
      purpose: 'held_out',
      tree: yield* withFiles(soundTree),
      parent: base.commit,
      validations,
      baseline,
    });

    const of = (results: ReadonlyArray<ValidationResult>, { id }: Validation): ValidationResult | undefined =>
      results.find((result) => result.id === id);
    const without = (validation: Validation): ValidationResult | undefined =>
      session.history.events
        .flatMap(({ type, data }) =>
          type === 'validation_recorded' && data.tree === soundTree && !validation.held_out ? [data] : [],
        )
        .findLast(({ id }) => id === validation.id);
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
