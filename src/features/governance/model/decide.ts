import * as Either from 'effect/Either';
import { type Parsed, quote } from '../../../core/documents/source.ts';
import { type CommandOf, type CommandRules, deciderFrom, record, refuse } from '../../../core/ledger/decider.ts';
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

const nextId = (project: ProjectRecord, series: keyof ProjectRecord): string =>
  idIn(series, project[series].length + 1);

const RULES = {
  add_debt: (project, { debt }: { debt: Omit<ProjectData<'debt_added'>, 'id'> }) =>
    record({ type: 'debt_added', data: { id: nextId(project, 'debt'), ...debt } }),
  /** Resolving twice changes nothing, so a script may be run again. */
  resolve_debt: (project, { resolution }: { resolution: ProjectData<'debt_resolved'> }) =>
    Either.flatMap(lookUp(project, 'debt', resolution.id), ({ id, resolved }) =>
      record(!resolved && { type: 'debt_resolved', data: { ...resolution, id } }),
    ),
  /** A decision has one successor at most, so that it is always clear which one stands. */
  add_decision: (project, { decision, supersedes }: { decision: Omit<ProjectEntry, 'id'>; supersedes?: string }) =>
    Either.gen(function* () {
      const old = supersedes === undefined ? null : yield* lookUp(project, 'decisions', supersedes);
      if (old?.superseded_by) {
        const message = `${old.id} is already superseded by ${old.superseded_by}.`;
        return yield* refuse('invalid_input', message, `Supersede ${old.superseded_by} instead.`);
      }
      const data = { id: nextId(project, 'decisions'), ...decision, supersedes: old?.id ?? null };
      return [{ type: 'decision_added', data }] as const;
    }),
  review: (project, { mode, nowMs, survey }: { mode: ReviewMode; nowMs: number; survey: WorkSurvey }) => {
    const since = periodStart(mode, nowMs, project);
    const data = { id: nextId(project, 'reviews'), mode, since, evidence: evidenceSince(since, survey, project) };
    return record({ type: 'governance_reviewed', data });
  },
  propose: (
    project,
    { title, research, survey }: Omit<ProjectData<'proposal_made'>, 'id' | 'evidence'> & { survey: WorkSurvey },
  ) => {
    const data = { id: nextId(project, 'proposals'), title, research, evidence: evidenceSince(null, survey, project) };
    return record({ type: 'proposal_made', data });
  },
} satisfies CommandRules<ProjectRecord, ProjectEvent>;

export type ProjectCommand = CommandOf<typeof RULES>;

export const projectDecider = deciderFrom(EMPTY_RECORD, evolveProject, RULES);
