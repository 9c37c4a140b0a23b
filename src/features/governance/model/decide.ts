import * as Either from 'effect/Either';
import { type Parsed, quote } from '../../../core/documents/source.ts';
import type { Decider, Decision } from '../../../core/ledger/decider.ts';
import { record, refuse } from '../../../core/ledger/decider.ts';
import type { ProjectData, ProjectEntry, ProjectEvent, ProjectRecord } from './record.ts';
import { EMPTY_RECORD, evolveProject, type ReviewMode } from './record.ts';
import type { WorkSurvey } from './reviews.ts';
import { evidenceSince, periodStart } from './reviews.ts';

const SERIES = { debt: 'DEBT', decisions: 'DECISION', reviews: 'REVIEW', proposals: 'PROPOSAL' } as const;

const idIn = (series: keyof ProjectRecord, number: number): string =>
  `${SERIES[series]}-${String(number).padStart(4, '0')}`;

/** `DEBT-0007`, `debt-7` and `7` name the same item. */
export function lookUp<Series extends keyof ProjectRecord>(
  project: ProjectRecord,
  series: Series,
  typed: string,
): Parsed<ProjectRecord[Series][number]> {
  const digits = new RegExp(`^(?:${SERIES[series]}-)?(\\d{1,9})$`, 'i').exec(typed.trim())?.[1];
  const items: ReadonlyArray<ProjectRecord[Series][number]> = project[series];
  const found = items.find(({ id }) => id === idIn(series, Number(digits)));
  const hint = `Run \`assay ${series} list\` to see the IDs.`;
  return found
    ? Either.right(found)
    : refuse('not_found', `No ${SERIES[series].toLowerCase()} has the ID ${quote(typed)}.`, hint);
}

export type ProjectCommand =
  | { readonly kind: 'add_debt'; readonly debt: Omit<ProjectData<'debt_added'>, 'id'> }
  | { readonly kind: 'resolve_debt'; readonly resolution: ProjectData<'debt_resolved'> }
  | { readonly kind: 'add_decision'; readonly decision: Omit<ProjectEntry, 'id'>; readonly supersedes?: string }
  | { readonly kind: 'review'; readonly mode: ReviewMode; readonly nowMs: number; readonly survey: WorkSurvey }
  | ({ readonly kind: 'propose'; readonly survey: WorkSurvey } & Pick<
      ProjectData<'proposal_made'>,
      'title' | 'research'
    >);

function decide(project: ProjectRecord, command: ProjectCommand): Decision<ProjectEvent> {
  const nextId = (series: keyof ProjectRecord): string => idIn(series, project[series].length + 1);
  switch (command.kind) {
    case 'add_debt':
      return record({ type: 'debt_added', data: { id: nextId('debt'), ...command.debt } });
    // Resolving twice changes nothing, so a script may be run again.
    case 'resolve_debt':
      return Either.map(lookUp(project, 'debt', command.resolution.id), ({ id, resolved }) =>
        resolved ? [] : [{ type: 'debt_resolved', data: { ...command.resolution, id } }],
      );
    // A decision has one successor at most, so that it is always clear which one stands.
    case 'add_decision':
      return Either.gen(function* () {
        const old = command.supersedes === undefined ? null : yield* lookUp(project, 'decisions', command.supersedes);
        if (old?.superseded_by) {
          const message = `${old.id} is already superseded by ${old.superseded_by}.`;
          return yield* refuse('invalid_input', message, `Supersede ${old.superseded_by} instead.`);
        }
        const data = { id: nextId('decisions'), ...command.decision, supersedes: old?.id ?? null };
        return [{ type: 'decision_added', data }] as const;
      });
    case 'review': {
      const { mode, nowMs, survey } = command;
      const since = periodStart(mode, nowMs, project);
      const data = { id: nextId('reviews'), mode, since, evidence: evidenceSince(since, survey, project) };
      return record({ type: 'governance_reviewed', data });
    }
    case 'propose': {
      const { title, research, survey } = command;
      const data = { id: nextId('proposals'), title, research, evidence: evidenceSince(null, survey, project) };
      return record({ type: 'proposal_made', data });
    }
  }
}

export const projectDecider: Decider<ProjectRecord, ProjectCommand, ProjectEvent> = {
  initial: EMPTY_RECORD,
  evolve: evolveProject,
  decide,
};
