import * as Effect from 'effect/Effect';
import { parseNotify } from '../../core/documents/config.ts';
import type { Source } from '../../core/documents/source.ts';
import { CONFIG_FILES } from '../../core/places.ts';
import type { Notify } from '../../core/spec/config.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readableWorks } from '../ledger/history.ts';
import type { Session } from '../ledger/session.ts';
import { orRefuse, type Program } from '../program.ts';
import { byExecutor } from '../repository/authorship.ts';
import { operatorCheckout } from '../room/carry.ts';
import { restoreOperatorFiles } from '../steps/operator-files.ts';
import { readSource } from './read.ts';

/** The work whose branch a checkout is on, and whose executor may therefore have written to it. */
const occupantOf = (checkout: string, baseBranch: string, likely?: Work): Program<Work | null> =>
  Effect.gen(function* () {
    const { branch } = yield* (yield* Git).head(checkout);
    if (likely && branch === likely.branch) return likely;
    if (branch === baseBranch) return null;
    return (yield* readableWorks).find((other) => other.branch === branch) ?? null;
  });

/** Whether a file in a work's checkout is known not to be its executor's doing. */
const isOperators = (work: Work, checkout: string, path: string): Program<boolean> =>
  Effect.gen(function* () {
    const git = yield* Git;
    if (!work.base || !work.candidate || work.checkout?.loose.includes(path)) return true;
    if (work.uncaptured) return false;
    const changes = yield* byExecutor(work, yield* git.changes(work.base.tree, work.candidate.tree));
    if (pathsOf(changes).includes(path)) return false;
    // Nothing tells who wrote a file that git ignores.
    const [seen] = yield* git.read(yield* git.snapshot(checkout, []), [path]);
    return seen !== null;
  });

/** `[notify]` as the operator wrote it. Assay runs that command unconfined, so no agent may have a say in it. */
const notifyIn = (checkout: string, directory: string, occupant: Work | null, unsettled: boolean): Program<Notify> =>
  Effect.gen(function* () {
    const [shared, local] = CONFIG_FILES;
    const path = joinPath(directory, shared);
    const onDisk = (name: string): Program<Source | null> =>
      unsettled ? Effect.succeed(null) : readSource(joinPath(checkout, directory, name), name);
    const trusted = !occupant || (!unsettled && (yield* isOperators(occupant, checkout, path)));
    const [text] = !trusted && occupant.base ? yield* (yield* Git).read(occupant.base.commit, [path]) : [];
    const layers = [trusted ? yield* onDisk(shared) : text ? { file: shared, text } : null, yield* onDisk(local)];
    return yield* orRefuse(parseNotify(layers.filter((layer) => layer !== null)));
  });

export const readNotify = (session: Session): Program<Notify> =>
  Effect.gen(function* () {
    const { work } = session;
    const checkout = yield* operatorCheckout(work);
    const occupant = yield* occupantOf(checkout, work.baseBranch, work);
    // A killed run has not put back what its last pass did to the uncommitted settings.
    if (occupant === work) yield* restoreOperatorFiles(session, checkout);
    const unsettled = occupant !== work && occupant?.uncaptured === 'executor';
    return yield* notifyIn(checkout, work.spec.directory, occupant, unsettled);
  });

/** The same, for a run that is no single work's. */
export const readProjectNotify = (baseBranch: string): Program<Notify> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const occupant = yield* occupantOf(checkout, baseBranch);
    return yield* notifyIn(checkout, directory, occupant, occupant?.uncaptured === 'executor');
  });
