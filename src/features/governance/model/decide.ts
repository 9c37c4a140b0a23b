import * as Either from 'effect/Either';
import { type Parsed, quote } from '../../../core/documents/source.ts';
import { issue } from '../../../core/issue.ts';
import type { Entry, ProjectData, ProjectEvent, ProjectRecord } from './record.ts';

const SERIES = { debt: 'DEBT', decisions: 'DECISION', reviews: 'REVIEW', proposals: 'PROPOSAL' } as const;

const idIn = (series: keyof ProjectRecord, number: number): string =>
  `${SERIES[series]}-${String(number).padStart(4, '0')}`;

export const nextId = (record: ProjectRecord, series: keyof ProjectRecord): string =>
  idIn(series, record[series].length + 1);

/** `DEBT-0007`, `debt-7` and `7` name the same item. */
export function lookUp<Series extends keyof ProjectRecord>(
  record: ProjectRecord,
  series: Series,
  typed: string,
): Parsed<ProjectRecord[Series][number]> {
  const digits = new RegExp(`^(?:${SERIES[series]}-)?(\\d{1,9})$`, 'i').exec(typed.trim())?.[1];
  const items: ReadonlyArray<ProjectRecord[Series][number]> = record[series];
  const found = items.find(({ id }) => id === idIn(series, Number(digits)));
  const hint = `Run \`assay ${series} list\` to see the IDs.`;
  return found
    ? Either.right(found)
    : Either.left([issue('not_found', `No ${SERIES[series].toLowerCase()} has the ID ${quote(typed)}.`, hint)]);
}

export type Events = Parsed<ReadonlyArray<ProjectEvent>>;

export const incur = (record: ProjectRecord, debt: Omit<ProjectData<'debt_added'>, 'id'>): Events =>
  Either.right([{ type: 'debt_added', data: { id: nextId(record, 'debt'), ...debt } }]);

/** Resolving twice changes nothing, so a script may be run again. */
export const settle = (record: ProjectRecord, resolution: ProjectData<'debt_resolved'>): Events =>
  Either.map(lookUp(record, 'debt', resolution.id), ({ id, resolved }) =>
    resolved ? [] : [{ type: 'debt_resolved', data: { ...resolution, id } }],
  );

/** A decision has one successor at most, so that there is never a doubt about which one stands. */
export const adopt = (record: ProjectRecord, decision: Omit<Entry, 'id'>, replaces: string | undefined): Events =>
  Either.gen(function* () {
    const old = replaces === undefined ? null : yield* lookUp(record, 'decisions', replaces);
    if (old?.superseded_by) {
      const message = `${old.id} is already superseded by ${old.superseded_by}.`;
      return yield* Either.left([issue('invalid_input', message, `Supersede ${old.superseded_by} instead.`)]);
    }
    const data = { id: nextId(record, 'decisions'), ...decision, supersedes: old?.id ?? null };
    return [{ type: 'decision_added', data }] as const;
  });
