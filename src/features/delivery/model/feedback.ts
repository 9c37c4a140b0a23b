// What on a forge asks for a repair, and how the executor is told of it.

import * as Arr from 'effect/Array';
import MarkdownIt from 'markdown-it';
import { digest } from '../../../core/digest.ts';
import { code, fenced } from '../../../core/dossier/markdown.ts';
import { exitStatusOf } from '../../../core/issue.ts';
import { millisecondsOf } from '../../../core/ledger/time.ts';
import { FINDINGS_CHARS } from '../../../core/prompts/work.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { clip, oneLine, shortId } from '../../../core/text.ts';
import { ciFinding } from '../../../core/work/decide.ts';
import type { RecordedWorkEvent, WorkEventType } from '../../../core/work/events.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Delivery, Feedback, Round } from './delivery.ts';
import type { Comment, LineComment, PullReview, RemoteCheck } from './forge.ts';
import { isAssays } from './posts.ts';

const COMMENT_CHARS = 24_000;
const CONTEXT_CHARS = 4000;
/** For a check's log, and for the reviewer's own findings. */
const SPARE_CHARS = 8000;

const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g;

/** A text without its HTML comments, which nobody who read the page has seen. */
export function shown(body: string): string {
  const text = body.replaceAll('\r\n', '\n');
  const tokens = text.includes('<!--') ? new MarkdownIt({ html: true }).parse(text, {}) : [];
  return tokens
    .flatMap((token) => token.children ?? token)
    .flatMap(({ type, content }) => (type.startsWith('html_') && content.match(HTML_COMMENT)) || [])
    .reduce((rest, hidden) => rest.replace(hidden.trimEnd(), ''), text)
    .trim();
}

/** Feedback in words, which become a finding. */
export interface Told extends Feedback {
  readonly finding: string;
}

/** A comment that is feedback if its author may write. */
export interface Remark extends Told {
  readonly author: string;
}

const quoted = (words: string, maxChars: number): string => fenced(clip(words, maxChars), 'markdown');

function remark(id: string, comment: Comment, where: string, thread?: number): ReadonlyArray<Remark> {
  const words = isAssays(comment) ? '' : shown(comment.body);
  const finding = `From ${oneLine(comment.author)}, ${where}:\n${quoted(words, COMMENT_CHARS)}`;
  const { author } = comment;
  return words ? [{ id: `${id}-${comment.id}`, kind: 'comment', author, finding, ...(thread && { thread }) }] : [];
}

/** A reply such as "Yes, do that" means nothing alone. `trusted` are the comments on lines by those who may write. */
export function inContext(reply: Remark, trusted: ReadonlyArray<LineComment>): Remark {
  const thread = trusted.filter((each) => each.thread === reply.thread);
  const earlier = thread.slice(
    0,
    Math.max(
      0,
      thread.findIndex(({ id }) => `line-${id}` === reply.id),
    ),
  );
  const said = earlier.map((each) => `${isAssays(each) ? 'Assay' : oneLine(each.author)}: ${shown(each.body)}`);
  if (!said.length) return reply;
  return {
    ...reply,
    finding: `${reply.finding}\nIt answers this thread:\n${quoted(said.join('\n\n'), CONTEXT_CHARS)}`,
  };
}

export interface FailedCheck extends Told {
  readonly check: RemoteCheck;
}

/** Each name counts once on a commit, however often it is run. */
export function failuresAmong(
  checks: ReadonlyArray<RemoteCheck>,
  commit: string,
  { pushes }: Delivery,
): ReadonlyArray<FailedCheck> {
  const first = pushes.find(({ to }) => to.commit === commit);
  // A job that verifies Assay's evidence fails until that is there and approved, and no agent can help it.
  const lackedEvidence = !first?.ready || first.from === commit;
  const failed = checks.filter(
    ({ name, status }) => status === 'failed' && !(lackedEvidence && /\bassay\b/i.test(name)),
  );
  return Arr.dedupeWith(failed, (one, other) => one.name === other.name).map((check) => ({
    // A name may hold a secret.
    id: `ci-${commit}-${shortId(digest(check.name))}`,
    kind: 'ci',
    finding: ciFinding(check.name, check.description),
    check,
  }));
}

/** For what others pushed, if the work does not pass with it. */
export const commitsAt = (commit: string): Told => ({
  id: `commits-${commit}`,
  kind: 'commits',
  finding: `Someone else has pushed to the pull request, up to ${shortId(commit)}, and that is merged into your checkout. Keep what they did, and repair what is wrong with it in. If it goes against the task, answer \`blocked\`.`,
});

export const remarksUnder = (comments: ReadonlyArray<Comment>, place: string): ReadonlyArray<Remark> =>
  comments.flatMap((comment) => remark('comment', comment, `on the ${place}`));

/** What goes with an approval asks for nothing, unless it is on a line. */
export const remarksIn = (
  reviews: ReadonlyArray<PullReview>,
  lines: ReadonlyArray<LineComment>,
): ReadonlyArray<Remark> => [
  ...reviews
    .filter(({ verdict }) => verdict === 'changes_requested' || verdict === 'commented')
    .flatMap((review) => remark('review', review, 'in a review of the pull request')),
  ...lines
    .filter(({ isResolved }) => !isResolved)
    .flatMap((each) =>
      remark('line', each, `on ${code(each.path)}${each.line ? `, line ${each.line}` : ''}`, each.thread),
    ),
];

/** As many as one prompt shows whole. The rest wait for the next round. */
export function fitting(items: ReadonlyArray<Feedback & Partial<Told>>): ReadonlyArray<Feedback> {
  let roomChars = FINDINGS_CHARS - SPARE_CHARS;
  return items.flatMap(({ id, kind, thread, finding = '' }) => {
    roomChars -= finding.length + (kind === 'ci' ? SPARE_CHARS : 0);
    return roomChars < 0 ? [] : { id, kind, ...(thread && { thread }) };
  });
}

/** Those whose last word on the pull request is to approve this commit. */
export function approversOf(reviews: ReadonlyArray<PullReview>, commit: string): ReadonlyArray<string> {
  const last = new Map(reviews.filter(({ verdict }) => verdict !== 'commented').map((each) => [each.author, each]));
  return [...last.values()].flatMap((each) =>
    each.verdict === 'approved' && each.commit === commit ? each.author : [],
  );
}

const NEWS: ReadonlyArray<WorkEventType> = [
  'work_reopened',
  'work_amended',
  'approval_given',
  'landing_refused',
  'base_merged',
];

/** After a stop that is the machine's fault and not the work's, such as a lapsed login. Then it takes `work resume`. */
const RETRY_WAITS_MS = [0, 10, 60, 360].map((minutes) => minutes * 60_000);

/** Whether a run could get further than the last one did. Otherwise each look at the forge would cost passes. */
export function isRunDue({ run, lastRun }: Work, events: ReadonlyArray<RecordedWorkEvent>, nowMs: number): boolean {
  if (run || !lastRun || lastRun.ending === 'interrupted' || lastRun.ending === 'killed') return true;
  const ended = ofType(events.slice(events.findLastIndex(({ type }) => NEWS.includes(type)) + 1), 'run_ended');
  const last = ended.at(-1);
  if (!last) return true;
  const failures = Arr.takeWhile(ended.toReversed(), ({ data }) => exitStatusOf(data.issues) > 1).length;
  const waitMs = RETRY_WAITS_MS[failures - 1];
  return waitMs !== undefined && nowMs >= millisecondsOf(last.at) + waitMs;
}

/** What the executor said when it first held the round's findings to be dealt with. */
export function summaryOfRound({ passes }: Round, events: ReadonlyArray<RecordedWorkEvent>): string {
  const said = events.flatMap(({ type, data }) =>
    type === 'pass_finished' && data.pass > passes && data.claim === 'complete' ? data.summary : [],
  );
  return said[0] ?? '';
}

/** For the subject of the commit that ends a round. */
export function titleOfRound(round: Round | null): string {
  const has = (wanted: Feedback['kind']): boolean => round?.feedback.some(({ kind }) => kind === wanted) ?? false;
  if (has('comment')) return 'Address the review comments';
  if (has('ci')) return 'Fix the checks that failed';
  return has('conflict') ? 'Resolve the conflicts with the base' : 'Fix what the checks and the review found';
}
