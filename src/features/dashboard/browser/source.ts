import { type Context, createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import type { Issue } from '../../../core/issue.ts';
import { plain } from '../../../core/plain.ts';
import { type Outcome, pathOf, type Query, type Topic } from '../model/api.ts';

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
const parse = <T extends Topic>(json: string): Outcome<T> =>
  JSON.parse(json, (key, value) => (typeof value === 'string' && key !== 'diff' ? plain(value) : value));

/** These name their content by its hash. */
const UNCHANGING: ReadonlyArray<Topic> = ['diff', 'text'];

/** `null` until it first comes. It is asked again on each beat, but never while the last question is open. */
export function useOutcome<T extends Topic>(topic: T, query: Query<T>): Outcome<T> | null {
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
