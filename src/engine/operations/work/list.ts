import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { quickParser } from '../../../core/quick-decoder.ts';
import { some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { forWorker } from '../../../core/work/active-view.ts';
import type { GateFacts } from '../../../core/work/gate.ts';
import { DOSSIER_STATES, dossierPath, hasDossierRef } from '../../../core/work/layout.ts';
import type { Work } from '../../../core/work/state.ts';
import { summaryOf, WAITING, type WorkStatus, WorkSummary } from '../../../core/work/status.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Index, type IndexRow } from '../../../services/index.ts';
import { Ledger, type StreamStamp } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { branchRef, tipOf } from '../../git/refs.ts';
import { dossiersIn } from '../../git/trees.ts';
import {
  type Folded,
  findFolded,
  idOf,
  isHeld,
  pinnedWorks,
  readFolded,
  WORKS,
  worksInDossiers,
} from '../../ledger/history.ts';
import { type Program, refuseIf } from '../../program.ts';
import { asOfNow, editedSinceCommit, gateFacts } from '../../repository/facts.ts';
import { landedElsewhere, REVERTS, unrevertedSince } from '../../repository/landed.ts';

// Asking the gate about a work starts several gits, which a list of many ready works cannot afford each time.

/** All that the gate's facts rest on, apart from a checkout of the branch. */
export const GateInputs = Schema.Struct({
  tip: Schema.String,
  /** The stored logs, each with its file's stamp. */
  logs: Schema.Array(Schema.Struct({ hash: Schema.String, stamp: Schema.String })),
});
export type GateInputs = typeof GateInputs.Type;

const logStamps = (hashes: ReadonlyArray<string>): Program<ReadonlyArray<string | undefined>> =>
  Effect.gen(function* () {
    const found = yield* Files.inspect(hashes.map((yield* Artifacts).locate));
    return found.map((info) => info?.stamp);
  });

/** `null` if the branch or a log is not in its usual place. */
const gateInputsOf = (work: Work): Program<GateInputs | null> =>
  Effect.gen(function* () {
    const tip = yield* Git.resolve(branchRef(work.branch));
    const hashes = evidenceFiles(work).map(({ hash }) => hash);
    const logs = (yield* logStamps(hashes)).flatMap((stamp, at) => (stamp ? { hash: hashes[at] ?? '', stamp } : []));
    return tip && logs.length === hashes.length ? { tip, logs } : null;
  });

/** Those of the works whose branch and logs are as they were. */
const unmoved = <A extends { readonly summary: WorkSummary; readonly gateInputs?: GateInputs }>(
  works: ReadonlyArray<A>,
): Program<ReadonlyArray<A>> =>
  Effect.gen(function* () {
    if (!works.length) return [];
    const refs = works.map(({ summary }) => branchRef(summary.branch));
    const tips = yield* Git.resolveAll(refs);
    const hashes = works.flatMap(({ gateInputs }) => gateInputs?.logs.map(({ hash }) => hash) ?? []);
    const stamps = new Map((yield* logStamps(hashes)).map((stamp, at) => [hashes[at], stamp]));
    return works.filter(
      ({ gateInputs }, at) =>
        gateInputs?.tip === tips[at] && gateInputs?.logs.every(({ hash, stamp }) => stamps.get(hash) === stamp),
    );
  });

/** `gateFacts`, for a work that was found ready with these inputs and has not moved. */
const factsOn = (work: Work, { tip }: GateInputs): Program<GateFacts> =>
  Effect.map(editedSinceCommit(work, tip), (uncommitted) => ({
    tipTree: work.candidate?.tree ?? null,
    uncommitted,
    missingArtifacts: [],
  }));

/** What the index holds of a work. */
interface IndexEntry extends StreamStamp {
  readonly summary: WorkSummary;
  /** How things stood when the gate last found it ready, or its base was last seen to hold it. */
  readonly gateInputs?: GateInputs;
  /** Only if its ledger has just been read. */
  readonly folded?: Folded;
}

const parseRow = quickParser(Schema.Struct({ ...WorkSummary.fields, footing: Schema.optional(GateInputs) }));

export function entryIn({ stream, stamp, summary: text }: IndexRow): IndexEntry | null {
  const parsed = parseRow(text);
  if (!parsed?.footing) return parsed && { stream, stamp, summary: parsed };
  const { footing: gateInputs, ...summary } = parsed;
  return { stream, stamp, summary, gateInputs };
}

const rowOf = ({ stream, stamp, summary, gateInputs }: IndexEntry): IndexRow => ({
  stream,
  stamp,
  summary: JSON.stringify({ ...summary, footing: gateInputs }),
});

/** Listing refs costs a git process, which only a project with no live ledger is made to pay. */
const listedStreams: Program<ReadonlyArray<StreamStamp>> = Effect.gen(function* () {
  const live = yield* (yield* Ledger).list(WORKS);
  const inDossiers = yield* worksInDossiers(live);
  return [...live, ...inDossiers, ...(live.length ? [] : yield* pinnedWorks(inDossiers))];
});

const foldEntry = (listed: StreamStamp): Program<IndexEntry | null> =>
  Effect.gen(function* () {
    const { work, ...found } = yield* findFolded(idOf(listed.stream));
    if (!work) return null;
    const summary = summaryOf(work);
    // The copy that lands with a work was made before the merge, and so cannot tell of it.
    const mayLag = !found.live && summary.status === 'ready';
    // A campaign's own lands among the archived ones.
    const isArchived = mayLag && found.file.includes(dossierPath('', work.id, 'completed'));
    const status = isArchived ? 'archived' : mayLag && (yield* landedElsewhere(work)) ? 'merged' : summary.status;
    return { ...listed, summary: { ...summary, status }, folded: { ...found, work } };
  });

interface Entries {
  readonly entries: ReadonlyArray<IndexEntry>;
  /** The streams of the rows that no longer have a ledger. */
  readonly gone: ReadonlyArray<string>;
  /** Why some ledgers could not be read. */
  readonly warnings: ReadonlyArray<Issue>;
}

/** An entry for each work: from its row if that is current, and otherwise from its ledger. */
const entriesGiven = (known: ReadonlyArray<IndexRow>): Program<Entries> =>
  Effect.gen(function* () {
    const rows = new Map(known.map((row) => [row.stream, row]));
    const entries: IndexEntry[] = [];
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

/** How a work stands now. `gateInputs` is news for the index. */
type Finding = Pick<IndexEntry, 'summary' | 'gateInputs'> & { readonly entry: IndexEntry };

const askGate = (entry: IndexEntry, standing: GateInputs | undefined): Program<Finding> =>
  Effect.gen(function* () {
    const { work, live } = entry.folded ?? (yield* readFolded(entry.summary.id));
    if (standing) return { entry, summary: summaryOf(work, yield* factsOn(work, standing)) };
    if (!live && (yield* landedElsewhere(work))) return { entry, summary: { ...entry.summary, status: 'merged' } };
    const gateInputs = live && (yield* gateInputsOf(work));
    const summary = summaryOf(work, yield* gateFacts(work));
    return gateInputs && summary.status === 'ready' ? { entry, summary, gateInputs } : { entry, summary };
  });

/** A checkout may have been edited. Without one, a work that has not moved needs no asking. */
const askGates = (entries: ReadonlyArray<IndexEntry>, areCheckedOut: boolean): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const standing = new Map((yield* unmoved(entries)).map((entry) => [entry, entry.gateInputs]));
    const asked = entries.filter((entry) => areCheckedOut || !standing.has(entry));
    return yield* Effect.forEach(asked, (entry) => askGate(entry, standing.get(entry)), { concurrency: GATES_AT_ONCE });
  });

/** For a finished work, `gateInputs` has the last tip of its base that held it. Most are settled without their ledger. */
const askBase = (branch: string, entries: ReadonlyArray<IndexEntry>): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const tip = yield* tipOf(branch);
    const moved = entries.filter(({ gateInputs }) => gateInputs?.tip !== tip);
    if (!tip || !moved.length) return [];
    const { directory } = yield* Project;
    const dossiersAt = yield* Effect.cachedFunction((commit: string) =>
      Effect.map(dossiersIn(directory, commit), (all) => new Set(pathsOf(all))),
    );
    const onlyGrewFrom = yield* Effect.cachedFunction((from: string) =>
      Effect.gen(function* () {
        if (!(yield* Git.isAncestor(from, tip))) return false;
        return !(yield* Git.commitsSince(from, tip)).some(({ message }) => message.includes(REVERTS));
      }),
    );
    const hasDossier = ({ summary: { id } }: IndexEntry, commit: string): Program<boolean> =>
      Effect.map(dossiersAt(commit), (all) =>
        DOSSIER_STATES.some((state) => all.has(dossierPath(directory, id, state))),
      );
    const isKeptFrom = (entry: IndexEntry, from: string): Program<boolean> =>
      Effect.gen(function* () {
        if (!(yield* onlyGrewFrom(from))) return false;
        return (
          entry.summary.status === 'archived' || (yield* hasDossier(entry, tip)) || !(yield* hasDossier(entry, from))
        );
      });
    const held = (entry: IndexEntry): Finding => ({ entry, summary: entry.summary, gateInputs: { tip, logs: [] } });
    const findings: Finding[] = [];
    const uncertain: Array<Folded & { readonly entry: IndexEntry }> = [];
    for (const entry of moved.toSorted((a, b) => byLatest(b.summary, a.summary))) {
      if (entry.gateInputs && (yield* isKeptFrom(entry, entry.gateInputs.tip))) findings.push(held(entry));
      else uncertain.push({ entry, ...(entry.folded ?? (yield* readFolded(entry.summary.id))) });
    }
    // One walk from the oldest landing settles all those that stand.
    const oldest = uncertain.find(({ live }) => live)?.work.merged?.commit;
    const standing = oldest ? yield* unrevertedSince(oldest, tip) : new Set<string>();
    for (const { entry, work: recorded, live } of uncertain) {
      const isKept = hasDossierRef(recorded.spec) || (yield* hasDossier(entry, tip));
      const stands = !live || (isKept && standing.has(recorded.merged?.commit ?? ''));
      const work = stands ? recorded : yield* asOfNow(recorded);
      findings.push(work === recorded ? held(entry) : { entry, summary: summaryOf(work, yield* gateFacts(work)) });
    }
    return findings;
  });

/** Some statuses depend on more than the ledger: a run may have been killed, and a branch or its base may have moved. */
const lookAgain = (entries: ReadonlyArray<IndexEntry>): Program<ReadonlyArray<Finding>> =>
  Effect.gen(function* () {
    const having = (status: WorkStatus): IndexEntry[] => entries.filter(({ summary }) => summary.status === status);
    const killed = yield* Effect.filter(having('running'), ({ summary }) => Effect.negate(isHeld(summary.id)));
    const ready = having('ready');
    const checkedOut = new Set(ready.length ? (yield* Git.checkouts).map(({ branch }) => branch) : []);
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

/** A gate's verdict matters while its branch stands where it was judged, and is not merged. With no branch, the latest does. */
const markPast = (works: ReadonlyArray<WorkSummary>): Program<ReadonlyArray<WorkSummary>> =>
  Effect.gen(function* () {
    const gates = works.filter(({ gated, status }) => gated && (WAITING.includes(status) || status === 'created'));
    if (!gates.length) return works;
    const tips = yield* Git.resolveAll(gates.map(({ gated }) => branchRef(gated?.branch ?? '')));
    const current = yield* Effect.filter(gates, (work, at) => {
      const { gated, status } = work;
      if (!gated || (status === 'ready' && !gated.repaired)) return Effect.succeed(false);
      const stands = gated.branch ? tips[at] === gated.commit : work === gates[0];
      return stands ? Effect.negate(Git.isAncestor(gated.commit, gated.base)) : Effect.succeed(false);
    });
    return works.map((work) => (gates.includes(work) && !current.includes(work) ? { ...work, past: true } : work));
  });

/** Reads from the index, and looks again only at the works whose ledger, branch or evidence has changed since. */
export const listWorks: Program<WorkList> = Effect.gen(function* () {
  const index = yield* Index;
  const { entries, warnings, gone } = yield* entriesGiven(yield* index.rows);
  const findings = yield* lookAgain(entries);
  const changed = new Map(entries.filter(({ folded }) => folded).map((entry) => [entry, entry]));
  for (const { entry, gateInputs } of findings) if (gateInputs) changed.set(entry, { ...entry, gateInputs });
  if (changed.size) yield* index.put([...changed.values()].map(rowOf));
  if (gone.length) yield* index.forget(gone);
  const present = new Map(findings.map(({ entry, summary }) => [entry, summary]));
  const works = entries.map((entry) => present.get(entry) ?? entry.summary);
  return { works: yield* markPast(works.sort(byLatest)), warnings };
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
      yield* Lock.hold('index', 'the rebuild of the index', REBUILD_WAIT_MS);
      yield* index.forget((yield* index.rows).map(({ stream }) => stream));
      yield* index.put(entries.map(rowOf));
      // The index keeps its failures to itself.
      if ((yield* index.rows).length < entries.length) {
        return yield* failure('io_failed', 'The index could not be written.', 'Check the disk and `.git/assay`.');
      }
    }
    return { indexed: entries.map(({ summary }) => summary.id), warnings };
  }).pipe(Effect.scoped);

export const FINISHED: ReadonlyArray<WorkStatus> = ['merged', 'archived', 'abandoned'];

/** The ID of the work that is meant: the one given, or the open one whose branch is checked out, or the only open one. */
export const currentWork = (given?: string): Program<string> =>
  Effect.gen(function* () {
    if (given !== undefined) return given.normalize('NFC');
    const { works, warnings } = yield* listWorks;
    const { branch } = yield* Git.head((yield* Project).checkout);
    const open = works.filter(({ status, past }) => !FINISHED.includes(status) && !past);
    const here = open.find((work) => work.branch === branch || branch?.startsWith(forWorker(work.branch, '')));
    if (here) return here.id;
    // A work whose ledger cannot be read may be the one that is meant.
    yield* refuseIf(warnings);
    const [only = works.find(({ gated }) => branch && gated?.branch === branch), ...others] = open;
    if (!only) return yield* failure('not_found', 'There is no open work.', 'Make one with `assay work create`.');
    if (!others.length) return only.id;
    return yield* failure(
      'usage',
      `Several works are open: ${some(open.map(({ id }) => id))}.`,
      "Name one by its ID, or run this where the work's branch is checked out.",
    );
  });
