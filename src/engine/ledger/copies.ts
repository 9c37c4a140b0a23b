import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import { divergence, withLineFeeds } from '../../core/ledger/chain.ts';
import type { WorkId } from '../../core/primitives.ts';
import type { LedgerContents } from '../../core/streams/contents.ts';
import { joinPath } from '../../core/tree.ts';
import { dossierPaths, hasDossierRef, LEDGER_COPY } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { branchRef, dossierRef } from '../git/refs.ts';
import type { Program } from '../program.ts';
import {
  dossierCopy,
  type Folded,
  findFolded,
  type History,
  isHeld,
  type LedgerCopy,
  type OnEvent,
  readHistory,
} from './history.ts';

const copiesAt = (work: Pick<Work, 'id' | 'spec'>, ref: string, name: string): Program<ReadonlyArray<LedgerCopy>> =>
  Effect.gen(function* () {
    const tip = yield* Git.resolve(ref);
    if (!tip) return [];
    const paths = dossierPaths(work.spec.directory, work.id, LEDGER_COPY);
    const texts = yield* Git.read(tip, paths);
    return texts.flatMap((text, at) =>
      text === null ? [] : [{ file: `${name}:${paths[at]}`, text: withLineFeeds(text) }],
    );
  });

/** The copies of a work's ledger that are committed on a branch. */
export const copiesOn = (work: Pick<Work, 'id' | 'spec'>, branch: string): Program<ReadonlyArray<LedgerCopy>> =>
  copiesAt(work, branchRef(branch), branch);

/** Where Assay keeps a work's dossier current. */
const homeOf = ({ id, spec, branch }: Work): string => (hasDossierRef(spec) ? dossierRef(id) : branchRef(branch));

const ownCopies = (work: Work): Program<ReadonlyArray<LedgerCopy>> =>
  copiesAt(work, homeOf(work), hasDossierRef(work.spec) ? homeOf(work) : work.branch);

function divergenceIssues({ work, text }: History, copies: ReadonlyArray<LedgerCopy>): ReadonlyArray<Issue> {
  return copies.flatMap((copy) => {
    const line = divergence(text, copy.text);
    const hint = `Run \`assay ledger repair ${work.id}\`. It keeps both, and goes on from the sound one.`;
    return line ? [issue('ledger_diverged', `${copy.file} differs from the live ledger from line ${line}.`, hint)] : [];
  });
}

/** An agent that had the checkout may have committed anything there. The next capture puts that right. */
const hasOwnCopies = ({ base, uncaptured }: Work): boolean => base !== null && !uncaptured;

export const checkCopies = (history: History): Program<ReadonlyArray<Issue>> =>
  hasOwnCopies(history.work)
    ? Effect.map(ownCopies(history.work), (copies) => divergenceIssues(history, copies))
    : Effect.succeed([]);

/** True spares the reading of the ledger and its copies under a ref. False says nothing. */
const surelyAgreesWith = ({ work, file, live, torn }: Folded, ref: string): Program<boolean> =>
  Effect.gen(function* () {
    const tip = yield* Git.resolve(ref);
    if (!tip) return true;
    return (
      live && !torn && (yield* Git.areStartsOf(tip, dossierPaths(work.spec.directory, work.id, LEDGER_COPY), file))
    );
  });

/** The same for the copies in this checkout. */
const surelyAgreesWithCheckout = ({ work, file, live, torn }: Folded): Program<boolean> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const isStart = (path: string): Program<boolean> => Files.isStartOf(joinPath(checkout, path), file);
    return live && !torn && (yield* Effect.every(dossierPaths(directory, work.id, LEDGER_COPY), isStart));
  });

/** `checkCopies`, for a ledger that is not in memory. */
export const checkCopiesOf = (folded: Folded): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work } = folded;
    if (!hasOwnCopies(work) || (yield* surelyAgreesWith(folded, homeOf(work)))) return [];
    return yield* checkCopies(yield* readHistory(work.id));
  });

/** How a work's lines and their copies stand. This much, and no more, can be repaired. */
export interface Soundness {
  readonly id: WorkId;
  /** `null` if it cannot be read, or holds no whole line. */
  readonly folded: Folded | null;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

export const tornLine = (
  { file, head }: Pick<LedgerContents, 'file' | 'head'>,
  hint = 'The next command that writes sets it aside.',
): Issue => issue('ledger_corrupt', `${file}: line ${head.seq + 1} is torn, and does not count.`, hint);

/** The copies on the base branch and in this checkout. */
const checkOtherCopies = (folded: Folded): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work, live } = folded;
    const baseAgrees = !live || (yield* surelyAgreesWith(folded, branchRef(work.baseBranch)));
    const onBase = baseAgrees ? [] : yield* copiesOn(work, work.baseBranch);
    const onDisk = work.uncaptured || (yield* surelyAgreesWithCheckout(folded)) ? null : yield* dossierCopy(work.id);
    const copies = onDisk ? [...onBase, onDisk] : onBase;
    return copies.length ? divergenceIssues(yield* readHistory(work.id), copies) : [];
  });

/** Checks a work's chain and events, and that its copies are prefixes of it. */
export const soundnessOf = (id: WorkId, visit?: OnEvent): Program<Soundness> =>
  Effect.gen(function* () {
    const { work, ...found } = yield* findFolded(id, visit);
    const busy = yield* isHeld(id);
    const folded = work && { ...found, work };
    const check = { id, folded, issues: [], warnings: found.torn && !busy ? [tornLine(found)] : [] };
    // A writer commits copies that are newer than what was just read.
    if (!folded || busy) return check;
    const onBranch = found.live ? yield* checkCopiesOf(folded) : [];
    return { ...check, issues: [...onBranch, ...(yield* checkOtherCopies(folded))] };
  }).pipe(Effect.catchTag('LedgerDamaged', ({ issues }) => Effect.succeed({ id, folded: null, issues, warnings: [] })));
