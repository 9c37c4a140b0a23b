import * as Either from 'effect/Either';
import { type Parsed, quote } from '../../../core/documents/source.ts';
import { issue } from '../../../core/issue.ts';
import { oneLine, plain } from '../../../core/text.ts';
import { shown } from './feedback.ts';
import type { Comment, ForgeIssue } from './forge.ts';

/** `repository` is `null` for a bare number. */
export interface IssueName {
  readonly repository: string | null;
  readonly number: number;
}

const NUMBER = '(?<number>[1-9]\\d{0,14})';
const REPOSITORY = '(?<repository>(?!\\.+/)[\\w.-]+/(?!\\.+[/#])[\\w.-]+)';
const SHORT = new RegExp(`^(?:${REPOSITORY}#|#)?${NUMBER}$`);
const PAGE = new RegExp(`^/${REPOSITORY}/(?:issues|pulls?)/${NUMBER}(?:[/?#].*)?$`);

/** Reads `12`, `#12`, `owner/name#12`, or an issue's address on the forge at `url`. */
export function parseIssueName(typed: string, url: string): Parsed<IssueName> {
  const text = typed.trim();
  const isOnForge = text.toLowerCase().startsWith(`${url.toLowerCase()}/`);
  const { repository = null, number } =
    (isOnForge ? PAGE.exec(text.slice(url.length)) : SHORT.exec(text))?.groups ?? {};
  if (number) return Either.right({ repository, number: Number(number) });
  const hint = `Give its number, or an address such as ${url}/OWNER/NAME/issues/12.`;
  return Either.left([issue('invalid_input', `${quote(text)} is no issue on ${url}.`, hint)]);
}

/** The task that an issue gives, with the comments of those who may write. */
export const taskIn = ({ title, body }: ForgeIssue, comments: ReadonlyArray<Comment>): string =>
  plain(
    [
      // A work's title is cut short.
      shown(body) || title,
      ...comments.flatMap(({ author, body: words }) =>
        shown(words) ? [`## Comment by ${oneLine(author)}`, shown(words)] : [],
      ),
    ].join('\n\n'),
  );

/** How a pull request to `repositoryUrl` names the issue. */
export function referenceTo({ number, url }: Pick<ForgeIssue, 'number' | 'url'>, repository: string): string {
  const own = /([^/]+\/[^/]+)\/issues\/\d+$/.exec(url)?.[1] ?? repository;
  return `${own.toLowerCase() === repository.toLowerCase() ? '' : own}#${number}`;
}
