import type { Violation } from '../../../../core/audit/violation.ts';
import { ledgerFormat } from '../../../../core/ledger/format.ts';
import type { StreamKind } from '../../../../core/ledger/kind.ts';
import { oneLine, plural } from '../../../../core/text.ts';
import { PROJECT_EVENTS, type ProjectEvent, type RecordedProjectEvent } from './events.ts';

/** There is one stream of this kind. */
export const PROJECT_STREAM_ID = 'upkeep';

function narrate({ type, data }: ProjectEvent): string {
  switch (type) {
    case 'debt_added':
      return `${data.id} (${data.severity}): ${oneLine(data.title)}`;
    case 'debt_resolved':
      return `${data.id} resolved${data.work_id ? ` by ${data.work_id}` : ''}.`;
    case 'decision_added':
      return `${data.id}${data.supersedes ? `, in place of ${data.supersedes}` : ''}: ${oneLine(data.title)}`;
    case 'governance_reviewed':
      return `${data.id}: a ${data.mode} review, with ${plural(data.evidence.findings.length, 'finding')}.`;
    case 'proposal_made':
      return `${data.id}: ${oneLine(data.title)}`;
  }
}

function violations(events: ReadonlyArray<RecordedProjectEvent>): ReadonlyArray<Violation> {
  const seen = new Set<string>();
  return events.flatMap(({ type, data, seq }): ReadonlyArray<Violation> => {
    const act = `${type} of ${data.id}`;
    if (seen.has(act)) return [{ invariant: 'once', seq, message: `It repeats the ${act}.` }];
    seen.add(act);
    return [];
  });
}

export const PROJECT_STREAM: StreamKind<ProjectEvent> = {
  name: 'project',
  folder: 'project',
  catalogue: PROJECT_EVENTS,
  format: ledgerFormat(PROJECT_EVENTS, []),
  opens: ({ type }) => (type === 'debt_resolved' ? null : PROJECT_STREAM_ID),
  narrate,
  artifacts: () => [],
  violations,
};
