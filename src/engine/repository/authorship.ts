import * as Effect from 'effect/Effect';
import type { Change } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';

const versionOf = ({ path, after }: Change): string => `${after?.mode} ${after?.id} ${path}`;

/** The changes that are the executor's: all but those files that are just as the operator left them. */
export const byExecutor = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const edits = yield* Effect.allSuccesses(work.operatorEdits.map(({ from, to }) => git.changes(from, to)));
    const operators = new Set(edits.flat().map(versionOf));
    return changes.filter((change) => !operators.has(versionOf(change)));
  });
