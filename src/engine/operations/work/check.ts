import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import type { TreeId, WorkId } from '../../../core/primitives.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { failureIssues } from '../../../core/work/gate.ts';
import type { ValidationResult } from '../../../core/work/records.ts';
import { endsOf, resultsOf, type Work } from '../../../core/work/state.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { sandboxIssues } from '../../checks/confine.ts';
import { baseTipOf, holderOf, workTip } from '../../git/refs.ts';
import { pointAt, presentTree } from '../../git/trees.ts';
import type { Session } from '../../ledger/session.ts';
import { readCarried } from '../../privacy/carry.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { baselineOn, validateTree } from '../../steps/validate.ts';
import { openSession, unlessStopped } from './open.ts';
import { runSession } from './run.ts';

export interface Checked {
  readonly tree: TreeId;
  readonly validations: ReadonlyArray<ValidationResult>;
  readonly issues: ReadonlyArray<Issue>;
}

/** The files of the work's checkout as they are on disk; if it has none, those of its branch. */
const treeToCheck = (work: Work): Program<string> =>
  Effect.gen(function* () {
    const checkout = work.base ? yield* holderOf(work.branch) : (yield* Project).checkout;
    return checkout ? yield* presentTree(work, checkout) : (yield* pointAt(work, yield* workTip(work))).tree;
  });

/** No run will follow to do so, so the tree is committed and the guards are asked as well. */
const checkByHand = (session: Session): Scoped<Checked> =>
  Effect.map(runSession(session, { goal: 'check' }, false), ({ state, issues }) => {
    const { tree } = endsOf(state).candidate;
    return { tree, validations: resultsOf(state, 'candidate', tree), issues };
  });

const checkPresentTree = (session: Session, fresh: boolean): Program<Checked> =>
  Effect.gen(function* () {
    const { work } = session;
    yield* refuseIf([...finishedIssues(work), ...(yield* sandboxIssues(work.spec.workflow))]);
    if (!work.spec.workflow.execution.clean_room) {
      yield* Lock.hold((yield* holderOf(work.branch)) ?? (yield* Project).checkout, `the check of ${work.id}`);
    }
    const tree = yield* treeToCheck(work);
    const base = work.base ?? (yield* pointAt(work, yield* baseTipOf(work)));
    const carried = yield* readCarried(work);
    const validations = yield* validateTree(session, carried, {
      purpose: tree === work.candidate?.tree ? 'candidate' : 'present',
      tree,
      parent: base.commit,
      baseline: yield* baselineOn(session, carried, base),
      isUnchanged: tree === base.tree,
      fresh,
    }).pipe((checks) => unlessStopped(session, checks));
    return { tree, validations, issues: failureIssues(work, validations) };
  }).pipe(Effect.scoped);

/** Validates the present tree, committed or not. A pass with identical inputs is reused, unless `fresh`. */
export const checkWork = (id: WorkId, { fresh = false }: { readonly fresh?: boolean } = {}): Program<Checked> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the check');
    const { byHand, spec } = session.work;
    // It has no checkout of its own to check in, except during a run.
    if (spec.gated && !(fresh && spec.workflow.execution.clean_room)) return yield* checkByHand(session);
    if (byHand && !fresh) return yield* checkByHand(session);
    const checked = yield* checkPresentTree(session, fresh);
    if (!byHand || checked.issues.length) return checked;
    // This reuses what has just passed.
    return { ...(yield* checkByHand(session)), validations: checked.validations };
  }).pipe(Effect.scoped);
