import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schedule from 'effect/Schedule';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { isFinished } from '../../../core/work/state.ts';
import { findFolded, readFolded } from '../../../engine/ledger/history.ts';
import { readState } from '../../../engine/ledger/writer.ts';
import { createTask, type DoRequest } from '../../../engine/operations/work/create.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import type { Program } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { cutShortBy } from '../../../services/race.ts';
import { DELIVERIES, isAnnounced } from '../model/delivery.ts';
import { remarksUnder } from '../model/feedback.ts';
import type { ForgeIssue } from '../model/forge.ts';
import type { ForgeSite } from './locate.ts';
import { openPullIn, requirePublishable } from './open.ts';
import { type RoundLimits, raiseFindings, runIfDue, startRound, tellOfStop, trustedRemarks } from './rounds.ts';
import { type DeliverySession, openDelivery } from './session.ts';
import { baseBranchFor, briefOf, forgeBaseOf, issueId, startAt, worksFor } from './task.ts';

export interface IntakeRequest extends RoundLimits, Pick<DoRequest, 'checks' | 'base'> {
  readonly label: string;
}

const isWanted = ({ isOpen, labels }: ForgeIssue, label: string): boolean =>
  isOpen && labels.some((each) => each.toLowerCase() === label.toLowerCase());

/** Whether the issue is Assay's to begin: nobody here or in another clone has, and the label is the team's word. */
const mayBegin = ({ id, site }: DeliverySession, found: ForgeIssue, label: string): Program<boolean> =>
  Effect.gen(function* () {
    const { client } = site;
    if ((yield* worksFor(found.url)).length) return false;
    if ((yield* findFolded(id)).work) {
      return yield* failure(
        'invalid_input',
        `A work named ${id} exists already.`,
        `Run \`assay do --issue ${found.number} --pr\`.`,
      );
    }
    if ((yield* client.pullsFrom((yield* readWorkflow).handoff.branch_prefix + id)).length) return false;
    const mayWrite = (login: string): Program<boolean> => (login ? client.mayWrite(login) : Effect.succeed(false));
    if (yield* mayWrite(found.author)) return true;
    const refuse = (what: string): Program<never> =>
      failure('invalid_input', `${found.url} ${what}.`, 'Read it, and then take the label off and put it on again.');
    // An issue form or a bot puts labels on for whoever files an issue.
    const labelling = yield* client.labelling(found.number, label);
    if (!labelling || !(yield* mayWrite(labelling.by))) {
      return yield* refuse('has neither an author nor a label from someone who may write');
    }
    // `found` becomes the brief, and was read before the label that counts.
    const now = yield* client.issue(found.number);
    const isSame = now.title === found.title && now.body === found.body;
    if (isSame && (yield* Effect.every(new Set(labelling.editors), mayWrite))) return true;
    return yield* refuse('may have been changed, since it was labelled, by someone who may not write');
  });

/** Creates the work if there is none, and gives it the issue's later comments as findings. */
const prepare = (delivery: DeliverySession, found: ForgeIssue, request: IntakeRequest): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { id, site } = delivery;
    const { number } = found;
    const { label, checks, max_rounds: limit } = request;
    const { work } = yield* findFolded(id);
    const base = work?.baseBranch ?? (yield* baseBranchFor(request.base));
    const start = work?.base ? null : yield* forgeBaseOf(site, base);
    if (!work) {
      const { title, task, issue, lastComment } = yield* briefOf(site, found);
      yield* delivery.decide({ kind: 'take_issue', data: { number, last_comment: lastComment } });
      const origin = { title, spec: { issue, wants_pull: true }, newerBase: start?.isNewer ? start.tip : undefined };
      yield* Effect.scoped(createTask({ id, task, checks, base }, origin));
    }
    const later = (yield* site.client.comments(number)).filter(
      (each) => each.id > (delivery.state.issue?.last_comment ?? 0),
    );
    const remarks = yield* trustedRemarks(delivery, remarksUnder(later, 'issue'));
    const session = yield* openSession(id, 'the intake');
    yield* startAt(session, start, true);
    const spent = yield* startRound(delivery, session, remarks, {
      number,
      limit,
      command: `assay intake --label ${shellWord(label)}`,
    });
    yield* raiseFindings(delivery, session, remarks);
    return spent;
  }).pipe(Effect.scoped);

/** Ends once the issue is closed or has lost its label. A forge that does not answer stops no run. */
const withdrawn = ({ client }: ForgeSite, number: number, label: string, intervalMs: number): Effect.Effect<void> =>
  client
    .issue(number)
    .pipe(
      Effect.match({ onSuccess: (found) => isWanted(found, label), onFailure: ({ code }) => code !== 'not_found' }),
      Effect.delay(intervalMs),
      Effect.repeat(Schedule.recurWhile((wanted: boolean) => wanted)),
      Effect.asVoid,
    );

const SLOWEST_LOOK_MS = 15_000;

/** Takes one issue as far as it can go. `null` if there is nothing to do for it. */
export const takeIssue = (
  site: ForgeSite,
  number: number,
  request: IntakeRequest,
  intervalMs: number,
): Program<{ readonly pull: string | null; readonly issues: ReadonlyArray<Issue> } | null> =>
  Effect.gen(function* () {
    const { label, checks: _checks, base: _base, ...limits } = request;
    const id = issueId(number);
    const { work } = yield* findFolded(id);
    // Once it is open, the pull request is for `pr sync` to look after.
    if (work && (isFinished(work) || isAnnounced(yield* readState(DELIVERIES, id)))) return null;
    const delivery = yield* openDelivery(id, site);
    // It may have waited long for its turn.
    const found = yield* site.client.issue(number);
    if (!isWanted(found, label) || !((work && delivery.state.issue) || (yield* mayBegin(delivery, found, label))))
      return null;

    const hear = Effect.suspend(() =>
      delivery.state.pushes.length ? Effect.succeed([]) : prepare(delivery, found, request),
    );
    let spent = yield* hear;
    // What the team writes during a run is heard before the pull request opens.
    for (let rounds = -1; rounds !== delivery.state.rounds; ) {
      rounds = delivery.state.rounds;
      yield* cutShortBy(
        runIfDue(delivery, limits),
        withdrawn(site, number, label, Math.min(intervalMs, SLOWEST_LOOK_MS)),
      );
      if (!isWanted(yield* site.client.issue(number), label)) {
        yield* note(`${found.url} is withdrawn, so ${id} stops. Putting the label back resumes it.`);
        return null;
      }
      spent = yield* hear;
    }
    const publishable = yield* Effect.either(requirePublishable((yield* readFolded(id)).work, true));
    if (Either.isLeft(publishable)) {
      yield* tellOfStop(delivery, number);
      return { pull: null, issues: [...spent, ...publishable.left.issues] };
    }
    // Nobody is at a terminal, so an approval has to come from the forge.
    yield* delivery.decide({ kind: 'allow_drafts' });
    yield* openPullIn(delivery, {});
    return { pull: delivery.state.pull?.url ?? null, issues: [] };
  }).pipe(Effect.scoped);
