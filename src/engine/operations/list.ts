import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { failure } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import { summaryOf, WorkSummary } from '../../core/work/status.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { Ledger, type StreamStamp } from '../../services/ledger.ts';
import { findHistory, idOf, readHistory, WORKS } from '../ledger/history.ts';
import { pinnedWorks, shelvedWorks } from '../ledger/known.ts';
import { isHeld } from '../ledger/open.ts';
import type { Program } from '../program.ts';
import { gateFacts, landedElsewhere } from '../repository/facts.ts';

export interface WorkList {
  /** The latest change first. */
  readonly works: ReadonlyArray<WorkSummary>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

const decodeSummary = Schema.decodeUnknownOption(Schema.parseJson(WorkSummary));

/** Listing refs costs a git process, which only a project with no live ledger is made to pay. */
const listedStreams: Program<ReadonlyArray<StreamStamp>> = Effect.gen(function* () {
  const live = yield* (yield* Ledger).list(WORKS);
  const shelved = yield* shelvedWorks(live);
  return [...live, ...shelved, ...(live.length ? [] : yield* pinnedWorks(shelved))];
});

const foldSummary = (id: string): Program<WorkSummary | null> =>
  Effect.gen(function* () {
    const { work, live } = yield* findHistory(id);
    const summary = work && summaryOf(work);
    // The copy that lands with a work was made before the merge, and so cannot tell of it.
    const landed = work && !live && summary?.status === 'ready' && (yield* landedElsewhere(work));
    return summary && landed ? { ...summary, status: 'merged' } : summary;
  });

/** Two statuses depend on more than the ledger: a run may have been killed, and a ready branch may have moved. */
const asItIsNow = (summary: WorkSummary): Program<WorkSummary> =>
  Effect.gen(function* () {
    if (summary.status === 'running' && !(yield* isHeld(summary.id))) return { ...summary, status: 'interrupted' };
    if (summary.status !== 'ready') return summary;
    const { work, live } = yield* readHistory(summary.id);
    if (!live && (yield* landedElsewhere(work))) return { ...summary, status: 'merged' };
    return summaryOf(work, yield* gateFacts(work));
  });

interface Summaries extends WorkList {
  /** The rows of the ledgers that had to be folded. */
  readonly refreshed: ReadonlyArray<IndexRow>;
  /** The streams of the rows that no longer have a ledger. */
  readonly gone: ReadonlyArray<string>;
}

const summariesGiven = (known: ReadonlyArray<IndexRow>): Program<Summaries> =>
  Effect.gen(function* () {
    const rows = new Map(known.map((row) => [row.stream, row]));
    const refreshed: IndexRow[] = [];
    const works: WorkSummary[] = [];
    const warnings: Issue[] = [];
    for (const { stream, stamp } of yield* listedStreams) {
      const row = rows.get(stream);
      rows.delete(stream);
      let summary = row?.stamp === stamp ? Option.getOrNull(decodeSummary(row.summary)) : null;
      if (!summary) {
        const read = yield* Effect.either(foldSummary(idOf(stream)));
        if (read._tag === 'Left') warnings.push(...read.left.issues);
        if (read._tag === 'Left' || !read.right) continue;
        summary = read.right;
        refreshed.push({ stream, stamp, summary: JSON.stringify(summary) });
      }
      works.push(summary);
    }
    return { works, warnings, refreshed, gone: [...rows.keys()] };
  });

/** Reads from the index, and folds only the ledgers that have changed since it last saw them. */
export const listWorks: Program<WorkList> = Effect.gen(function* () {
  const index = yield* Index;
  const { works, warnings, refreshed, gone } = yield* summariesGiven(yield* index.rows);
  if (refreshed.length) yield* index.put(refreshed);
  if (gone.length) yield* index.forget(gone);
  const present = yield* Effect.forEach(works, asItIsNow);
  return { works: present.sort((a, b) => b.updated_at.localeCompare(a.updated_at)), warnings };
});

export interface Rebuilt {
  /** The works that the index holds afterwards. */
  readonly indexed: ReadonlyArray<string>;
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** Makes the index again from the ledgers, trusting nothing that it held. */
export const rebuildIndex = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Rebuilt> =>
  Effect.gen(function* () {
    const index = yield* Index;
    const { works, warnings, refreshed } = yield* summariesGiven([]);
    if (!dryRun) {
      yield* index.forget((yield* index.rows).map(({ stream }) => stream));
      yield* index.put(refreshed);
      // The index keeps its failures to itself.
      if ((yield* index.rows).length < refreshed.length) {
        return yield* failure('io_failed', 'The index could not be written.', 'Check the disk and `.git/assay`.');
      }
    }
    return { indexed: works.map(({ id }) => id), warnings };
  });
