import { useEffect, useMemo, useState } from 'preact/hooks';
import { type Outcome, pathOf } from '../model/api.ts';
import { type AnswerSource, refusal } from './source.ts';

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
      const pulse: Outcome<'pulse'> = JSON.parse(await ask(pathOf('pulse', {})));
      setConnected(pulse.ok);
      if (pulse.ok) setBeat(`${pulse.stamp} ${Math.floor(Date.now() / REFRESH_MS)}`);
    };
    poll();
  }, []);

  return { source: useMemo(() => ({ ask, offers: () => true, beat }), [beat]), isConnected };
}
