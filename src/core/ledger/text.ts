import type { Issue } from '../issue.ts';
import { type RecordedWorkEvent, WORK_LEDGER, type WorkEvent } from '../work/events.ts';
import { NO_HEAD, readChain, seal, withLineFeeds } from './chain.ts';

export interface LedgerReading {
  /** Every event before the damage, if there is any, each at its present version. */
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The text ends in half a line, as after a crash. That is no damage. */
  readonly torn: boolean;
  readonly damage: Issue | null;
}

/** Verifies and decodes the text of a work's `events.jsonl`. `file` is what a message calls it. */
export function readLedger(text: string, file: string = 'events.jsonl'): LedgerReading {
  const { events, rest, damage } = readChain(WORK_LEDGER, file, withLineFeeds(text.replace(/^\uFEFF/, '')));
  return { events, torn: rest !== '', damage };
}

/** The text of a ledger that holds these events, numbered from 1 and chained anew. */
export function sealLedger(events: ReadonlyArray<WorkEvent & { readonly at: string }>): string {
  let head = NO_HEAD;
  return events
    .map((event) => {
      const sealed = seal(WORK_LEDGER, head, [event], event.at);
      head = sealed.head;
      return `${sealed.lines[0]}\n`;
    })
    .join('');
}
