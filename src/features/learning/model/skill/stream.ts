import type { Violation } from '../../../../core/audit/violation.ts';
import { ledgerFormat } from '../../../../core/ledger/format.ts';
import type { StreamKind } from '../../../../core/ledger/kind.ts';
import { SOLE_STREAM } from '../knowledge/places.ts';
import { type RecordedSkillEvent, SKILL_EVENTS, type SkillEvent } from './events.ts';

/** What happened, without the skill's ID. */
export function skillHappening({ type, data }: SkillEvent): string {
  const beside = (words: string, ids: ReadonlyArray<string>): string =>
    ids.length ? `, ${words} ${ids.join(', ')}` : '';
  switch (type) {
    case 'skill_drafted':
      return `Version ${data.version} drafted${data.origin ? ` from ${data.origin}` : ''}${beside('to merge', data.merges)}.`;
    case 'skill_scripts_admitted':
      return `The scripts of version ${data.version} admitted.`;
    case 'skill_published':
      return `Version ${data.version} published${beside('in place of', data.replaces)}.`;
    case 'skill_withdrawn':
      return `${data.as === 'rejected' ? 'Its candidate' : 'The skill'} ${data.as}.`;
    case 'skill_rated':
      return `Rated ${data.outcome}${data.suppresses ? ', and suppressed for repeated failure' : ''}.`;
    case 'skill_scrubbed':
      return 'The words of a deleted memory taken out.';
    case 'skill_erased':
      return 'Erased.';
  }
}

function violations(events: ReadonlyArray<RecordedSkillEvent>): ReadonlyArray<Violation> {
  /** For each skill, whether each of its versions may be published. */
  const cleared = new Map<string, boolean[]>();
  return events.flatMap(({ type, data, seq }): ReadonlyArray<Violation> => {
    const versions = cleared.get(data.id) ?? [];
    if (type === 'skill_erased') cleared.delete(data.id);
    if (type === 'skill_scripts_admitted') versions[data.version - 1] = true;
    if (type === 'skill_drafted') {
      cleared.set(data.id, [...versions, !data.new_scripts]);
      if (data.version !== versions.length + 1)
        return [{ invariant: 'once', seq, message: `Version ${data.version} of ${data.id} is out of turn.` }];
    }
    if (type === 'skill_published' && !versions[data.version - 1])
      return [{ invariant: 'evidence', seq, message: `Version ${data.version} of ${data.id} was never admitted.` }];
    return [];
  });
}

export const SKILL_STREAM: StreamKind<SkillEvent> = {
  name: 'skill',
  folder: 'skills',
  catalogue: SKILL_EVENTS,
  format: ledgerFormat(SKILL_EVENTS, []),
  opens: ({ type }) => (type === 'skill_drafted' ? SOLE_STREAM : null),
  narrate: (event) => `${event.data.id}: ${skillHappening(event)}`,
  artifacts: () => [],
  violations,
};
