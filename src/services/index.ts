import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { StreamStamp } from './ledger.ts';

export interface IndexRow extends StreamStamp {
  /** A summary of the stream as it stood at `stamp`, as JSON. */
  readonly summary: string;
}

/** A cache of summaries for listing. No gate reads it, and it never fails: at worst it has forgotten everything. */
export interface IndexService {
  /** Sorted by stream. */
  readonly rows: Effect.Effect<ReadonlyArray<IndexRow>>;
  readonly put: (rows: ReadonlyArray<IndexRow>) => Effect.Effect<void>;
  readonly forget: (streams: ReadonlyArray<string>) => Effect.Effect<void>;
}

export class Index extends Context.Tag('assay/Index')<Index, IndexService>() {}
