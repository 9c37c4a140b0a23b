// What Assay says on a forge, beside a pull request's description.

import { inert } from '../../../core/dossier/inert.ts';
import { bullets, code, inline } from '../../../core/dossier/markdown.ts';
import type { Issue, IssueCode } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import { checksOf, isProven } from '../../../core/work/evidence.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Comment, CommitStatus } from './forge.ts';

/** The name of Assay's own commit status. */
const STATUS_NAME = 'assay';

const MARK = /(?:^|\n)<!-- assay (\S+ \S+) -->\s*$/;

/** A last line that no reader sees. It tells Assay's words from those of the person whose token it uses. */
export const marked = (text: string, work: string, post: string): string =>
  `${inert(text)}\n\n<!-- assay ${work} ${post} -->`;

export const isAssays = ({ body }: Comment): boolean => MARK.test(body);

export const isPost = ({ body }: Comment, work: string, post: string): boolean =>
  MARK.exec(body)?.[1] === `${work} ${post}`;

export function statusOn(work: Work, ready: boolean): CommitStatus {
  const checks = `${plural(checksOf(work).length, 'check')} passed`;
  const verdict = isProven(work) ? 'Proven' : 'Ready, but not proven';
  return {
    name: STATUS_NAME,
    status: ready ? 'passed' : 'pending',
    description: ready ? `${verdict}: ${checks}` : `Awaits an approving review: ${checks}`,
    url: null,
  };
}

const account = (summary: string): string => (summary.trim() ? ` The agent says: ${inline(summary)}` : '');

/** `commit` is `null` if the round changed nothing. */
export const answerText = (commit: string | null, summary: string): string =>
  (commit ? `Answered in ${commit}.` : 'Nothing was changed.') + account(summary);

/** Nobody asked for this commit, so it says why it is there. */
export const repairText = (commit: string, summary: string): string =>
  `The work did not pass with the commits that others pushed, and ${commit} repairs that.${account(summary)}`;

/** Other reasons are about the operator's machine, and may name its paths. */
const ABOUT_THE_WORK: ReadonlyArray<IssueCode> = [
  'validation_failed',
  'guard_failed',
  'approval_needed',
  'no_changes',
  'stalled',
  'budget_spent',
  'review_failed',
  'review_invalid',
  'merge_conflict',
];

const MOST_REASONS = 10;

const GO_ON = 'A comment here from someone who may write to the repository';

/** Why a run stopped short. `null` if that is nothing for the forge. */
export function stopText({ id, lastPass }: Work, issues: ReadonlyArray<Issue>): string | null {
  if (issues.some((each) => each.code === 'agent_blocked')) {
    return `The agent cannot go on without an answer. It asks: ${inline(lastPass?.summary ?? '')}\n\n${GO_ON} answers it.`;
  }
  const reasons = issues.filter((each) => ABOUT_THE_WORK.includes(each.code));
  if (!reasons.length) return null;
  const list = bullets(reasons.slice(0, MOST_REASONS).map(({ message }) => inline(message)));
  return `Assay stopped short on ${code(id)}, and has pushed nothing more:\n\n${list}\n\n${GO_ON} has the agent try again.`;
}

export const limitText = (limit: number): string =>
  `Assay has reached its limit of ${plural(limit, 'round')} of repairs here, and takes up nothing more until its operator raises it.`;
