import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Stream from 'effect/Stream';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { type Recommendation, renderReport } from '../../../core/dossier/pages.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId, WorkId } from '../../../core/primitives.ts';
import { maskKnown } from '../../../core/redact.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { shortId, some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { artifactsIn, type RecordedWorkEvent } from '../../../core/work/events.ts';
import { evolve } from '../../../core/work/evolve.ts';
import { assess } from '../../../core/work/gate.ts';
import { hasDossierRef, presetOf } from '../../../core/work/layout.ts';
import type { Purpose, ValidationResult } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Lock, type LockHolder } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { adviceFor } from '../../feature.ts';
import { holderOf, workTip } from '../../git/refs.ts';
import { latestTree, pointAt } from '../../git/trees.ts';
import { type History, isHeld, liveText, readFolded, readHistory, streamOf } from '../../ledger/history.ts';
import { secretFinder, withoutSecrets } from '../../privacy/mask.ts';
import { orRefuse, type Program, type Services } from '../../program.ts';
import { hiddenDossierIn, planOf, refreshRunFolder } from '../../repository/dossier.ts';
import { branchStanding, gateFacts, storedText, uncommittedIn } from '../../repository/facts.ts';
import { landedElsewhere } from '../../repository/landed.ts';
import { readExam, type StoredExam } from '../../steps/exam.ts';
import { inspectWork, type WorkReport } from './inspect.ts';

export const workPlan = (id: WorkId): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    if (hasDossierRef(work.spec)) return yield* planOf(work, yield* hiddenDossierIn(work));
    return yield* planOf(work, work.base ? yield* holderOf(work.branch) : (yield* Project).checkout);
  });

export const workEvents = (id: WorkId): Program<ReadonlyArray<RecordedWorkEvent>> =>
  Effect.map(readHistory(id), ({ events }) => events);

/** The work as it last stood with this commit as its candidate. */
function whenCandidateWas({ work, events }: History, commit: CommitId): Program<Work> {
  const then = Arr.scan(events, null, evolve).findLast((state) => state?.candidate?.commit === commit);
  const message = `${shortId(commit)} was never the candidate of ${work.id}.`;
  return then ? Effect.succeed(then) : Effect.fail(failure('not_found', message, `See \`assay work log ${work.id}\`.`));
}

/** What the candidate changes from its base, without the dossier. `candidate` is the commit of an earlier one. */
export const workDiff = (
  id: WorkId,
  { candidate }: { readonly candidate?: string } = {},
): Program<{ readonly files: ReadonlyArray<string>; readonly diff: string }> =>
  Effect.gen(function* () {
    const history = yield* readHistory(id);
    const work = candidate === undefined ? history.work : yield* whenCandidateWas(history, candidate);
    if (!work.base || !work.candidate) return { files: [], diff: '' };
    // The evidence trees themselves do not travel to a clone; the commits do.
    const from = (yield* pointAt(work, work.base.commit)).tree;
    const to = (yield* pointAt(work, work.candidate.commit)).tree;
    const [files, diff] = [pathsOf(yield* Git.changes(from, to)), yield* Git.diff(from, to)];
    const secrets = yield* secretFinder(work)([diff, ...files]);
    return { files: files.map((path) => maskKnown(path, secrets)), diff: maskKnown(diff, secrets) };
  });

const OWN_TREES: ReadonlyArray<Purpose> = ['base', 'candidate', 'present', 'merged'];

const gone = (what: string): Program<never> =>
  failure('artifact_missing', `${what} is not stored here.`, 'It was pruned, or made in another clone.');

/** A stored text, or else the dossier's copy of it. */
const textOf = (work: Work, hash: string, what: string): Program<string> =>
  Effect.flatMap(storedText(work, hash), (text) => (text === null ? gone(what) : withoutSecrets(work, text)));

/** A document, prompt or output that an event names by its hash. Settings and whatever is held out are refused. */
export const workText = (id: WorkId, hash: string): Program<string> =>
  Effect.flatMap(readHistory(id), ({ work, events }) =>
    events.flatMap(artifactsIn).some((use) => use.hash === hash && !use.secret)
      ? textOf(work, hash, 'That text')
      : Effect.fail(failure('not_found', `${id} has no such text to show.`, `See \`assay ledger show ${id} --json\`.`)),
  );

/** The output of a validation's latest run. */
export const validationOutput = (
  id: WorkId,
  name: string,
  on?: Purpose,
): Program<{ readonly result: ValidationResult; readonly output: string }> =>
  Effect.gen(function* () {
    const { work, events } = yield* readHistory(id);
    const results = ofType(events, 'validation_recorded').map(({ data }) => data);
    const result = results.findLast((each) => each.id === name && (on ? [on] : OWN_TREES).includes(each.purpose));
    if (!result) {
      const known = some(validationsOf(work.spec).map((validation) => validation.id));
      return yield* failure(
        'not_found',
        `${name} has not run on ${on ? 'that tree' : 'a tree'} of ${id}.`,
        `Its validations are ${known}.`,
      );
    }
    return { result, output: yield* textOf(work, result.log, `The output of ${name}`) };
  });

/** What the executor was told in one pass, and what it printed. */
export const passTranscript = (
  id: WorkId,
  pass: number,
): Program<{ readonly prompt: string; readonly output: string }> =>
  Effect.gen(function* () {
    const { events } = yield* readHistory(id);
    const prompt = ofType(events, 'pass_started').findLast(({ data }) => data.pass === pass)?.data.prompt;
    const log = ofType(events, 'pass_finished').findLast(({ data }) => data.pass === pass)?.data.log;
    if (!prompt) return yield* failure('not_found', `${id} has no pass ${pass}.`, `Run \`assay work log ${id}\`.`);
    return {
      prompt: (yield* Artifacts.get(prompt)) ?? (yield* gone(`The prompt of pass ${pass}`)),
      output: (log && (yield* Artifacts.get(log))) ?? '',
    };
  });

/** The examiner's tests, how they last failed, and what it printed. No agent is to be shown these. */
export const workExam = (id: WorkId): Program<StoredExam & { readonly output: string }> =>
  Effect.gen(function* () {
    const { work, events } = yield* readHistory(id);
    const turn = ofType(events, 'exam_written', 'agent_failed').findLast(
      ({ type, data }) => type === 'exam_written' || data.role === 'examiner',
    );
    if (!turn) {
      return yield* failure('not_found', `${id} has no exam.`, `Ask for one with \`assay work run ${id} --examine\`.`);
    }
    const { files, dropped, failures } = yield* readExam(work, work.examVerdicts.at(-1)?.tree);
    const secrets = yield* secretFinder(work)(files.map(({ text }) => text));
    return {
      files: files.map(({ path, text }) => ({ path, text: maskKnown(text, secrets) })),
      dropped,
      failures,
      output: (yield* Artifacts.get(turn.data.log)) ?? '',
    };
  });

/** The process that is at work on it now, if there is one. It reads no ledger, so it is cheap to poll. */
export const workHolder = (id: WorkId): Program<LockHolder | null> =>
  Effect.suspend(() => Effect.zipRight(orRefuse(parseWorkId(id)), Lock.holder(streamOf(id))));

const POLL_MS = 300;

/** A work's events from the first, and new ones as they come, until no process is at work on it. */
export const followWork = (id: WorkId): Stream.Stream<RecordedWorkEvent, AssayError, Services> =>
  Stream.paginateEffect<History | null, ReadonlyArray<RecordedWorkEvent>, AssayError, Services>(null, (seen) =>
    Effect.gen(function* () {
      if (seen) yield* Effect.sleep(POLL_MS);
      // Asked before reading, so that a run's last events are not missed.
      const live = yield* isHeld(id);
      // Verifying the chain is dear, and most looks find nothing new.
      const history = seen && seen.text === (yield* liveText(id)) ? seen : yield* readHistory(id);
      return [history.events.slice(seen?.events.length), live ? Option.some(history) : Option.none()] as const;
    }),
  ).pipe(Stream.flattenIterables);

export interface Handover extends WorkReport {
  readonly recommendation: Recommendation;
  /** Why not to merge. */
  readonly reasons: ReadonlyArray<Issue>;
  readonly markdown: string;
}

const uncommitted = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = work.checkout && !work.merged && (yield* holderOf(work.branch));
    const { dirty } = checkout ? yield* uncommittedIn(work, checkout, yield* workTip(work)) : { dirty: [] };
    return dirty.filter((path) => !work.checkout?.loose.includes(path));
  });

/** A new file does not stop a merge, which leaves it behind. A reader of the report would take it for checked. */
const uncheckedIssues = ({ id }: Work, paths: ReadonlyArray<string>): ReadonlyArray<Issue> =>
  paths.length
    ? [
        issue(
          'dirty_tree',
          `No evidence covers ${some(paths)}.`,
          `Take it in with \`assay work capture ${id}\`, or remove it.`,
        ),
      ]
    : [];

/** Someone else has landed the very tree that passed the gate, as is the way of a watchdog run or a pull request. */
const hasLanded = (work: Work, latest: string | null): Program<boolean> =>
  work.abandoned || assess(work).length || (latest && latest !== work.candidate?.tree)
    ? Effect.succeed(false)
    : Effect.map(landedElsewhere(work), (commit) => commit !== null);

const changedFiles = (work: Work, latest: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!work.base || !latest) return (yield* workDiff(work.id)).files;
    const { tree } = yield* pointAt(work, work.base.commit);
    return pathsOf(yield* Git.changes(tree, latest));
  }).pipe(Effect.orElseSucceed(() => []));

/** The gate's word on the tree as it is on disk now, as a page for a person. Runs no check. */
export const reportWork = (id: WorkId): Program<Handover> =>
  Effect.gen(function* () {
    const report = yield* inspectWork(id);
    const work = report.state;
    if (!presetOf(work.spec).lands && !(yield* isHeld(id))) yield* refreshRunFolder(yield* readHistory(id));

    const dirty = yield* uncommitted(work);
    const latest = work.merged ? null : yield* latestTree(work);
    const merged = work.merged || (yield* hasLanded(work, latest));
    const handedOff = work.archived && !work.merged;
    const gate = work.abandoned
      ? finishedIssues(work)
      : handedOff
        ? assess(work, yield* gateFacts(work))
        : report.work.obstacles;
    const unchecked = gate.some(({ code }) => code === 'dirty_tree') ? [] : uncheckedIssues(work, dirty);
    const reasons = merged ? [] : [...(yield* branchStanding(work)).unrepaired, ...unchecked, ...gate];
    const recommendation = merged ? 'MERGED' : reasons.length ? 'DO NOT MERGE' : 'READY FOR HUMAN REVIEW';
    const markdown = renderReport(work, {
      recommendation,
      obstacles: reasons,
      files: yield* changedFiles(work, latest),
      advice: yield* adviceFor(work, 'operator'),
    });
    return { ...report, recommendation, reasons, markdown };
  });
