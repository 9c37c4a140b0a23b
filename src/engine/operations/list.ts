import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Issue } from '../../core/issue.ts';
import { summaryOf, WorkSummary } from '../../core/work/status.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { Ledger } from '../../services/ledger.ts';
import { findHistory, idOf, readHistory, WORKS } from '../ledger/history.ts';
import { isHeld } from '../ledger/open.ts';
import type { Program } from '../program.ts';
import { gateFacts } from '../repository/facts.ts';

export interface WorkList {
  /** The latest change first. */
  readonly works: ReadonlyArray<WorkSummary>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

const decodeSummary = Schema.decodeUnknownOption(Schema.parseJson(WorkSummary));

/** Two statuses depend on more than the ledger: a run may have been killed, and a ready branch may have moved. */
const asItIsNow = (summary: WorkSummary): Program<WorkSummary> =>
  Effect.gen(function* () {
    if (summary.status === 'running' && !(yield* isHeld(summary.id))) return { ...summary, status: 'interrupted' };
    if (summary.status !== 'ready') return summary;
    const { work } = yield* readHistory(summary.id);
    return summaryOf(work, yield* gateFacts(work));
  });

/** Reads from the index, and folds only the ledgers that have changed since it last saw them. */
export const listWorks: Program<WorkList> = Effect.gen(function* () {
  const index = yield* Index;
  const streams = yield* (yield* Ledger).list(WORKS);
  const rows = new Map((yield* index.rows).map((row) => [row.stream, row]));
  const refreshed: IndexRow[] = [];
  const works: WorkSummary[] = [];
  const warnings: Issue[] = [];
  for (const { stream, stamp } of streams) {
    const row = rows.get(stream);
    rows.delete(stream);
    let summary = row?.stamp === stamp ? Option.getOrNull(decodeSummary(row.summary)) : null;
    if (!summary) {
      const read = yield* Effect.either(findHistory(idOf(stream)));
      if (read._tag === 'Left') warnings.push(...read.left.issues);
      if (read._tag === 'Left' || !read.right.work) continue;
      summary = summaryOf(read.right.work);
      refreshed.push({ stream, stamp, summary: JSON.stringify(summary) });
    }
    works.push(yield* asItIsNow(summary));
  }
  if (refreshed.length) yield* index.put(refreshed);
  if (rows.size) yield* index.forget([...rows.keys()]);
  return { works: works.sort((a, b) => b.updated_at.localeCompare(a.updated_at)), warnings };
});
