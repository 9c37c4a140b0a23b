import { type Issue, issue } from '../issue.ts';
import { plain } from '../text.ts';

/** What is wrong with a message that the operator typed. */
export function messageIssues(message: string | undefined): ReadonlyArray<Issue> {
  if (message === undefined || plain(message).trim()) return [];
  return [issue('invalid_input', 'The commit message is empty.', 'Write one, or leave --message out.')];
}
