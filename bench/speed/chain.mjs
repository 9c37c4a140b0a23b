import { hash } from 'node:crypto';

/** Events as the lines of a ledger. The commands that are timed on it check the chain. */
export function* chained(events) {
  let [seq, prev] = [0, null];
  for (const { type, v, at, data } of events) {
    const line = JSON.stringify({ seq: ++seq, type, v, at, prev, data });
    prev = hash('sha256', line);
    yield `${line}\n`;
  }
}
