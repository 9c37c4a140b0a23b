import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { renderPolicy } from '../../../core/documents/policy.ts';
import { renderReview } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId, TreeId, WorkId } from '../../../core/primitives.ts';
import { describeSandbox } from '../../../core/sandbox/describe.ts';
import { validationsOf, type Workflow } from '../../../core/spec/work-spec.ts';
import { shortId } from '../../../core/text.ts';
import { finishedIssues, landingIssues } from '../../../core/work/decide.ts';
import { assess, failureIssues } from '../../../core/work/gate.ts';
import { dossierPaths, presetOf } from '../../../core/work/layout.ts';
import type { Point, ValidationResult } from '../../../core/work/records.ts';
import { endsOf, isFinished, resultsOf, type Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { sandboxIssues } from '../../checks/confine.ts';
import { baseTipOf, headCommit, holderOf, tipOf, workTip } from '../../git/refs.ts';
import { pointAt, presentTree } from '../../git/trees.ts';
import { checkCopies } from '../../ledger/copies.ts';
import { type History, readHistory } from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { readCarried } from '../../privacy/carry.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { gateFacts, snapshotTexts } from '../../repository/facts.ts';
import { readWorkflow } from '../../settings.ts';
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

export interface Verification extends Point {
  readonly events: number;
  readonly validations: ReadonlyArray<ValidationResult>;
  /** The work has held-out checks or an exam. They do not travel with a dossier, and were not run again. */
  readonly heldOutSkipped: boolean;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** Where the work was done that is its branch, or the commit that landed it. In a clone it is what is checked out. */
const commitToVerify = ({ work, live }: History): Program<string> =>
  Effect.gen(function* () {
    const landed = work.merged?.by === 'assay' ? yield* Git.resolve(work.merged.commit) : null;
    return landed ?? (live ? yield* tipOf(work.branch) : null) ?? (yield* headCommit);
  });

/** A reader of the pull request trusts these files, so they must be the ones that the ledger speaks of. */
const snapshotIssues = ({ id, spec }: Work, commit: CommitId): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const issues: Issue[] = [];
    for (const { name, hash } of snapshotTexts(spec)) {
      const texts = yield* Git.read(commit, dossierPaths(spec.directory, id, name));
      if (texts.some((text) => text !== null && digest(text) === hash)) continue;
      const hint = `Run \`assay work resume ${id}\` where the work was done. It restores the file.`;
      issues.push(issue('contract_drift', `The dossier's ${name} is not the one that the work was judged by.`, hint));
    }
    return issues;
  });

/** Only a warning, since another version of Assay may word them otherwise. */
const renderingWarnings = ({ work, live }: History, commit: CommitId): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const rendered = live
      ? []
      : Object.entries({ 'Review.md': renderReview(work), 'Policy.md': renderPolicy(work.spec.policies) });
    const differing = yield* Effect.filter(rendered, ([name, text]) =>
      Effect.map(Git.read(commit, dossierPaths(work.spec.directory, work.id, name)), (found) => !found.includes(text)),
    );
    const hint = `Trust \`assay work inspect ${work.id}\` instead.`;
    return differing.map(([name]) =>
      issue('contract_drift', `The dossier's ${name} is not what the ledger renders.`, hint),
    );
  });

/** A dossier comes with somebody's branch, and has no say in what its checks may reach on this machine. */
const withSandboxOf = (
  { sandbox, execution: { network, validation_sandbox } }: Workflow,
  recorded: Workflow,
): Workflow => ({
  ...recorded,
  sandbox,
  execution: { ...recorded.execution, network, validation_sandbox },
});

/** Checks a work's record against the tree, and runs its validations again. It records nothing. */
export const verifyWork = (id: WorkId): Program<Verification> =>
  Effect.gen(function* () {
    const history = yield* readHistory(id);
    const { work } = history;
    if (work.abandoned) yield* refuseIf(finishedIssues(work));
    yield* refuseIf([...(history.live ? yield* checkCopies(history) : []), ...(work.base ? [] : assess(work))]);
    const point = yield* pointAt(work, yield* commitToVerify(history));
    const landed =
      work.results.some(({ purpose }) => purpose === 'merged') && !landingIssues(work, '', point.tree).length;
    const facts = { ...(yield* gateFacts(work)), tipTree: landed ? (work.candidate?.tree ?? null) : point.tree };
    const recorded = [
      ...assess(work, facts),
      ...(presetOf(work.spec).lands ? yield* snapshotIssues(work, point.commit) : []),
    ];
    const verified = {
      ...point,
      events: history.head.seq,
      heldOutSkipped: work.spec.held_out !== null || Boolean(work.exam?.files),
      warnings: yield* renderingWarnings(history, point.commit),
    };
    if (recorded.length) return { ...verified, validations: [], issues: recorded };

    const baseCommit = yield* Git.resolve(landed ? `${point.commit}^` : (work.base?.commit ?? ''));
    if (!baseCommit && validationsOf(work.spec).some(({ expect }) => expect === 'no-worse')) {
      const message = `A no-worse check needs the base commit ${shortId(work.base?.commit ?? '')}, which this clone lacks.`;
      return yield* failure('not_found', message, 'Run `git fetch --unshallow`.');
    }
    // No amendment can give grants to a finished work from before there were any.
    const hasOwnGrants = history.live && (work.spec.workflow.sandbox || !isFinished(work));
    const workflow = hasOwnGrants ? work.spec.workflow : withSandboxOf(yield* readWorkflow, work.spec.workflow);
    yield* refuseIf(yield* sandboxIssues(workflow));
    yield* note(`The sandbox is ${describeSandbox(workflow) ?? 'on'}.`);
    const base = yield* pointAt(work, baseCommit ?? point.commit);
    // The room reads what the work's base tracks. A shallow clone lacks that commit, so one that it has is used.
    const here = {
      ...work,
      spec: { ...work.spec, workflow },
      base: work.base && { ...work.base, commit: base.commit },
    };
    const session = new Session(id, { ...history, work: here }, false);
    const carried = yield* readCarried(here);
    const baseline = yield* baselineOn(session, carried, base, true);
    const validations = yield* validateTree(session, carried, {
      purpose: 'present',
      tree: point.tree,
      parent: base.commit,
      baseline,
      fresh: true,
    });
    const hint =
      'The recorded result does not hold here. Look for something that the check needs and the repository lacks.';
    return { ...verified, validations, issues: failureIssues(work, validations).map((each) => ({ ...each, hint })) };
  });
