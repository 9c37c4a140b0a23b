import { isDeepStrictEqual } from 'node:util';
import * as Effect from 'effect/Effect';
import { fingerprint } from '../../../core/digest.ts';
import { workIdFrom } from '../../../core/documents/work-id.ts';
import { page } from '../../../core/dossier/markdown.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { concern, SECRETS } from '../../../core/guards/verdict.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { type Gated, hasGuard, type WorkSpec } from '../../../core/spec/work-spec.ts';
import { oneLine, plural, shortId, some } from '../../../core/text.ts';
import { examIsUnwritten } from '../../../core/work/exam.ts';
import { assess, evidenceIssues, guardIssues } from '../../../core/work/gate.ts';
import { holdsRepair, inGateTerms } from '../../../core/work/gated.ts';
import { inAnyDossier } from '../../../core/work/layout.ts';
import { substanceOf } from '../../../core/work/left-out.ts';
import type { RunOptions } from '../../../core/work/records.ts';
import { currentReview, endsOf, isFinished, type Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { readProjectSource } from '../../files.ts';
import {
  advanceBranch,
  holderOf,
  identityIssues,
  operationIssues,
  pinRef,
  refuseDuringRebase,
  tipOf,
} from '../../git/refs.ts';
import { setCommitAside } from '../../git/set-aside.ts';
import { dossierChanges, pointAt, withoutDossiers } from '../../git/trees.ts';
import { type Base, briefFrom, findBase, findJudged, forkOf, type Judged } from '../../inputs/commits.ts';
import { draftInputs } from '../../inputs/draft.ts';
import { snapshotSpec } from '../../inputs/snapshot.ts';
import { findFolded } from '../../ledger/history.ts';
import type { Session } from '../../ledger/session.ts';
import { privacyAt, privacyScopeOf } from '../../privacy/carry.ts';
import { leakedBy, leakedCommits } from '../../privacy/leaks.ts';
import { type Program, refuseIf, type Scoped } from '../../program.ts';
import { note } from '../../progress.ts';
import { makeMove, obstructionIssues, planMove } from '../../repository/checkout.ts';
import { cleanCommit } from '../../repository/clean-commit.ts';
import { publish } from '../../repository/dossier.ts';
import { gateFacts, snapshotText, uncommittedIn } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { RulesFrom, readSetting, readWorkflow } from '../../settings.ts';
import { recordCreation } from './create.ts';
import { reportOn } from './inspect.ts';
import { listWorks } from './list.ts';
import { openSession } from './open.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

export interface GateRequest extends Omit<RunRequest, 'worktree'> {
  /** A branch, or anything else that names a commit. The default is HEAD. */
  readonly branch?: string;
  /** The default is the workflow's `base_branch`, the remote's HEAD, `main` or `master`. */
  readonly base?: string;
  /** Commands that must pass. The default is the base's own test command. */
  readonly checks?: ReadonlyArray<string>;
  /** Have the executor repair what is wrong, and put that on the branch as one further commit. */
  readonly fix?: boolean;
  /** What was wanted, in place of the commit messages. It holds for the branch from then on. */
  readonly task?: string;
  readonly title?: string;
  readonly issue?: WorkSpec['issue'];
}

export interface GateOutcome extends RunOutcome {
  /** The commit that `fix` has just added to the branch. */
  readonly repair: CommitId | null;
}

/** What is judged, and against what. */
interface Range {
  readonly judged: Judged;
  readonly base: Base;
  readonly fork: CommitId;
}

/** One gate may take several runs, each of which holds the worktree for itself. */
const run = (session: Session, goal: RunOptions['goal'], options: RunRequest = {}): Program<ReadonlyArray<Issue>> =>
  Effect.scoped(runSession(session, { ...options, goal }, true)).pipe(Effect.map(({ issues }) => issues));

/** Opening a work clears away what a killed run has left of it. One that is at work now stays as it is. */
const clearLeftovers: Program<void> = Effect.gen(function* () {
  for (const { id, gated, branch } of (yield* listWorks).works) {
    if (!gated || !(yield* tipOf(branch)) || !(yield* findFolded(id)).live) continue;
    yield* Effect.ignore(Effect.scoped(openSession(id, 'the clearing')));
  }
});

const refuseEmpty = ({ judged, base, fork }: Range): Program<void> =>
  Effect.gen(function* () {
    const { directory } = yield* Project;
    const treeAt = (commit: CommitId): Program<string> =>
      Effect.flatMap(Git.treeOf(commit), (tree) => withoutDossiers(directory, tree));
    if ((yield* treeAt(fork)) !== (yield* treeAt(judged.tip))) return;
    const why = fork === judged.tip ? `has no commit that ${base.name} lacks` : `changes no file of ${base.name}`;
    const reason = judged.name === base.name ? 'is the base itself' : why;
    const hint =
      'Only commits are judged. Commit the change on a branch, or name an earlier base, as in --base HEAD~1.';
    return yield* failure('no_changes', `There is nothing to judge: ${judged.name} ${reason}.`, hint);
  });

/** What the commits change in dossiers is published with them, and is not in the tree that is judged. */
const dossierWarnings = ({ judged, fork }: Range): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { paths, strays } = yield* dossierChanges((yield* Project).directory, fork, judged.tip);
    if (strays.length) {
      const message = `${judged.name} has more than documents in a dossier, where nothing is judged: ${some(strays)}.`;
      return yield* failure('guard_failed', message, 'Move that elsewhere, commit, and run the command again.');
    }
    const message = `Changes to dossiers are not judged: ${some(paths)}.`;
    return paths.length ? [issue('contract_drift', message, 'Read them yourself before you merge.')] : [];
  });

/**
 * A branch has one work, until that has landed. Only a ledger that was written here is gone on with, since a branch
 * can bring along a copy that says anything.
 */
const workFor = ({ judged, base }: Range, prefix: string): Program<{ id: WorkId; work: Work | null }> =>
  Effect.gen(function* () {
    const stem = `gate-${judged.branch ? workIdFrom(judged.branch) : shortId(judged.tip)}`;
    for (let number = 1; ; number++) {
      const id = number === 1 ? stem : `${stem}-${number}`;
      const found = yield* Effect.orElseSucceed(findFolded(id), () => null);
      const work = found?.work;
      if (found && !work && !(yield* tipOf(prefix + id))) return { id, work: null };
      const gated = found?.live && work?.baseBranch === base.branch && !isFinished(work) && work.spec.gated;
      if (!work || !gated || gated.branch !== judged.branch) continue;
      if (work.candidate?.commit === judged.tip || !(yield* landedElsewhere(work))) return { id, work };
    }
  });

/** The commit of the user's that the work last took in. Whatever a run captures is made in Assay's worktree. */
function lastTaken({ history }: Session): CommitId | undefined {
  let [isRunning, taken]: [boolean, CommitId?] = [false];
  for (const { type, data } of history.events) {
    if (type === 'run_started' || type === 'run_ended') isRunning = type === 'run_started';
    if (type === 'tree_captured' && data.by === 'hand' && !isRunning) taken = data.candidate.commit;
  }
  return taken;
}

/** Whether the branch has gained the work's own repair, and nothing else: from `--fix`, or from a pull request. */
const hasRepair = (session: Session, tip: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!holdsRepair(work) || (yield* pointAt(work, tip)).tree !== work.candidate?.tree) return false;
    return yield* Git.isAncestor(lastTaken(session) ?? '', tip);
  });

const argsOf = ({ base, checks = [] }: GateRequest, { judged, base: found }: Range): ReadonlyArray<string> => [
  judged.name,
  ...(base === undefined ? [] : ['--base', found.ref === found.tip ? found.name : base]),
  ...checks.flatMap((command) => ['--check', command]),
];

/** By the base's rules. What the operator has handed in since the last time, with an issue or an amendment, stays. */
const specFor = (request: GateRequest, range: Range, commit: CommitId, old: Work | null): Program<WorkSpec> =>
  Effect.gen(function* () {
    const { task, title, checks = [] } = request;
    const { judged, base, fork } = range;
    const isOwn = (which: 'brief' | 'contract'): boolean => old?.spec.texts[which] !== old?.spec.gated?.drawn[which];
    const own = isOwn('contract') ? old?.spec : undefined;
    const standing = own?.contract.validations.map(({ command }) => command);
    if (standing && checks.some((command) => !standing.includes(command))) {
      const hint = `Add the command to it, and hand it in with \`assay work amend ${old?.id} --contract FILE\`.`;
      return yield* failure('usage', `${old?.id} has a contract of its own, which --check does not change.`, hint);
    }
    const given = task === undefined ? null : page(`# ${oneLine(title ?? '') || 'Brief'}`, task.trim());
    const kept = given ?? (old && isOwn('brief') ? yield* snapshotText(old, 'brief') : null);
    const inputs = yield* draftInputs({
      task: { file: 'Brief.md', text: kept ?? (yield* briefFrom(fork, commit)) },
      // With a contract named, none is looked for in the brief.
      contract: { file: 'Contract.md', text: '# Contract\n' },
      checks: standing ?? checks,
      detectAt: fork,
    });
    const fresh = yield* snapshotSpec(inputs);
    const drawn = { brief: kept === null ? fresh.texts.brief : null, contract: own ? null : fresh.texts.contract };
    const gated: Gated = { branch: judged.branch, commit, base: base.ref, args: argsOf(request, range), drawn };
    return {
      ...old?.spec,
      ...fresh,
      ...(old && { policies: old.spec.policies, held_out: old.spec.held_out, handed: old.spec.handed }),
      ...(own && { contract: own.contract, texts: { ...fresh.texts, contract: own.texts.contract } }),
      ...(request.issue && { issue: request.issue }),
      dossier: 'ref',
      gated,
    };
  });

/** How the base and the checks were named makes no difference to a verdict. */
const termsOf = ({ gated, ...spec }: WorkSpec): unknown => JSON.parse(JSON.stringify([spec, gated?.commit]));

/** Makes the user's commits the candidate. They count as an agent's, and are measured from the fork. */
const takeIn = (session: Session, { judged, fork }: Range): Program<void> =>
  Effect.gen(function* () {
    const hasAgentsWork = !session.work.byHand;
    if (session.work.uncaptured) yield* run(session, 'capture');
    const { work } = session;
    const [base, candidate] = [yield* pointAt(work, fork), yield* pointAt(work, judged.tip)];
    if (work.base && (yield* tipOf(work.branch))) {
      const worktree = yield* holderOf(work.branch);
      const hint = `Keep what you want of it, run \`git worktree remove --force ${worktree}\`, and try again.`;
      return yield* failure('dirty_tree', `An earlier run of ${work.id} has left work in ${worktree}.`, hint);
    }
    if (
      hasAgentsWork &&
      work.candidate &&
      work.candidate.tree !== work.base?.tree &&
      work.candidate.tree !== candidate.tree
    ) {
      const kept = yield* setCommitAside(work.id, work.candidate.commit);
      yield* note(`${judged.name} is judged without the agent's earlier repair, which is kept as ${kept}.`);
    }
    yield* Git.setRef(pinRef(work.id, 'candidate'), judged.tip);
    if (!work.base) yield* session.decide({ kind: 'start_checkout', base, worktree: true });
    else if (work.base.commit !== fork)
      yield* session.decide({ kind: 'merge_base', base, candidate: base, conflicts: [] });
    const changes = yield* Git.changes(base.tree, candidate.tree);
    const [files, substance] = [changes.length, substanceOf(changes)];
    yield* session.decide({ kind: 'capture', candidate, by: 'hand', files, substance, conflicts: [] });
  });

/** The branch's work, brought up to its commits and to the base's rules. */
const openGate = (request: GateRequest, range: Range): Scoped<Session> =>
  Effect.gen(function* () {
    const { judged, base, fork } = range;
    const { id, work: found } = yield* workFor(range, (yield* readWorkflow).handoff.branch_prefix);
    const opened = found && (yield* openSession(id, 'the gate'));
    const isRepaired = opened !== null && (yield* hasRepair(opened, judged.tip));
    const isUnmoved = opened !== null && lastTaken(opened) === judged.tip;
    // Assay's own commit adds nothing to the brief.
    const commit = ((isRepaired || isUnmoved) && opened?.work.spec.gated?.commit) || judged.tip;
    const spec = yield* specFor(request, range, commit, opened?.work ?? null);
    const session = opened ?? (yield* recordCreation(id, spec, base.branch));
    if (!isDeepStrictEqual(termsOf(spec), termsOf(session.work.spec))) {
      const reason = isRepaired || isUnmoved ? 'the rules, the checks or the brief' : `the commits of ${judged.name}`;
      yield* session.decide({ kind: 'amend', spec, reason });
    }
    const { work } = session;
    // A repair may have merged a later base in.
    const goesOn = work.byHand
      ? work.base?.commit === fork
      : request.fix && (yield* Git.isAncestor(fork, work.base?.commit ?? ''));
    if (!isUnmoved || !goesOn) yield* takeIn(session, range);
    return session;
  });

/** Says where the settings that the user sees are not the ones that count. */
const noteRules = ({ base }: Range): Program<void> =>
  Effect.gen(function* () {
    const passedOver = yield* Effect.filter([WORKFLOW_FILE, ...CONFIG_FILES], (name) =>
      Effect.gen(function* () {
        const here = yield* Effect.orElseSucceed(readProjectSource(name), () => null);
        const lines = (text = ''): string => text.replaceAll('\r\n', '\n');
        return here !== null && lines(here.text) !== lines((yield* readSetting(name))?.text);
      }),
    );
    if (passedOver.length) yield* note(`The rules are those of ${base.name}, not this checkout's ${some(passedOver)}.`);
  });

/** Does what is left of judging, and pays for no review twice. A failure is tried again, as its cause may be gone. */
const judge = (session: Session, options: RunRequest): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const isRed = (): boolean => evidenceIssues(session.work).some(({ code }) => code !== 'evidence_stale');
    const isReviewed = (): boolean => {
      const review = currentReview(session.work);
      const awaitsExam = examIsUnwritten(session.work) || (options.examine && !session.work.examRequested);
      return review !== null && (review.result !== 'INVALID' || Boolean(review.undecided)) && !awaitsExam;
    };
    const open = assess(session.work, yield* gateFacts(session.work));
    const isUnchecked = open.some(({ code }) => code === 'evidence_stale' || code === 'artifact_missing');
    if (isRed() || (isUnchecked && isReviewed())) {
      const issues = yield* run(session, 'check', options);
      if (isRed()) return issues;
    }
    if (isReviewed()) return assess(session.work, yield* gateFacts(session.work));
    return yield* run(session, 'review', options);
  });

/** Puts the repair on top of the user's commits, and brings along the checkout that has them. */
const deliver = (session: Session, range: Range, branch: string): Program<CommitId | null> =>
  Effect.gen(function* () {
    const { work, history } = session;
    const { tip } = range.judged;
    const { base, candidate } = endsOf(work);
    if ((yield* pointAt(work, tip)).tree === candidate.tree) return yield* Effect.as(takeIn(session, range), null);
    const commit = yield* cleanCommit(history, {
      parents: (yield* Git.isAncestor(base.commit, tip)) ? [tip] : [tip, base.commit],
      base: tip,
      tree: candidate.tree,
      followUp: { title: 'Fix what the checks and the review found', why: work.lastPass?.summary ?? '' },
    });
    yield* refuseDuringRebase(branch);
    if ((yield* tipOf(branch)) !== tip) {
      const kept = yield* setCommitAside(work.id, commit);
      const hint = `Take it with \`git cherry-pick ${kept}\`, or have a new one made with \`assay work resume ${work.id}\`.`;
      return yield* failure('evidence_stale', `${branch} has moved during the repair, which is not on it.`, hint);
    }
    const checkout = yield* holderOf(branch);
    const move = checkout && (yield* planMove(work, checkout, tip, commit));
    if (checkout && move) {
      const inTheWay = [...operationIssues(checkout, yield* Git.head(checkout)), ...obstructionIssues(checkout, move)];
      const retry = `The repair is kept, and \`assay work resume ${work.id}\` adds it.`;
      yield* refuseIf(inTheWay.map((each) => ({ ...each, hint: `${each.hint} ${retry}` })));
    }
    yield* Effect.gen(function* () {
      // Files first: one that is already as it should be is in nobody's way, so a kill here is made good by repeating.
      if (checkout && move) yield* makeMove(work, checkout, move);
      yield* advanceBranch(branch, tip, commit);
      yield* takeIn(session, { ...range, fork: base.commit, judged: { ...range.judged, tip: commit } });
    }).pipe(Effect.uninterruptible);
    return commit;
  });

/** A guard sees one tree, but these commits are published as they are, with all that they ever held. */
const judgeHistory = (session: Session): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!hasGuard(work.spec, SECRETS) || !work.byHand) return [];
    const {
      base,
      candidate: { commit, tree },
    } = endsOf(work);
    const privacy = yield* privacyAt(yield* privacyScopeOf(work));
    const atTip = yield* leakedBy(work, privacy, base.commit, { id: commit, parents: [base.commit] });
    const isUnseen = atTip.some((path) => inAnyDossier(work.spec.directory, path));
    const [first = isUnseen ? commit : null] = (yield* leakedCommits(work, privacy, commit)).keys();
    if (!first) return [];
    const message = `The commit ${shortId(first)} holds a secret or a private file, which pushing would publish.`;
    const concerns = [concern({ standing: 'forbidden', message })];
    const verdict = { guard: SECRETS, tree, outcome: 'fail', subject: fingerprint(first), concerns } as const;
    yield* session.decide({ kind: 'start_run', options: { goal: 'review' } });
    yield* session.observe({ type: 'guard_recorded', data: { ...verdict, omitted: 0, watched: [], sound_tree: null } });
    const issues = guardIssues(session.work);
    yield* session.decide({ kind: 'end_run', ending: 'stopped', issues });
    return issues;
  });

const unjudgedWarnings = (work: Work, { branch, tip }: Judged): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const checkout = (branch && (yield* holderOf(branch))) || (yield* Project).checkout;
    const { commit } = yield* Git.head(checkout);
    const isJudged = commit === tip || commit === work.candidate?.commit;
    const { dirty } = commit && isJudged ? yield* uncommittedIn(work, checkout, commit) : { dirty: [] };
    const hint = `Commit them, and run \`assay work check ${work.id}\`.`;
    return dirty.length ? [issue('dirty_tree', `Uncommitted changes are not judged: ${some(dirty)}.`, hint)] : [];
  });

const gateRange = (request: GateRequest, range: Range): Scoped<GateOutcome> =>
  Effect.gen(function* () {
    const {
      branch: _branch,
      base: _base,
      checks: _checks,
      task: _task,
      title: _title,
      issue: _issue,
      ...rest
    } = request;
    const { fix = false, ...options } = rest;
    const { judged, base, fork } = range;
    const count = (yield* Git.commitsSince(fork, judged.tip)).length;
    yield* note(`Judging ${plural(count, 'commit')} of ${judged.name} against ${base.name}, from ${shortId(fork)}.`);
    yield* noteRules(range);
    const ofDossiers = yield* dossierWarnings(range);
    const session = yield* openGate(request, range);
    const reworded = (issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> => inGateTerms(session.work, issues, fix);
    return yield* Effect.gen(function* () {
      let issues = yield* judgeHistory(session);
      if (!issues.length && fix) issues = yield* run(session, 'complete', options);
      if (!issues.length) issues = yield* judge(session, options);
      const isDue = fix && !issues.length && holdsRepair(session.work);
      const repair = isDue && judged.branch ? yield* deliver(session, range, judged.branch) : null;
      // It may have taken out a secret, which the commits below it still hold.
      if (repair) issues = yield* judgeHistory(session);
      yield* publish(session.history);
      const report = yield* reportOn(session.history);
      return {
        ...report,
        repair,
        issues: reworded(issues),
        warnings: [...report.warnings, ...ofDossiers, ...reworded(yield* unjudgedWarnings(session.work, judged))],
      };
    }).pipe(Effect.mapError(({ issues }) => errorOf(reworded(issues))));
  });

/** Judges commits that were written elsewhere, by the rules of their base. Without `fix` it changes no branch or file. */
export const gateBranch = (request: GateRequest = {}): Program<GateOutcome> =>
  Effect.gen(function* () {
    const judged = yield* findJudged(request.branch);
    yield* clearLeftovers;
    if (request.fix && !judged.branch) {
      const hint = `Make one with \`git switch -c NAME ${judged.name}\`, or leave --fix out.`;
      return yield* failure('usage', `${judged.name} is no local branch, so a repair would have nowhere to go.`, hint);
    }
    const base = yield* findBase(request.base, judged);
    const range = { judged, base, fork: yield* forkOf(judged, base) };
    yield* refuseEmpty(range);
    yield* refuseIf(yield* identityIssues);
    return yield* Effect.provideService(gateRange(request, range), RulesFrom, { base: base.tip, judged: judged.tip });
  }).pipe(Effect.scoped);
