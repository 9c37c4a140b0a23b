import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { artifactsOf } from '../../../core/ledger/kind.ts';
import { labelOf } from '../../../core/streams.ts';
import { Index } from '../../../services/index.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Project } from '../../../services/project.ts';
import { WORKS } from '../../ledger/history.ts';
import { type Stored, surveyStreams } from '../../ledger/streams.ts';
import type { Program } from '../../program.ts';

export interface LedgerSummary {
  readonly id: string;
  readonly kind: string;
  readonly file: string;
  /** False for a copy, as in a clone. */
  readonly live: boolean;
  readonly events: number;
  readonly head: string | null;
  /** How many stored texts its events name. */
  readonly artifacts: number;
  readonly updated_at: string;
}

export interface LedgerStatus {
  readonly store: string;
  readonly ledgers: ReadonlyArray<LedgerSummary>;
  readonly unreadable: ReadonlyArray<string>;
  /** `stale` counts the live ledgers that the index has not seen as they now are. */
  readonly index: { readonly rows: number; readonly stale: number };
  readonly warnings: ReadonlyArray<Issue>;
}

const summarize = (stored: Stored): LedgerSummary => ({
  id: labelOf(stored),
  kind: stored.kind.name,
  file: stored.file,
  live: stored.live,
  events: stored.head.seq,
  head: stored.head.hash,
  artifacts: artifactsOf(stored.kind, stored.events).length,
  updated_at: stored.events.at(-1)?.at ?? '',
});

/** What is on record, and where. */
export const ledgerStatus: Program<LedgerStatus> = Effect.gen(function* () {
  const { found, unreadable } = yield* surveyStreams((stored) => Effect.succeed(summarize(stored)));
  const seen = new Map((yield* (yield* Index).rows).map(({ stream, stamp }) => [stream, stamp]));
  const stale = (yield* (yield* Ledger).list(WORKS)).filter(({ stream, stamp }) => seen.get(stream) !== stamp);
  return {
    store: (yield* Project).store,
    ledgers: found,
    unreadable: unreadable.map(labelOf),
    index: { rows: seen.size, stale: stale.length },
    warnings: unreadable.flatMap(({ issues }) => issues),
  };
});
