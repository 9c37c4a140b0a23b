import * as Effect from 'effect/Effect';
import { errorOf } from '../../core/errors.ts';
import { type Issue, issue } from '../../core/issue.ts';
import type { TreeId } from '../../core/primitives.ts';
import { type Validation, validationsOf } from '../../core/spec/work-spec.ts';
import { isMereAddition } from '../../core/test-side/test-side.ts';
import { some } from '../../core/text.ts';
import { landingIssues } from '../../core/work/decide.ts';
import { failureIssues } from '../../core/work/gate.ts';
import type { Point, ValidationResult } from '../../core/work/records.ts';
import { endsOf, resultsOf, type Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { fromFeatures } from '../feature.ts';
import { holderOf, tipOf, workTip } from '../git/refs.ts';
import { mergeTrees } from '../git/trees.ts';
import { testSideOf } from '../guards/test-side.ts';
import type { Session } from '../ledger/session.ts';
import { type Carried, readCarried } from '../privacy/carry.ts';
import { type Program, refuseIf } from '../program.ts';
import { note } from '../progress.ts';
import { makeMove, planMove } from '../repository/checkout.ts';
import { publish } from '../repository/dossier.ts';
import { runExam } from './exam.ts';
import { checkHeldOut } from './guard.ts';
import { baselineOn, planValidations, renewBaseline, validateTree } from './validate.ts';

const idsOf = (checks: ReadonlyArray<Validation>): ReadonlyArray<string> => checks.map(({ id }) => id);

const refuse = (session: Session, base: Point, reason: Issue, broken?: ReadonlyArray<Validation>): Program<never> =>
  Effect.gen(function* () {
    yield* session.decide({ kind: 'refuse_landing', base_commit: base.commit, issue: reason, broken });
    yield* publish(session.history);
    return yield* errorOf([reason]);
  });

const mergedTree = (session: Session, base: Point): Program<string> =>
  Effect.gen(function* () {
    const { work } = session;
    if (base.tree === endsOf(work).base.tree) return endsOf(work).candidate.tree;
    const { tree, conflicts } = yield* mergeTrees(work, base.commit, yield* workTip(work));
    if (!conflicts.length) return tree;
    const message = `The work conflicts with today's ${work.baseBranch} in ${some(conflicts)}.`;
    const hint = `Have the agent resolve it with \`assay work resume ${work.id}\`.`;
    return yield* refuse(session, base, issue('merge_conflict', message, hint));
  });

/** The candidate's passes stand only if they would be reused today: by the same rules, and with the same carried files. */
const renewEvidence = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const carried = yield* readCarried(session.work);
    yield* renewBaseline(session, carried);
    const { work } = session;
    const { base, candidate } = endsOf(work);
    const baseline = resultsOf(work, 'base', base.tree);
    const question = { purpose: 'candidate', tree: candidate.tree, parent: base.commit, baseline } as const;
    const keys = new Set(resultsOf(work, 'candidate', candidate.tree).map(({ key }) => key));
    if ((yield* planValidations(work, carried, question)).every(({ key }) => keys.has(key))) return;
    yield* refuseIf(failureIssues(work, yield* validateTree(session, carried, question)));
  });

/** Those that pass on `tree` only because their tests were changed, or that now run fewer tests. */
const weakenedChecks = (
  session: Session,
  carried: Carried,
  { base, tree, checks }: { readonly base: Point; readonly tree: TreeId; readonly checks: ReadonlyArray<Validation> },
  results: ReadonlyArray<ValidationResult>,
): Program<ReadonlyArray<Validation>> =>
  Effect.gen(function* () {
    const { directory } = session.work.spec;
    const side = yield* testSideOf({ directory, validations: checks, base: base.tree, candidate: tree });
    if (side.inline.length) return checks;
    if (side.changes.every(isMereAddition)) return [];
    const original = yield* Git.edit(
      tree,
      side.changes.map(({ putBack }) => putBack),
    );
    const putBack = yield* validateTree(session, carried, {
      purpose: 'put_back',
      tree: original,
      parent: base.commit,
      validations: checks,
    });
    const passedIn = (found: ValidationResult | undefined): number => found?.census?.totals.passed ?? 0;
    return checks.filter(
      ({ id }, at) =>
        putBack[at]?.status !== 'passed' || passedIn(putBack[at]) > passedIn(results.find((each) => each.id === id)),
    );
  });

/** The tree to land on this base, once it has passed the work's own checks and the `inherited` ones. */
export const provenTree = (session: Session, base: Point, inherited: ReadonlyArray<Validation>): Program<string> =>
  Effect.gen(function* () {
    const { work } = session;
    const tree = yield* mergedTree(session, base);
    for (const check of yield* fromFeatures('beforeLanding'))
      yield* check(session, { base: base.tree, candidate: tree, inherited });
    if (base.tree === endsOf(work).base.tree && !inherited.length)
      return yield* Effect.as(renewEvidence(session), tree);

    const carried = yield* readCarried(work);
    const baseline = yield* baselineOn(session, carried, base);
    const validations = [...validationsOf(work.spec), ...inherited];
    const results = yield* validateTree(session, carried, {
      purpose: 'merged',
      tree,
      parent: base.commit,
      baseline,
      validations,
    });
    const red = results.flatMap(({ id, status }) => (status === 'passed' ? [] : [id]));
    const measured = baseline.every((result) => result.tree === base.tree) ? base : endsOf(work).base;
    const unseen = { base: measured, tree, soundTree: tree, baseline };
    if (work.spec.held_out && !red.length) yield* checkHeldOut(session, carried, unseen);
    // The candidate's own verdict is the one that its review has weighed.
    if (work.exam?.files && tree !== work.candidate?.tree && !red.length) yield* runExam(session, carried, unseen);
    const [failed] = landingIssues(session.work, base.tree, tree, idsOf(inherited));
    if (failed)
      return yield* refuse(
        session,
        base,
        failed,
        inherited.filter(({ id }) => red.includes(id)),
      );

    const weakened = inherited.length
      ? yield* weakenedChecks(session, carried, { base, tree, checks: inherited }, results)
      : [];
    if (!weakened.length) return tree;
    const message = `The work changes the tests behind ${some(idsOf(weakened))}.`;
    const hint = `Have the agent undo or declare that with \`assay work resume ${work.id}\`.`;
    return yield* refuse(session, base, issue('merged_tree_failed', message, hint), weakened);
  });

/** Brings the base's checkout, or else the checkout that the work borrowed, to the base as it is after the landing. */
const followLanding = (work: Work, from: string, to: string): Program<void> =>
  Effect.gen(function* () {
    const ofBase = yield* holderOf(work.baseBranch);
    const checkout = ofBase ?? (work.worktree ? null : yield* holderOf(work.branch));
    if (!checkout) return;
    const move = yield* planMove(work, checkout, ofBase ? from : ((yield* tipOf(work.branch)) ?? from), to);
    const { obstructions } = move;
    if (obstructions.length) yield* note(`Left your changes to ${some(obstructions)} as they are.`);
    if (!ofBase && obstructions.length) return;
    yield* makeMove(work, checkout, move);
    if (!ofBase) yield* Git.setHead(checkout, work.baseBranch);
    // Whoever moved the base meanwhile has not brought these files along, or has just had them overwritten.
    const tip = yield* tipOf(work.baseBranch);
    if (tip && tip !== to) yield* followLanding(work, to, tip);
  });

/** Closes a `merge_started`, by what became of the base branch. It ends a merge, and recovers from a killed one. */
export const settleMerge = (session: Session): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.merging) return;
    const { from, to } = work.merging;
    const baseTip = yield* tipOf(work.baseBranch);
    const landed = baseTip !== null && (yield* Git.isAncestor(to.commit, baseTip));
    if (landed) yield* followLanding(work, from, baseTip);
    yield* session.decide({ kind: 'settle_merge', landed });
  }).pipe(Effect.uninterruptible);
