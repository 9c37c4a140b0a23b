import * as Effect from 'effect/Effect';
import { ACTIVE_VIEWS } from '../../core/places.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { joinPath } from '../../core/tree.ts';
import type { ActiveView } from '../../core/work/active-view.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Home } from '../../services/home.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';

export const activeViewOf = (work: Work | null): ActiveView | null =>
  !work?.checkout || isFinished(work)
    ? null
    : {
        id: work.id,
        branch: work.branch,
        directory: work.spec.directory,
        worktree: work.worktree,
        by_hand: work.byHand,
        protected_paths: work.spec.workflow.protected_paths,
        may_change: work.spec.contract.may_change,
        checks: validationsOf(work.spec).map(({ command }) => command),
      };

/** A view only serves the hook, so one that cannot be stored stops no work. */
const storeView = (id: string, view: ActiveView | null): Program<void> =>
  Effect.gen(function* () {
    if (!(yield* Home)) return;
    const [files, path] = [yield* Files, joinPath((yield* Project).store, ACTIVE_VIEWS, `${id}.json`)];
    yield* Effect.ignore(view ? files.write(path, JSON.stringify(view)) : files.remove([path]));
  });

export function updateActiveView(before: Work | null, after: Work): Program<void> {
  const view = activeViewOf(after);
  return JSON.stringify(view) === JSON.stringify(activeViewOf(before)) ? Effect.void : storeView(after.id, view);
}

/** Makes the stored views just these, whatever a killed process or an older Assay has left. */
export const replaceActiveViews = (views: ReadonlyArray<ActiveView>): Program<void> =>
  Effect.gen(function* () {
    const stored = yield* (yield* Files).children(joinPath((yield* Project).store, ACTIVE_VIEWS));
    const byId = new Map(views.map((view) => [view.id, view]));
    const ids = new Set([...stored.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []), ...byId.keys()]);
    for (const id of ids) yield* storeView(id, byId.get(id) ?? null);
  });
