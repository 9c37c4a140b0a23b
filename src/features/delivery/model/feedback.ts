// What on a forge asks for a repair, and how the executor is told of it.

import MarkdownIt from 'markdown-it';
import { code, fenced } from '../../../core/dossier/markdown.ts';
import { exitStatusOf } from '../../../core/issue.ts';
import { FINDINGS_CHARS } from '../../../core/prompts/work.ts';
import { clip, oneLine } from '../../../core/text.ts';
import type { RecordedWorkEvent, WorkEventType } from '../../../core/work/events.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Feedback, Round } from './delivery.ts';
import type { Comment, LineComment, PullReview } from './forge.ts';
import { isAssays } from './posts.ts';

const COMMENT_CHARS = 8000;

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

/** A comment that is feedback if its author may write. */
export interface Remark extends Feedback {
  readonly author: string;
  readonly finding: string;
}

function remark(id: string, comment: Comment, where: string, thread?: number): ReadonlyArray<Remark> {
  const words = isAssays(comment) ? '' : shown(comment.body);
  const finding = `From ${oneLine(comment.author)}, ${where}:\n${fenced(clip(words, COMMENT_CHARS), 'markdown')}`;
  const { author } = comment;
  return words ? [{ id: `${id}-${comment.id}`, kind: 'comment', author, finding, ...(thread && { thread }) }] : [];
}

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
export function fitting<Item extends Feedback & { readonly finding?: string }>(
  items: ReadonlyArray<Item>,
): ReadonlyArray<Item> {
  // The reviewer's findings need room too.
  let roomChars = FINDINGS_CHARS - COMMENT_CHARS;
  return items.filter(({ finding }) => {
    roomChars -= finding?.length ?? COMMENT_CHARS;
    return roomChars >= 0;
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

/** Whether a run could get further than the last one did. Otherwise each look at the forge would cost passes. */
export function isRunDue({ run, lastRun }: Work, events: ReadonlyArray<RecordedWorkEvent>): boolean {
  if (run || !lastRun || lastRun.ending === 'interrupted' || lastRun.ending === 'killed') return true;
  const since = events.slice(events.findLastIndex(({ type }) => type === 'run_ended'));
  // Such a stop is the machine's fault, and not the work's.
  return exitStatusOf(lastRun.issues) > 1 || since.some(({ type }) => NEWS.includes(type));
}

/** What the executor said when it first held the round's findings to be dealt with. */
export function summaryOfRound({ passes }: Round, events: ReadonlyArray<RecordedWorkEvent>): string {
  const said = events.flatMap(({ type, data }) =>
    type === 'pass_finished' && data.pass > passes && data.claim === 'complete' ? data.summary : [],
  );
  return said[0] ?? '';
}

/** For the subject of the commit that ends a round. */
export function titleOfRound(round: Round | null, base: string): string {
  const has = (wanted: Feedback['kind']): boolean => round?.feedback.some(({ kind }) => kind === wanted) ?? false;
  if (has('comment')) return 'Address the review comments';
  if (has('ci')) return 'Fix the checks that failed';
  return has('conflict') ? `Resolve the conflicts with ${base}` : 'Update the change';
}
