import * as Effect from 'effect/Effect';
import { SHELVES, shelfPath } from '../../core/dossier/paths.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Ledger } from '../../services/ledger.ts';
import { Project } from '../../services/project.ts';
import { checkCopies, copiesOn, divergenceIssues } from '../ledger/copies.ts';
import { dossierCopy, findHistory, idOf, pinnedCopy, readHistory, WORKS } from '../ledger/history.ts';
import { isHeld } from '../ledger/open.ts';
import type { Program } from '../program.ts';

export interface LedgerCheck {
  readonly id: string;
  readonly events: number;
  /** The hash of the last line. */
  readonly head: string | null;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** Works with a live ledger, and those that are known only by their dossier or their refs. */
const allWorkIds: Program<ReadonlyArray<string>> = Effect.gen(function* () {
  const files = yield* Files;
  const { checkout, directory } = yield* Project;
  const live = (yield* (yield* Ledger).list(WORKS)).map(({ stream }) => idOf(stream));
  const shelved = yield* Effect.forEach(SHELVES, (shelf) =>
    files.children(joinPath(checkout, shelfPath(directory, shelf))),
  );
  const copied = yield* Effect.filter(shelved.flat(), (id) => Effect.map(dossierCopy(id), Boolean));
  const refs = yield* (yield* Git).refs('refs/assay/');
  const unknown = new Set(refs.map((ref) => ref.split('/')[2] ?? '').filter((id) => !live.includes(id)));
  const pinned = yield* Effect.filter(unknown, (id) => Effect.map(pinnedCopy(id), Boolean));
  return [...new Set([...live, ...copied, ...pinned])].sort();
});

const checkLedger = (id: string): Program<LedgerCheck> =>
  Effect.gen(function* () {
    const { work, ...found } = yield* findHistory(id);
    const busy = yield* isHeld(id);
    const torn = issue(
      'ledger_corrupt',
      `${found.file}: line ${found.head.seq + 1} is torn, and does not count.`,
      'The next command that writes sets it aside.',
    );
    const check = {
      id,
      events: found.head.seq,
      head: found.head.hash,
      issues: [],
      warnings: found.torn && !busy ? [torn] : [],
    };
    // A writer commits copies that are newer than what was just read.
    if (!work || busy) return check;
    const history = { ...found, work };
    const onDisk = work.uncaptured ? null : yield* dossierCopy(id);
    const others = [...(found.live ? yield* copiesOn(work, work.baseBranch) : []), ...(onDisk ? [onDisk] : [])];
    return {
      ...check,
      issues: [...(found.live ? yield* checkCopies(history) : []), ...divergenceIssues(history, others)],
    };
  }).pipe(
    Effect.catchTag('LedgerDamaged', ({ issues }) =>
      Effect.succeed({ id, events: 0, head: null, issues, warnings: [] }),
    ),
  );

/** Checks each ledger's chain and events, and that its copies are prefixes of it. */
export const verifyLedgers = (id?: string): Program<ReadonlyArray<LedgerCheck>> =>
  Effect.gen(function* () {
    if (id !== undefined) yield* Effect.catchTag(readHistory(id), 'LedgerDamaged', () => Effect.void);
    return yield* Effect.forEach(id === undefined ? yield* allWorkIds : [id], checkLedger);
  });
