import type { Issue } from '../issue.ts';
import type { WorkId } from '../primitives.ts';
import type { NotifyEvent } from '../spec/config.ts';
import { plain } from '../text.ts';
import { inGateTerms } from './gated.ts';
import { presetOf } from './layout.ts';
import type { Work } from './state.ts';
import { commandIn, landingCommand, pullCommand, statusOf, type WorkStatus } from './status.ts';

/** What `[notify]` says of a run that has ended. */
export interface Notice {
  readonly event: NotifyEvent;
  /** Where a campaign's run has ended, the campaign's name. */
  readonly work_id: WorkId;
  readonly campaign?: string;
  readonly title: string;
  readonly status: WorkStatus;
  readonly issues: ReadonlyArray<Issue>;
  readonly next: string;
  /** The line that a chat shows. It quotes no agent, whose words could there become links and mentions. */
  readonly text: string;
}

export const HEADLINES: Readonly<Record<NotifyEvent, string>> = {
  ready: 'is ready',
  stopped: 'has stopped',
  blocked: 'has a question',
  approval_needed: 'needs your approval',
  interrupted: 'was interrupted',
};

function eventOf(status: WorkStatus, issues: ReadonlyArray<Issue>): NotifyEvent {
  const codes = issues.map(({ code }) => code);
  if (!codes.length) return 'ready';
  if (codes.includes('interrupted')) return 'interrupted';
  if (codes.includes('agent_blocked')) return 'blocked';
  return status === 'awaiting_approval' && codes.includes('approval_needed') ? 'approval_needed' : 'stopped';
}

function commandAfter({ id, spec, pull }: Work, status: WorkStatus, [first]: ReadonlyArray<Issue>): string {
  const start = status === 'awaiting_approval' ? 'assay work approve ' : 'assay ';
  if (first) return commandIn(first, start) ?? `assay work inspect ${id}`;
  if (status === 'ready' && (pull || spec.wants_pull)) return pullCommand(id, pull);
  if (status === 'ready' && (spec.gated || !presetOf(spec).lands)) return `assay work report ${id}`;
  return status === 'ready' ? landingCommand(id, spec.campaign) : `assay work review ${id}`;
}

/** `issues` are the reasons why the run fell short, if it did. */
export function noticeOf(work: Work, issues: ReadonlyArray<Issue>): Notice {
  // A run is still open here only if its end could not be written.
  const status = work.run ? 'interrupted' : statusOf(work);
  const event = eventOf(status, issues);
  const { title } = work.spec;
  const next = commandAfter(work, status, inGateTerms(work, issues));
  const why = event === 'stopped' ? ` (${issues[0]?.code})` : '';
  return {
    event,
    work_id: work.id,
    title,
    status,
    issues: issues.map((each) => ({ ...each, message: plain(each.message) })),
    next,
    text: `Assay: ${work.id} ${HEADLINES[event]}${why}. Next: ${next}`,
  };
}
