import * as Effect from 'effect/Effect';
import type { Change } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';

const versionOf = ({ path, after }: Change): string => `${after?.mode} ${after?.id} ${path}`;

/** The changes that no such edit accounts for: all but those files that are just as one of them left them. */
const besides = (edits: Work['operatorEdits'], changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const edited = yield* Effect.allSuccesses(edits.map(({ from, to }) => git.changes(from, to)));
    const versions = new Set(edited.flat().map(versionOf));
    return changes.filter((change) => !versions.has(versionOf(change)));
  });

/** The changes that an agent may have made, whether Assay started it or the operator did. */
export const byExecutor = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  besides(
    work.operatorEdits.filter(({ byHand }) => !byHand),
    changes,
  );

/** The changes that were made in a pass, whose answer could declare them. */
export const inPasses = (work: Work, changes: ReadonlyArray<Change>): Program<ReadonlyArray<Change>> =>
  besides(work.operatorEdits, changes);
