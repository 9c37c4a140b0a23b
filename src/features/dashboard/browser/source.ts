import { type Context, createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { Issue } from '../../../core/issue.ts';
import { plain } from '../../../core/text.ts';
import { type ApiQuery, type ApiReply, type ApiTopic, pathOf } from '../model/api.ts';

/** Where the page gets its answers: from the server, or from the report that it is. */
export interface AnswerSource {
  /** Gives the JSON of an outcome, and never rejects. */
  readonly ask: (path: string) => Promise<string>;
  readonly offers: (path: string) => boolean;
  /** Changes whenever an answer may have. */
  readonly beat: string;
}

export const Source: Context<AnswerSource> = createContext<AnswerSource>({
  ask: () => new Promise(() => {}),
  offers: () => false,
  beat: '',
});

export const refusal = (code: Issue['code'], message: string, hint: string): string =>
  JSON.stringify({ ok: false, issues: [{ code, message, hint }] });

/** Whatever is shown loses its escapes and its overrides of direction. A diff must lose nothing, and marks them. */
const parse = <T extends ApiTopic>(json: string): ApiReply<T> =>
  JSON.parse(json, (key, value) => (typeof value === 'string' && key !== 'diff' ? plain(value) : value));

/** These name their content by its hash. */
const UNCHANGING: ReadonlyArray<ApiTopic> = ['diff', 'text'];

/** `null` until it first comes. It is asked again on each beat, but never while the last question is open. */
export function useReply<T extends ApiTopic>(topic: T, query: ApiQuery<T>): ApiReply<T> | null {
  const { ask, beat } = useContext(Source);
  const path = pathOf(topic, query);
  const [held, setHeld] = useState({ path: '', beat, json: '' });
  const isStale = held.path !== path || (held.beat !== beat && !UNCHANGING.includes(topic));

  useEffect(() => {
    let isWanted = isStale;
    if (isWanted) ask(path).then((json) => isWanted && setHeld({ path, beat, json }));
    return () => {
      isWanted = false;
    };
  }, [path, isStale, held]);

  const json = held.path === path ? held.json : null;
  return useMemo(() => (json === null ? null : parse<T>(json)), [json]);
}

const POLL_MS = 1000;

/** No ledger tells of a killed run, a moved branch or a new memory. */
const REFRESH_MS = 10_000;

const NO_SERVER = refusal('io_failed', 'The server does not answer.', 'Start `assay ui` again, and open its address.');

const token = new URLSearchParams(location.search).get('token');

const ask = (path: string): Promise<string> =>
  fetch(path, { headers: { authorization: `Bearer ${token}` } })
    .then((response) => response.text())
    .catch(() => NO_SERVER);

/** Polls, since a stream for each tab would soon take all the connections that a browser allows. */
export function useServer(): { readonly source: AnswerSource; readonly isConnected: boolean } {
  const [beat, setBeat] = useState('');
  const [isConnected, setConnected] = useState(true);

  useEffect(() => {
    const poll = async (): Promise<void> => {
      setTimeout(poll, POLL_MS);
      if (document.hidden) return;
      const pulse: ApiReply<'pulse'> = JSON.parse(await ask(pathOf('pulse', {})));
      setConnected(pulse.ok);
      if (pulse.ok) setBeat(`${pulse.stamp} ${Math.floor(Date.now() / REFRESH_MS)}`);
    };
    poll();
  }, []);

  return { source: useMemo(() => ({ ask, offers: () => true, beat }), [beat]), isConnected };
}

/** It lies in the fragment, so that a link keeps the token of the address. */
export interface PageAddress {
  readonly page: string;
  readonly id: string;
}

export const linkTo = (page: string, id = ''): string => `#${new URLSearchParams({ [page]: id })}`.replace(/=$/, '');

function here(): PageAddress {
  const [[page, id] = ['overview', '']] = new URLSearchParams(location.hash.slice(1));
  return { page, id };
}

export function usePlace(): PageAddress {
  const [place, setPlace] = useState(here);
  useEffect(() => addEventListener('hashchange', () => setPlace(here())), []);
  return place;
}
