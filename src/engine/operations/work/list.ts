import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { dossierPath, SHELVES } from '../../../core/dossier/paths.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { pathsOf } from '../../../core/tree.ts';
import { summaryOf, type WorkStatus, type WorkSummary } from '../../../core/work/status.ts';
import { Git } from '../../../services/git.ts';
import { Index } from '../../../services/index.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { isHeld } from '../../ledger/held.ts';
import { type Folded, readFolded } from '../../ledger/history.ts';
import { type Entry, entriesGiven, rowOf } from '../../ledger/indexed.ts';
import type { Program } from '../../program.ts';
import { gateFacts } from '../../repository/facts.ts';
import { asOfNow, landedElsewhere, REVERTS, unrevertedSince } from '../../repository/landed.ts';
import { tipOf } from '../../repository/refs.ts';
import { type Footing, factsOn, footingOf, unmoved } from '../../repository/still-ready.ts';
import { dossiersIn } from '../../repository/trees.ts';

export interface WorkList {
  /** The latest change first. */
  readonly works: ReadonlyArray<WorkSummary>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

const GATES_AT_ONCE = 4;

/** These times sort as plain text, and `localeCompare` takes milliseconds to get ready. */
const byLatest = ({ updated_at: a }: WorkSummary, { updated_at: b }: WorkSummary): number =>
  Number(a < b) - Number(a > b);

/** How a work stands now. A `footing` is news for the index. */
type Finding = Pick<Entry, 'summary' | 'footing'> & { readonly entry: Entry };

const askGate = (entry: Entry, standing: Footing | undefined): Program<Finding> =>
  Effect.gen(function* () {
    const { work, live } = entry.folded ?? (yield* readFolded(entry.summary.id));
    if (standing) return { entry, summary: summaryOf(work, yield* factsOn(work, standing)) };
    if (!live && (yield* landedElsewhere(work))) return { entry, summary: { ...entry.summary, status: 'merged' } };
    const footing = live && (yield* footingOf(work));
    const summary = summaryOf(work, yield* gateFacts(work));
    return footing && summary.status === 'ready' ? { entry, summary, footing } : { entry, summary };
  });

/** A checkout may have been edited. Without one, a work that has not moved needs no asking. */
const askGates = (entries: ReadonlyArray<Entry>, areCheckedOut: boolean): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const standing = new Map((yield* unmoved(entries)).map((entry) => [entry, entry.footing]));
    const asked = entries.filter((entry) => areCheckedOut || !standing.has(entry));
    return yield* Effect.forEach(asked, (entry) => askGate(entry, standing.get(entry)), { concurrency: GATES_AT_ONCE });
  });

/** The footing of a finished work is the last tip of its base that held it. Most are settled without their ledger. */
const askBase = (branch: string, entries: ReadonlyArray<Entry>): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const tip = yield* tipOf(branch);
    const moved = entries.filter(({ footing }) => footing?.tip !== tip);
    if (!tip || !moved.length) return [];
    const { directory } = yield* Project;
    const dossiers = new Set(pathsOf(yield* dossiersIn(directory, tip)));
    const onlyGrewFrom = yield* Effect.cachedFunction((from: string) =>
      Effect.gen(function* () {
        if (!(yield* git.isAncestor(from, tip))) return false;
        return !(yield* git.commitsSince(from, tip)).some(({ message }) => message.includes(REVERTS));
      }),
    );
    const hasDossier = ({ summary: { id } }: Entry): boolean =>
      SHELVES.some((shelf) => dossiers.has(dossierPath(directory, id, shelf)));
    const held = (entry: Entry): Finding => ({ entry, summary: entry.summary, footing: { tip, logs: [] } });
    const findings: Finding[] = [];
    const doubted: Array<Folded & { readonly entry: Entry }> = [];
    for (const entry of moved.toSorted((a, b) => byLatest(b.summary, a.summary))) {
      const isKept = entry.summary.status === 'archived' || hasDossier(entry);
      if (entry.footing && isKept && (yield* onlyGrewFrom(entry.footing.tip))) findings.push(held(entry));
      else doubted.push({ entry, ...(entry.folded ?? (yield* readFolded(entry.summary.id))) });
    }
    // One walk from the oldest landing settles all those that stand.
    const oldest = doubted.find(({ live }) => live)?.work.merged?.commit;
    const standing = oldest ? yield* unrevertedSince(oldest, tip) : new Set<string>();
    for (const { entry, work: recorded, live } of doubted) {
      const stands = !live || (hasDossier(entry) && standing.has(recorded.merged?.commit ?? ''));
      const work = stands ? recorded : yield* asOfNow(recorded);
      findings.push(work === recorded ? held(entry) : { entry, summary: summaryOf(work, yield* gateFacts(work)) });
    }
    return findings;
  });

/** Some statuses depend on more than the ledger: a run may have been killed, and a branch or its base may have moved. */
const lookAgain = (entries: ReadonlyArray<Entry>): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const having = (status: WorkStatus): Entry[] => entries.filter(({ summary }) => summary.status === status);
    const killed = yield* Effect.filter(having('running'), ({ summary }) => Effect.negate(isHeld(summary.id)));
    const ready = having('ready');
    const checkedOut = new Set(ready.length ? (yield* (yield* Git).checkouts).map(({ branch }) => branch) : []);
    const [elsewhere, here] = Arr.partition(ready, ({ summary }) => checkedOut.has(summary.branch));
    const judged = yield* Effect.all([askGates(here, true), askGates(elsewhere, false)], { concurrency: 2 });
    const landed = Arr.groupBy([...having('merged'), ...having('archived')], ({ summary }) => summary.base_branch);
    const held = yield* Effect.forEach(Object.entries(landed), ([branch, ofBranch]) => askBase(branch, ofBranch));
    return [
      ...held.flat(),
      ...killed.map((entry): Finding => ({ entry, summary: { ...entry.summary, status: 'interrupted' } })),
      ...judged.flat(),
    ];
  });

/** Reads from the index, and looks again only at the works whose ledger, branch or evidence has changed since. */
export const listWorks: Program<WorkList> = Effect.gen(function* () {
  const index = yield* Index;
  const { entries, warnings, gone } = yield* entriesGiven(yield* index.rows);
  const findings = yield* lookAgain(entries);
  const changed = new Map(entries.filter(({ folded }) => folded).map((entry) => [entry, entry]));
  for (const { entry, footing } of findings) if (footing) changed.set(entry, { ...entry, footing });
  if (changed.size) yield* index.put([...changed.values()].map(rowOf));
  if (gone.length) yield* index.forget(gone);
  const present = new Map(findings.map(({ entry, summary }) => [entry, summary]));
  const works = entries.map((entry) => present.get(entry) ?? entry.summary);
  return { works: works.sort(byLatest), warnings };
});

export interface Rebuilt {
  /** The works that the index holds afterwards. */
  readonly indexed: ReadonlyArray<string>;
  /** Why some ledgers were left out. */
  readonly warnings: ReadonlyArray<Issue>;
}

const REBUILD_WAIT_MS = 30_000;

/** Makes the index again from the ledgers, trusting nothing that it held. */
export const rebuildIndex = ({ dryRun = false }: { readonly dryRun?: boolean } = {}): Program<Rebuilt> =>
  Effect.gen(function* () {
    const index = yield* Index;
    const { entries, warnings } = yield* entriesGiven([]);
    if (!dryRun) {
      // Another rebuild would empty the index under this one. The lock also tells of an SQLite that cannot load.
      yield* (yield* Lock).hold('index', 'the rebuild of the index', REBUILD_WAIT_MS);
      yield* index.forget((yield* index.rows).map(({ stream }) => stream));
      yield* index.put(entries.map(rowOf));
      // The index keeps its failures to itself.
      if ((yield* index.rows).length < entries.length) {
        return yield* failure('io_failed', 'The index could not be written.', 'Check the disk and `.git/assay`.');
      }
    }
    return { indexed: entries.map(({ summary }) => summary.id), warnings };
  }).pipe(Effect.scoped);
