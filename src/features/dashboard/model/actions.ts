import { nextCommand } from '../../../core/work/next-command.ts';
import type { WorkView } from '../../../core/work/view.ts';

export interface Action {
  readonly label: string;
  readonly command: string;
}

/** What the operator can do about a work, the likeliest first. */
export function actionsOn(work: WorkView): ReadonlyArray<Action> {
  const { id, status, guards, campaign, candidate } = work;
  const isIdle = !['running', 'merged', 'archived', 'abandoned'].includes(status);
  const requests = guards.filter(({ outcome, approval }) => outcome === 'needs_approval' && !approval);
  const approvals = requests.map(({ guard }) => `assay work approve ${id} --guard ${guard} --reason TEXT`);
  const next = status === 'running' ? `assay work log ${id} --follow` : nextCommand(work);
  const offers: ReadonlyArray<readonly [label: string, command: string | null | false]> = [
    ['Next', !approvals.includes(next ?? '') && next],
    ...approvals.map((command) => ['Approve', isIdle && command] as const),
    ['Stop', status === 'running' && `assay work stop ${id}`],
    ['Send back', isIdle && candidate !== null && `assay work reopen ${id} --summary TEXT`],
    ['Give up', isIdle && !campaign && `assay work abandon ${id} --reason TEXT`],
    ['Share', candidate !== null && `assay work report ${id} --html`],
  ];
  return offers.flatMap(([label, command]) => (command ? [{ label, command }] : []));
}
