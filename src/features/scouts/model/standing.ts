import { inAnyDossier } from '../../../core/dossier/paths.ts';
import type { Recorded } from '../../../core/ledger/format.ts';
import { OWN_SETTINGS } from '../../../core/places.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import type { Work } from '../../../core/work/state.ts';
import type { AdviceData, AdviceEvent, ScoutMark } from './events.ts';

type AdviceEvents = ReadonlyArray<Recorded<AdviceEvent>>;

export type Scout = AdviceData<'scout_recorded'> & {
  readonly mark: ScoutMark;
  readonly createdAt: string;
  readonly updatedAt: string;
};

export type ScoutStatus = ScoutMark | 'stale';

/** Oldest first. */
export function scoutsIn(events: AdviceEvents): ReadonlyArray<Scout> {
  const scouts = new Map<string, Scout>();
  for (const { type, data, at } of events) {
    if (type === 'scout_recorded') scouts.set(data.run, { ...data, mark: 'raw', createdAt: at, updatedAt: at });
    if (type !== 'scout_marked') continue;
    const scout = scouts.get(data.run);
    if (scout) scouts.set(data.run, { ...scout, ...data, notes: data.notes ?? scout.notes, updatedAt: at });
  }
  return [...scouts.values()];
}

export const nextRunId = (events: AdviceEvents): string =>
  `run-${String(scoutsIn(events).length + 1).padStart(4, '0')}`;

/** Whether a change to a path makes findings stale. Assay's own files do not, nor do the work's inputs. */
export const outdates = ({ directory, handed }: WorkSpec, path: string): boolean =>
  !inAnyDossier(directory, path) &&
  !handed.includes(path) &&
  !OWN_SETTINGS.some((name) => isWithin(path, joinPath(directory, name)));

export const statusOfScout = ({ mark }: Scout, fresh: boolean): ScoutStatus =>
  fresh || mark === 'rejected' ? mark : 'stale';

export const lastFinishedPass = ({ lastPass }: Work): number => lastPass?.pass ?? 0;

/** The latest diagnosis, unless a pass has finished since. */
export const pendingDiagnosis = (work: Work, events: AdviceEvents): AdviceData<'diagnosis_recorded'> | undefined =>
  events
    .flatMap(({ type, data }) => (type === 'diagnosis_recorded' ? [data] : []))
    .findLast(({ after_pass }) => after_pass === lastFinishedPass(work));
