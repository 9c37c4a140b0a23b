import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import type { Contents } from '../../core/ledger/contents.ts';
import type { Program } from '../program.ts';
import { checkCopiesOf, copiesOn, divergenceIssues, surelyAgreesWith, surelyAgreesWithCheckout } from './copies.ts';
import { dossierCopy } from './fallback-copies.ts';
import { isHeld } from './held.ts';
import { type Folded, findFolded, readHistory, type Visit } from './history.ts';

/** How a work's lines and their copies stand. This much, and no more, can be repaired. */
export interface Soundness {
  readonly id: string;
  /** `null` if it cannot be read, or holds no whole line. */
  readonly folded: Folded | null;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

export const tornLine = (
  { file, head }: Pick<Contents, 'file' | 'head'>,
  hint = 'The next command that writes sets it aside.',
): Issue => issue('ledger_corrupt', `${file}: line ${head.seq + 1} is torn, and does not count.`, hint);

/** The copies on the base branch and in this checkout. */
const checkOtherCopies = (folded: Folded): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work, live } = folded;
    const baseAgrees = !live || (yield* surelyAgreesWith(folded, work.baseBranch));
    const onBase = baseAgrees ? [] : yield* copiesOn(work, work.baseBranch);
    const onDisk = work.uncaptured || (yield* surelyAgreesWithCheckout(folded)) ? null : yield* dossierCopy(work.id);
    const copies = onDisk ? [...onBase, onDisk] : onBase;
    return copies.length ? divergenceIssues(yield* readHistory(work.id), copies) : [];
  });

/** Checks a work's chain and events, and that its copies are prefixes of it. */
export const soundnessOf = (id: string, visit?: Visit): Program<Soundness> =>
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
