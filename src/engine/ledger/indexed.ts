import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { Issue } from '../../core/issue.ts';
import { quickParser } from '../../core/ledger/quick-decoder.ts';
import { summaryOf, WorkSummary } from '../../core/work/status.ts';
import type { IndexRow } from '../../services/index.ts';
import { Ledger, type StreamStamp } from '../../services/ledger.ts';
import type { Program } from '../program.ts';
import { landedElsewhere } from '../repository/landed.ts';
import { Footing } from '../repository/still-ready.ts';
import { type Folded, findFolded, idOf, WORKS } from './history.ts';
import { pinnedWorks, worksInDossiers } from './known.ts';

/** What the index holds of a work. */
export interface Entry extends StreamStamp {
  readonly summary: WorkSummary;
  /** How things stood when the gate last found it ready, or its base was last seen to hold it. */
  readonly footing?: Footing;
  /** Only if its ledger has just been read. */
  readonly folded?: Folded;
}

const parseRow = quickParser(Schema.Struct({ ...WorkSummary.fields, footing: Schema.optional(Footing) }));

export function entryIn({ stream, stamp, summary: text }: IndexRow): Entry | null {
  const parsed = parseRow(text);
  if (!parsed?.footing) return parsed && { stream, stamp, summary: parsed };
  const { footing, ...summary } = parsed;
  return { stream, stamp, summary, footing };
}

export const rowOf = ({ stream, stamp, summary, footing }: Entry): IndexRow => ({
  stream,
  stamp,
  summary: JSON.stringify({ ...summary, footing }),
});

/** Listing refs costs a git process, which only a project with no live ledger is made to pay. */
const listedStreams: Program<ReadonlyArray<StreamStamp>> = Effect.gen(function* () {
  const live = yield* (yield* Ledger).list(WORKS);
  const shelved = yield* worksInDossiers(live);
  return [...live, ...shelved, ...(live.length ? [] : yield* pinnedWorks(shelved))];
});

const foldEntry = (listed: StreamStamp): Program<Entry | null> =>
  Effect.gen(function* () {
    const { work, ...found } = yield* findFolded(idOf(listed.stream));
    if (!work) return null;
    const summary = summaryOf(work);
    // The copy that lands with a work was made before the merge, and so cannot tell of it.
    const landed = !found.live && summary.status === 'ready' && (yield* landedElsewhere(work));
    return { ...listed, summary: landed ? { ...summary, status: 'merged' } : summary, folded: { ...found, work } };
  });

interface Entries {
  readonly entries: ReadonlyArray<Entry>;
  /** The streams of the rows that no longer have a ledger. */
  readonly gone: ReadonlyArray<string>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** An entry for each work: from its row if that is current, and otherwise from its ledger. */
export const entriesGiven = (known: ReadonlyArray<IndexRow>): Program<Entries> =>
  Effect.gen(function* () {
    const rows = new Map(known.map((row) => [row.stream, row]));
    const entries: Entry[] = [];
    const warnings: Issue[] = [];
    for (const listed of yield* listedStreams) {
      const row = rows.get(listed.stream);
      rows.delete(listed.stream);
      const indexed = row?.stamp === listed.stamp && entryIn(row);
      if (indexed) {
        entries.push(indexed);
        continue;
      }
      const read = yield* Effect.either(foldEntry(listed));
      if (read._tag === 'Left') warnings.push(...read.left.issues);
      else if (read.right) entries.push(read.right);
    }
    return { entries, warnings, gone: [...rows.keys()] };
  });
