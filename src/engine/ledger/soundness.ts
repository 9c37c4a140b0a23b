import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import type { Contents } from '../../core/ledger/contents.ts';
import type { Program } from '../program.ts';
import { checkCopies, copiesOn, divergenceIssues } from './copies.ts';
import { dossierCopy, findHistory, type History } from './history.ts';
import { isHeld } from './open.ts';

/** How a work's lines and their copies stand. This much, and no more, can be repaired. */
export interface Soundness {
  readonly id: string;
  /** `null` if it cannot be read, or holds no whole line. */
  readonly history: History | null;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

export const tornLine = (
  { file, head }: Pick<Contents, 'file' | 'head'>,
  hint = 'The next command that writes sets it aside.',
): Issue => issue('ledger_corrupt', `${file}: line ${head.seq + 1} is torn, and does not count.`, hint);

/** Checks a work's chain and events, and that its copies are prefixes of it. */
export const soundnessOf = (id: string): Program<Soundness> =>
  Effect.gen(function* () {
    const { work, ...found } = yield* findHistory(id);
    const busy = yield* isHeld(id);
    const history = work && { ...found, work };
    const check = { id, history, issues: [], warnings: found.torn && !busy ? [tornLine(found)] : [] };
    // A writer commits copies that are newer than what was just read.
    if (!work || !history || busy) return check;
    const onDisk = work.uncaptured ? null : yield* dossierCopy(id);
    const others = [...(found.live ? yield* copiesOn(work, work.baseBranch) : []), ...(onDisk ? [onDisk] : [])];
    return {
      ...check,
      issues: [...(found.live ? yield* checkCopies(history) : []), ...divergenceIssues(history, others)],
    };
  }).pipe(
    Effect.catchTag('LedgerDamaged', ({ issues }) => Effect.succeed({ id, history: null, issues, warnings: [] })),
  );
