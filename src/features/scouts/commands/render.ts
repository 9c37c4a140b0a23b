import { columns } from '../../../commands/render/table.ts';
import { oneLine } from '../../../core/text.ts';
import type { ScoutRun } from '../operations/scouts.ts';

export const scoutTable = (runs: ReadonlyArray<ScoutRun>): string =>
  columns([
    ['RUN', 'ROLE', 'STATUS', 'AGENT', 'OUTPUT', 'NOTES'],
    ...runs.map(({ id, role, status, agent, output_path, notes }) => [
      id,
      role,
      status,
      oneLine(agent ?? 'by hand'),
      output_path ?? '',
      oneLine(notes ?? '', 60),
    ]),
  ]);

/** Where a run stands, and what to do about it. */
export function standingLine({ id, work_id, role, status }: ScoutRun): string {
  const meaning = {
    raw: `No agent sees it until you read it and run \`assay agent mark ${id} accepted --work-id ${work_id}\`.`,
    accepted: 'Agents are shown it until the files change.',
    rejected: 'No agent sees it.',
    stale: "The work's files differ from those that it looked at, so no agent sees it.",
  };
  return `${id} (${role}) is ${status}. ${meaning[status]}`;
}
