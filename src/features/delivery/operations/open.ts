import * as Effect from 'effect/Effect';
import { messageIssues } from '../../../core/commit/message.ts';
import { inert } from '../../../core/dossier/inert.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { oneLine } from '../../../core/text.ts';
import { pathsOf, withinAny } from '../../../core/tree.ts';
import { finishedIssues, unlandableIssues } from '../../../core/work/decide.ts';
import { assess, requestsOf, toApprove } from '../../../core/work/gate.ts';
import { ciFoldersOf, endsOf, isFinished, type Work } from '../../../core/work/state.ts';
import { obstacles, statusOf } from '../../../core/work/status.ts';
import { identityIssues } from '../../../engine/git/refs.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { inspectWork, type WorkReport } from '../../../engine/operations/work/inspect.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { note } from '../../../engine/progress.ts';
import { publish } from '../../../engine/repository/dossier.ts';
import { gateFacts } from '../../../engine/repository/facts.ts';
import { Git } from '../../../services/git.ts';
import { referenceTo } from '../model/brief.ts';
import { type Delivery, evidencePost, type Push } from '../model/delivery.ts';
import { renderDescription, renderProof, TEMPLATE_PLACES, templateAmong, withEvidence } from '../model/description.ts';
import type { PullText } from '../model/forge.ts';
import { statusOn } from '../model/posts.ts';
import { type ForgeSite, withForge } from './locate.ts';
import { lookAtRemote, pushWork } from './push.ts';
import { type DeliverySession, openDelivery } from './session.ts';

export interface PullRequest {
  /** Open it as a draft, even while the work awaits approval. */
  readonly draft?: boolean;
  /** The commit's message. */
  readonly message?: string;
  /** The branch's name on the forge. The default is the work's. */
  readonly branch?: string;
}

export interface PullReport extends WorkReport {
  readonly pull: {
    readonly number: number;
    readonly url: string;
    readonly state: 'open' | 'closed' | 'merged';
    /** The last that Assay pushed. */
    readonly commit: string | null;
    readonly rounds: number;
  };
}

export const reportPull = ({ id, state: { pull, pushes, rounds } }: DeliverySession): Program<PullReport> =>
  pull
    ? Effect.map(inspectWork(id), (report) => ({
        ...report,
        pull: { ...pull, commit: pushes.at(-1)?.to.commit ?? null, rounds },
      }))
    : failure('not_found', `${id} has no pull request.`, `Open it with \`assay pr open ${id}\`.`);

export const remoteBranchOf = (work: Work, { pushes, pushing }: Delivery): string =>
  (pushes.at(-1) ?? pushing)?.branch ?? work.spec.gated?.branch ?? work.branch;

/** Asks the one gate. Gives whether the work is ready, and fails if it may not even be a draft. */
export const requirePublishable = (work: Work, allowsDraft: boolean): Program<boolean> =>
  Effect.gen(function* () {
    yield* refuseIf([...finishedIssues(work), ...unlandableIssues(work), ...(yield* identityIssues)]);
    const facts = yield* gateFacts(work);
    if (!obstacles(work, facts).length) return true;
    if (statusOf(work, facts) !== 'awaiting_approval') return yield* errorOf(obstacles(work, facts));
    const isCi = withinAny(ciFoldersOf(work));
    // The forge would run such a change before anyone had approved it.
    const concerns = requestsOf(work).flatMap(toApprove);
    if (concerns.some(({ paths }) => paths.some(isCi))) return yield* errorOf(assess(work, facts));
    const orDraft = (each: Issue): Issue =>
      each.code === 'approval_needed'
        ? { ...each, hint: `${each.hint} To have a review grant it, run \`assay pr open ${work.id} --draft\`.` }
        : each;
    return allowsDraft ? false : yield* errorOf(assess(work, facts).map(orDraft));
  });

const proofOf = ({ address: { url, repository, headRepository } }: ForgeSite, work: Work): string =>
  renderProof(work, headRepository === repository ? null : `${url}/${headRepository}.git`);

const TITLE_CHARS = 200;
const TRAILERS = /\n\n(?:[\w-]+: .*(?:\n|$))+$/;

/** The title and the description. A single commit has said it already. */
const textOf = ({ site }: DeliverySession, work: Work, push: Push, base: string): Program<Omit<PullText, 'isDraft'>> =>
  Effect.gen(function* () {
    const commits = yield* Git.commitsSince(endsOf(work).base.commit, push.to.commit);
    const messages = commits.map(({ message }) => message.trim().replace(TRAILERS, ''));
    const subjects = messages.map((message) => message.split('\n', 1).join(''));
    const [subject = '', ...body] = messages.length === 1 ? (messages[0]?.split('\n') ?? []) : [];
    const summary = subject ? body.join('\n').trim() || subject : subjects.join('\n\n');
    const path = templateAmong(
      pathsOf((yield* Git.children(base, TEMPLATE_PLACES)).filter(({ mode }) => mode.startsWith('100'))),
    );
    const [template = null] = path ? yield* Git.read(base, [path]) : [];
    const issue = work.spec.issue ? referenceTo(work.spec.issue, site.address.repository) : null;
    const mask = yield* maskFor(work);
    return {
      title: oneLine(inert(mask(subject || work.spec.title)), TITLE_CHARS),
      body: renderDescription({ work, proof: proofOf(site, work), summary: mask(summary), issue, template }),
    };
  });

/** Learns of a pull request that was opened although that was never recorded. It may be merged by now. */
export const findOpened = (delivery: DeliverySession): Program<void> =>
  Effect.gen(function* () {
    const { opening, pushes } = delivery.state;
    if (!opening || !pushes[0]) return;
    const pulls = yield* delivery.site.client.pullsFrom(pushes[0].branch);
    const found = pulls.findLast(({ number }) => number > (opening.after ?? 0));
    if (found) yield* delivery.decide({ kind: 'link_pull', data: { number: found.number, url: found.url } });
  });

/** Opens the pull request, unless the branch has one. */
const linkPull = (delivery: DeliverySession, work: Work, push: Push, base: string, isDraft: boolean): Program<void> =>
  Effect.gen(function* () {
    const { client } = delivery.site;
    if (delivery.state.pull) return;
    const pulls = yield* client.pullsFrom(push.branch);
    const known = pulls.findLast(({ state }) => state === 'open');
    if (!known) yield* delivery.decide({ kind: 'start_pull', data: { after: pulls.at(-1)?.number } });
    const { number, url } =
      known ??
      (yield* client.openPull({
        ...(yield* textOf(delivery, work, push, base)),
        isDraft,
        branch: push.branch,
        base: work.baseBranch,
      }));
    yield* delivery.decide({ kind: 'link_pull', data: { number, url } });
  });

/** Brings the pull request's status and description up to the last push. */
export const announce = (delivery: DeliverySession, session: Session): Program<void> =>
  Effect.gen(function* () {
    const { client } = delivery.site;
    const { pull, pushes, posts } = delivery.state;
    const [push, before] = pushes.toReversed();
    if (!pull || !push) return;
    if (session.work.pull !== pull.url) {
      yield* session.observe({ type: 'pull_linked', data: { url: pull.url } });
      yield* publish(session.history);
    }
    const { work } = session;
    const { commit } = push.to;
    const status = statusOn(work, push.ready);
    yield* delivery.post(
      `status-${pushes.length}`,
      Effect.map(client.checks(commit), (checks) =>
        checks.some((each) => each.name === status.name && each.description === status.description),
      ),
      Effect.tap(
        client.setStatus(commit, status),
        (isSet) => isSet || note('The token may not set a commit status there.'),
      ),
    );

    const id = evidencePost(pushes.length);
    if (posts.get(id) === 'finished') return;
    const { body, isDraft } = yield* client.pull(pull.number);
    const proof = proofOf(delivery.site, work);
    const fresh = withEvidence(body, proof);
    // A draft that people asked for stays one.
    const wantsDraft = !push.ready || (isDraft && before?.ready !== false);
    const edit = {
      ...(fresh !== null && fresh !== body.replaceAll('\r\n', '\n') && { body: fresh }),
      ...(wantsDraft !== isDraft && { isDraft: wantsDraft }),
    };
    // An edit that has arrived leaves nothing to edit.
    const send = Object.keys(edit).length ? client.editPull(pull.number, edit) : Effect.void;
    yield* delivery.post(fresh === null ? `draft-${pushes.length}` : id, Effect.succeed(false), send);
    // People wrote this description, so the evidence goes beneath it.
    if (fresh === null) yield* delivery.comment(pull.number, id, proof);
  });

/** For the holder of the delivery. */
export const openPullIn = (
  delivery: DeliverySession,
  { draft = false, message, branch: named }: PullRequest,
): Program<void> =>
  Effect.gen(function* () {
    yield* findOpened(delivery);
    const { id, site, state } = delivery;
    const session = yield* openSession(id, 'the push');
    const { work } = session;
    const pull = state.pull && (yield* site.client.pull(state.pull.number));
    if (pull) {
      if (pull.state === 'merged' || isFinished(work)) return;
      yield* delivery.decide({ kind: 'see_pull', state: pull.state });
      const hint = `Reopen it there, or give the work up with \`assay work abandon ${id}\`.`;
      if (pull.state === 'closed') return yield* failure('not_merged', `${pull.url} is closed.`, hint);
    }
    const ready = yield* requirePublishable(work, draft || state.allowsDrafts);
    const pushedAs = pull?.branch ?? state.pushes.at(-1)?.branch;
    const branch = named ?? pushedAs ?? remoteBranchOf(work, state);
    yield* refuseIf(yield* branchIssues(work, pushedAs, branch));
    const tips = yield* lookAtRemote(delivery, branch, work.baseBranch);
    if (draft) yield* delivery.decide({ kind: 'allow_drafts' });
    if (!(yield* pushWork(delivery, session.history, tips, { ready, message }))) {
      const hint = state.pull ? `Take their commits in with \`assay pr sync ${id}\`.` : 'Run the command again.';
      if (!delivery.state.pushes.length || state.pull)
        return yield* failure('evidence_stale', `Someone else has pushed to ${branch}.`, hint);
    }
    const push = delivery.state.pushes.at(-1);
    if (push) yield* linkPull(delivery, work, push, tips.base ?? endsOf(work).base.commit, draft || !ready);
    yield* announce(delivery, session);
  }).pipe(Effect.scoped);

const branchIssues = (work: Work, pushedAs: string | undefined, branch: string): Program<ReadonlyArray<Issue>> =>
  Effect.map(Git.isValidBranch(branch), (isValid) => {
    const another = `Name another with \`assay pr open ${work.id} --branch NAME\`.`;
    if (!isValid) return [issue('invalid_input', `Git does not allow a branch named ${branch}.`, another)];
    if (branch === work.baseBranch) return [issue('invalid_input', `${branch} is the pull request's base.`, another)];
    return pushedAs && pushedAs !== branch
      ? [issue('invalid_input', `${work.id} has been pushed as ${pushedAs}.`, 'Leave --branch out.')]
      : [];
  });

/** Pushes a ready work as one commit, with its evidence, and opens its pull request. Safe to repeat. */
export const openPull = (id: WorkId, request: PullRequest = {}): Program<PullReport> =>
  Effect.gen(function* () {
    yield* refuseIf(messageIssues(request.message));
    const { work } = yield* readFolded(id);
    if (work.spec.campaign?.feature) {
      const hint = `Run \`assay branch merge --campaign ${work.spec.campaign.name} --pr\` once the campaign is complete.`;
      return yield* failure('invalid_input', `${id} is a feature of a campaign.`, hint);
    }
    // What the gate says is told even where there is no forge.
    if (!work.pull && !work.run) yield* requirePublishable(work, request.draft ?? false);
    return yield* withForge((site) =>
      Effect.scoped(
        Effect.flatMap(openDelivery(id, site), (delivery) =>
          Effect.zipRight(
            openPullIn(delivery, request),
            Effect.suspend(() => reportPull(delivery)),
          ),
        ),
      ),
    );
  });
