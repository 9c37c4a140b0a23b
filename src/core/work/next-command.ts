import type { Issue } from '../issue.ts';
import { runFolder } from './preset.ts';
import { landingCommand, type WorkStatus, type WorkSummary } from './status.ts';

/** The command that usually comes next, up to the work's name. */
const USUAL: Readonly<Partial<Record<WorkStatus, string>>> = {
  created: 'work run',
  running: 'work log',
  interrupted: 'work resume',
  stopped: 'work resume',
  candidate: 'work review',
  awaiting_approval: 'work inspect',
  reopened: 'work run',
  merged: 'work archive',
};

/** The first command that a hint names, of those that begin so. */
export const commandIn = (issue: Issue | undefined, start = 'assay '): string | undefined =>
  issue?.hint.split('`').find((part, at) => at % 2 === 1 && part.startsWith(start));

/** The way on from a stop depends on why it stopped, which the hint of the first obstacle says. */
export function nextCommand({ id, status, preset, obstacles, campaign }: WorkSummary): string | null {
  if (preset === 'watchdog' && status === 'ready') return `assay watchdog report --run-dir ${runFolder(id)}`;
  if (status === 'ready') return landingCommand(id, campaign);
  const named = status === 'stopped' && commandIn(obstacles[0]);
  const approval = status === 'awaiting_approval' && commandIn(obstacles[0], 'assay work approve ');
  const usual = USUAL[status];
  return named || approval || (usual ? `assay ${usual} ${id}` : null);
}

/** The most pressing first. Nothing comes of these until a person acts. */
export const WAITING: ReadonlyArray<WorkStatus> = [
  'ready',
  'awaiting_approval',
  'stopped',
  'interrupted',
  'reopened',
  'candidate',
];

/** No merge follows a watchdog run. */
const isOver = ({ preset, status }: WorkSummary): boolean => preset === 'watchdog' && status === 'ready';

/** Its campaign speaks for it. */
export const isFeature = ({ campaign }: WorkSummary): boolean => Boolean(campaign?.feature);

/** The works with which there is more to do, those that wait for a person first. */
export const openWorks = (works: ReadonlyArray<WorkSummary>): ReadonlyArray<WorkSummary> =>
  [...WAITING, 'running', 'merged', 'created'].flatMap((wanted) =>
    works.filter((work) => work.status === wanted && !isOver(work)),
  );
