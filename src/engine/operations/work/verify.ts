import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { renderPolicy } from '../../../core/documents/policy.ts';
import { evidenceFiles, renderReview } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import { parseSigners } from '../../../core/evidence/signers.ts';
import { trailersIn } from '../../../core/evidence/statement.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId, TreeId, WorkId } from '../../../core/primitives.ts';
import { describeSandbox } from '../../../core/sandbox/describe.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { shortId, some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { finishedIssues, landingIssues } from '../../../core/work/decide.ts';
import { assess, failureIssues } from '../../../core/work/gate.ts';
import { commitsDossier, dossierPaths, presetOf } from '../../../core/work/layout.ts';
import type { Point, ValidationResult } from '../../../core/work/records.ts';
import { endsOf, isFinished, type Work } from '../../../core/work/state.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { sandboxIssues } from '../../checks/confine.ts';
import { type Document, readDocument } from '../../files.ts';
import { headCommit, presentTip } from '../../git/refs.ts';
import { dossierChanges, pointAt, withoutDossiers } from '../../git/trees.ts';
import { borrowRules, withSandboxOf } from '../../inputs/borrowed-rules.ts';
import { checkCopies } from '../../ledger/copies.ts';
import {
  findHistory,
  type History,
  idOf,
  liveText,
  readableWorks,
  readFolded,
  worksInDossiers,
} from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { readCarried } from '../../privacy/carry.ts';
import { orRefuse, type Program, refuseIf } from '../../program.ts';
import { note } from '../../progress.ts';
import { evidenceRef } from '../../repository/evidence.ts';
import { dossierText, gateFacts, snapshotTexts } from '../../repository/facts.ts';
import {
  type Evidence,
  findEvidence,
  hasLine,
  lastPublished,
  notSigned,
  remotesToAsk,
  workAbout,
} from '../../repository/find-evidence.ts';
import { readWorkflow } from '../../settings.ts';
import { baselineOn, validateTree } from '../../steps/validate.ts';

export interface VerifyRequest {
  /** The remote or address that has the evidence. By default every remote is asked. */
  readonly from?: string;
  /** In the format of git's `allowed_signers`. One of them must have signed the evidence. */
  readonly signers?: Document;
}

export interface Verification extends Point {
  readonly id: WorkId;
  readonly events: number;
  /** The one of `signers` who signed. `null` if none were given. */
  readonly signer: string | null;
  readonly validations: ReadonlyArray<ValidationResult>;
  /** The work has held-out checks or an exam. They do not travel with a dossier, and were not run again. */
  readonly heldOutSkipped: boolean;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** A commit, and the record that it is judged by. */
interface Subject {
  readonly point: Point;
  readonly history: History;
  /** The live ledger, or that of a committed dossier. */
  readonly atHand: History | null;
  /** Where `history` came from, unless it was at hand. */
  readonly evidence: Evidence | null;
}

/** For a commit with no trailer, such as one that was written elsewhere and gated. */
const workOfTree = (tree: TreeId, from?: string): Program<WorkId> =>
  Effect.gen(function* () {
    const inDossiers = (yield* worksInDossiers([])).map(({ stream }) => readFolded(idOf(stream)));
    const works = [...(yield* readableWorks), ...(yield* Effect.allSuccesses(inDossiers)).map(({ work }) => work)];
    const about = works.filter(({ candidate, abandoned }) => candidate?.tree === tree && !abandoned);
    const ready = about.find((work) => !assess(work).length);
    const id = ready?.id ?? (yield* workAbout(tree, [null, ...(yield* remotesToAsk(from))])) ?? about[0]?.id;
    if (id !== undefined) return id;
    const message = `HEAD has no Assay-Work trailer, and no evidence was found about its tree ${shortId(tree)}.`;
    return yield* failure('evidence_stale', message, 'Name the work, or the repository that has it with --from.');
  });

/** Where the work was done that is its branch, or the commit that landed it. In a clone there may be neither. */
const ownCommit = ({ work, live }: History): Program<CommitId | null> =>
  Effect.gen(function* () {
    const landed = work.merged?.by === 'assay' ? yield* Git.resolve(work.merged.commit) : null;
    return landed ?? (live ? yield* presentTip(work) : null);
  });

/** A commit that this clone lacks is asked of its remotes. */
const obtain = (commit: string, from?: string): Program<CommitId | null> =>
  Effect.gen(function* () {
    const here = yield* Git.resolve(commit);
    for (const name of here ? [] : yield* remotesToAsk(from)) {
      const [fetched] = yield* Git.fetch({ name }, [commit]).pipe(
        Effect.catchAll(({ message }) => Effect.as(note(message), [])),
      );
      if (fetched) return fetched;
    }
    return here;
  });

/**
 * A merge at a forge ends a work in any state, so its branch and ledger may hold a repair that was never pushed.
 * Without `head` the commit is the last that was. `null` if this repository has no evidence of the work.
 */
const publishedSubject = (atHand: History, head: Point | null, signers: string | null): Program<Subject | null> =>
  Effect.gen(function* () {
    const { id } = atHand.work;
    const last = yield* lastPublished(id);
    if (!last) return null;
    if (!head && !(yield* obtain(last.commit))) {
      const message = `${id} was last published as ${shortId(last.commit)}, which is no longer to be had.`;
      return yield* failure('not_found', message, 'Check out its merge, and run `assay work verify` there.');
    }
    const point = head ?? (yield* pointAt(atHand.work, last.commit));
    const evidence = yield* findEvidence({ id, tree: point.tree, line: null, signers }, [null]);
    return evidence && { point, history: evidence.history, atHand, evidence };
  }).pipe(Effect.updateService(Project, (project) => ({ ...project, directory: atHand.work.spec.directory })));

const subjectOf = (given: WorkId | undefined, from: string | undefined, signers: string | null): Program<Subject> =>
  Effect.gen(function* () {
    const { directory } = yield* Project;
    const commit = yield* headCommit;
    const head = { commit, tree: yield* withoutDossiers(directory, yield* Git.treeOf(commit)) };
    const trailers = trailersIn(yield* Git.messageOf(commit));
    const id = given ?? trailers.work ?? (yield* workOfTree(head.tree, from));
    const line = trailers.work === id ? trailers.ledger : null;

    const found = yield* findHistory(id);
    const known = found.work && { ...found, work: found.work };
    // The commit may be that of somebody else's work of the same name.
    const isOwn = known?.live && from === undefined && (given !== undefined || !line || hasLine(known, line));
    const isCommitted =
      known && !known.live && commitsDossier(known.work.spec) && !known.file.startsWith(evidenceRef(id));
    const atHand = isOwn || isCommitted ? known : null;
    if (atHand) {
      const { work, live } = atHand;
      if (work.abandoned) yield* refuseIf(finishedIssues(work));
      yield* refuseIf([...(live ? yield* checkCopies(atHand) : []), ...(work.base ? [] : assess(work))]);
    }
    const published =
      atHand?.live && atHand.work.merged?.pull && (yield* publishedSubject(atHand, given ? null : head, signers));
    if (published) return published;
    // Where a signature is demanded, a committed ledger has no say in which commit is meant.
    const own = atHand && given !== undefined && (atHand.live || signers === null) && (yield* ownCommit(atHand));
    const point = atHand && own ? yield* pointAt(atHand.work, own) : head;
    if (atHand && signers === null) return { point, history: atHand, atHand, evidence: null };

    const places = isOwn ? [null] : [...(yield* remotesToAsk(from)), null];
    const evidence = yield* findEvidence({ id, tree: point.tree, line: own ? null : line, signers }, places);
    if (evidence) return { point, history: evidence.history, atHand, evidence };
    if (atHand) return yield* notSigned(id);
    const message = `There is no work named ${id}, and no remote that was asked has ${evidenceRef(id)}.`;
    const first =
      trailers.work === id
        ? `Have its author run \`git push origin ${evidenceRef(id)}\``
        : 'Run `assay work list` to see the works';
    const hint = `${first}, or name the repository that has it with --from.`;
    return yield* failure('not_found', message, hint);
  });

/** Lets `work inspect` and `report` read what was fetched, unless a work of that name was done here. */
const keepFetched = (id: WorkId, { commit }: Evidence): Program<void> =>
  Effect.gen(function* () {
    if (yield* liveText(id)) return;
    const kept = yield* Git.resolve(evidenceRef(id));
    if (kept !== commit && (!kept || (yield* Git.isAncestor(kept, commit)))) {
      yield* Git.moveRef(evidenceRef(id), kept, commit);
    }
  });

/** A file of the dossier that a reader of this commit would be shown. */
const shownText = ({ point, history: { work }, evidence }: Subject, name: string): Program<string | null> =>
  evidence && !commitsDossier(work.spec) ? textIn(work, evidence, name) : dossierText(work, point.commit, name);

const textIn = ({ id, spec }: Work, { commit }: Evidence, name: string): Program<string | null> =>
  Effect.map(Git.read(commit, dossierPaths(spec.directory, id, name)), ([text = null]) => text);

/** A reader of the pull request trusts these files, so they must be the ones that the ledger speaks of. */
const snapshotIssues = (subject: Subject): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id, spec } = subject.history.work;
    const differing = yield* Effect.filter(presetOf(spec).lands ? snapshotTexts(spec) : [], ({ name, hash }) =>
      Effect.map(shownText(subject, name), (text) => text === null || digest(text) !== hash),
    );
    const hint = `Run \`assay work resume ${id}\` where the work was done. It restores the file.`;
    return differing.map(({ name }) =>
      issue('contract_drift', `The dossier's ${name} is not the one that the work was judged by.`, hint),
    );
  });

/** Only a warning, since another version of Assay may word them otherwise. */
const renderingWarnings = (subject: Subject): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work, live } = subject.atHand ?? subject.history;
    const rendered = live
      ? []
      : Object.entries({ 'Review.md': renderReview(work), 'Policy.md': renderPolicy(work.spec.policies) });
    // An archived ledger is newer than the commit that landed.
    const commit = subject.atHand?.work.archived ? yield* headCommit : subject.point.commit;
    const differing = yield* Effect.filter(rendered, ([name, text]) =>
      Effect.map(shownText({ ...subject, point: { ...subject.point, commit } }, name), (found) => found !== text),
    );
    const hint = `Trust \`assay work inspect ${work.id}\` instead.`;
    return differing.map(([name]) =>
      issue('contract_drift', `The dossier's ${name} is not what the ledger renders.`, hint),
    );
  });

function divergenceIssues({ atHand, history: { work, text } }: Subject): ReadonlyArray<Issue> {
  if (!atHand || atHand.text.startsWith(text) || text.startsWith(atHand.text)) return [];
  const hint = `Have the author of ${work.id} publish it again.`;
  return [issue('ledger_diverged', `${atHand.file} is not the ledger that was signed.`, hint)];
}

/** Evidence is about a tree without dossiers, so a later commit could bring anything along in one. */
const strayIssues = ({ point, history: { work }, evidence }: Subject): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const statement = evidence?.statement;
    if (!statement || statement.commit === point.commit) return [];
    const known = (yield* Git.resolveAll([statement.commit, statement.base])).find((each) => each !== null);
    const { strays } = yield* dossierChanges(work.spec.directory, known ?? point.tree, point.commit);
    const hint = `Move them out of the dossier, or fetch ${shortId(statement.commit)} if that commit has them too.`;
    return strays.length ? [issue('evidence_stale', `The evidence does not cover ${some(strays)}.`, hint)] : [];
  });

/** The tree is that of the candidate merged with a later base, and has passed as such. */
const isMergedTree = (work: Work, tree: TreeId): boolean =>
  work.results.some(({ purpose }) => purpose === 'merged') && !landingIssues(work, '', tree).length;

const recordIssues = (subject: Subject): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { point, history, atHand, evidence } = subject;
    const { work } = history;
    const pull = atHand?.work.merged?.pull;
    const facts = yield* gateFacts(work);
    const missing =
      evidence &&
      (yield* Effect.filter(evidenceFiles(work), ({ name, hash }) =>
        Effect.map(textIn(work, evidence, name), (text) => text === null || digest(text) !== hash),
      ));
    const issues = assess(work, {
      uncommitted: pull ? [] : facts.uncommitted,
      missingArtifacts: missing?.map(({ name }) => name) ?? facts.missingArtifacts,
      tipTree: isMergedTree(work, point.tree) ? (work.candidate?.tree ?? null) : point.tree,
    });
    const all = [
      ...divergenceIssues(subject),
      ...issues,
      ...(yield* snapshotIssues(subject)),
      ...(yield* strayIssues(subject)),
    ];
    return pull ? all.map((each) => ({ ...each, hint: `${pull} is merged, so only a new work can mend that.` })) : all;
  });

/** People may have added to a pull request, and its base may have moved. */
const mergeWarnings = ({ point, atHand }: Subject): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const merged = atHand?.work.merged;
    if (!atHand || !merged?.pull) return [];
    const [merge, own] = [`The merge ${shortId(merged.commit)} of ${merged.pull}`, shortId(point.commit)];
    if (!(yield* obtain(merged.commit))) {
      return [issue('not_found', `${merge} is not here, and may hold more than ${own}.`, 'Run `git fetch`.')];
    }
    const paths = pathsOf(yield* Git.changes(point.tree, (yield* pointAt(atHand.work, merged.commit)).tree));
    const message = `${merge} holds changes that ${own} lacks, which are not verified: ${some(paths)}.`;
    const hint = `See them with \`git diff ${own} ${shortId(merged.commit)}\`.`;
    return paths.length ? [issue('evidence_stale', message, hint)] : [];
  });

/** The commit that the tree was measured against. Several commits may lie between the two. */
const baseOf = ({ point, history, evidence }: Subject, from?: string): Program<CommitId | null> =>
  Effect.gen(function* () {
    const { work, events } = history;
    const { base, candidate } = endsOf(work);
    const landing = ofType(events, 'merge_started').findLast(({ data }) => data.to.tree === point.tree);
    const named =
      evidence?.statement?.base ?? landing?.data.from ?? (point.tree === candidate.tree ? base.commit : null);
    const found = yield* Git.resolve(named ?? `${point.commit}^`);
    if (found || !validationsOf(work.spec).some(({ expect }) => expect === 'no-worse')) return found;
    const fetched = named && (yield* obtain(named, from));
    if (fetched) return fetched;
    const message = `A no-worse check needs the base commit ${shortId(named ?? base.commit)}, which this clone lacks.`;
    return yield* failure('not_found', message, 'Run `git fetch --unshallow`.');
  });

const rerun = (subject: Subject, from?: string): Program<ReadonlyArray<ValidationResult>> =>
  Effect.gen(function* () {
    const { point, history, atHand } = subject;
    const { work } = history;
    const named = yield* pointAt(work, (yield* baseOf(subject, from)) ?? point.commit);
    // No amendment can give grants to a finished work from before there were any.
    const hasOwnGrants = atHand?.live && (work.spec.workflow.sandbox || !isFinished(atHand.work));
    const recorded = work.spec.workflow;
    const { workflow, tip } =
      atHand?.live || subject.evidence?.signer
        ? { workflow: hasOwnGrants ? recorded : withSandboxOf(yield* readWorkflow, recorded), tip: null }
        : yield* borrowRules(recorded);
    // The base's settings say which tokens Setup is given, and a record may name any commit as its base.
    const base = tip && !(yield* Git.isAncestor(named.commit, tip)) ? { ...named, commit: tip } : named;
    yield* refuseIf(yield* sandboxIssues(workflow));
    yield* note(`The sandbox is ${describeSandbox(workflow) ?? 'on'}.`);
    // The room reads what the work's base tracks. A shallow clone lacks that commit, so one that it has is used.
    const here = {
      ...work,
      spec: { ...work.spec, workflow },
      base: work.base && { ...work.base, commit: base.commit },
    };
    const session = new Session(work.id, { ...history, work: here }, false);
    const carried = yield* readCarried(here);
    const baseline = yield* baselineOn(session, carried, base, true);
    return yield* validateTree(session, carried, {
      purpose: 'present',
      tree: point.tree,
      parent: base.commit,
      baseline,
      fresh: true,
    });
  });

/**
 * Checks a work's record against the tree, and runs its validations again. Without an ID the work is that of HEAD. It
 * adds nothing to a ledger, and runs none of the work's commands unless the record holds.
 */
export const verifyWork = (id?: WorkId, { from, signers }: VerifyRequest = {}): Program<Verification> =>
  Effect.gen(function* () {
    const allowed = signers ? yield* orRefuse(parseSigners(yield* readDocument(signers))) : null;
    const subject = yield* subjectOf(id, from, allowed);
    const { point, history, atHand, evidence } = subject;
    const { work } = history;
    if (!work.base || work.abandoned) yield* refuseIf(work.abandoned ? finishedIssues(work) : assess(work));
    if (evidence?.statement && !atHand) yield* keepFetched(work.id, evidence);
    const recorded = yield* recordIssues(subject);
    const validations = recorded.length ? [] : yield* rerun(subject, from);
    const hint =
      'The recorded result does not hold here. Look for something that the check needs and the repository lacks.';
    return {
      ...point,
      id: work.id,
      events: history.head.seq,
      signer: evidence?.signer ?? null,
      validations,
      heldOutSkipped: work.spec.held_out !== null || Boolean(work.exam?.files),
      issues: [...recorded, ...failureIssues(work, validations).map((each) => ({ ...each, hint }))],
      warnings: [...(yield* mergeWarnings(subject)), ...(yield* renderingWarnings(subject))],
    };
  });
