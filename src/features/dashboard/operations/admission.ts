import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { type Issue, issue } from '../../../core/issue.ts';

export interface Refusal {
  readonly status: number;
  readonly issue: Issue;
}

/** A site can point its own name at this machine, but cannot send one of these. Any port will do, for a tunnel's sake. */
const LOOPBACK = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

const USE_THE_ADDRESS = 'Open the whole address that `assay ui` printed. It changes with each start.';

const refuse = (status: number, message: string, hint: string): Refusal => ({
  status,
  issue: issue('usage', message, hint),
});

function isSame(given: string, token: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(token)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The token is no cookie, since a browser sends those to every port of a host. */
export function refusalOf({ method, headers }: IncomingMessage, query: URLSearchParams, token: string): Refusal | null {
  if (!LOOPBACK.test(headers.host ?? '')) return refuse(403, 'That is not the name of this host.', USE_THE_ADDRESS);
  const given = /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? query.get('token') ?? '';
  if (!isSame(given, token)) return refuse(403, 'The token is missing or wrong.', USE_THE_ADDRESS);
  if (method === 'GET' || method === 'HEAD') return null;
  return refuse(405, 'The dashboard is read-only.', 'Run the command that it shows.');
}
