import * as Effect from 'effect/Effect';
import { orRefuse, type Program } from '../../../engine/program.ts';
import type { Severity } from '../model/project/events.ts';
import { incur, lookUp, settle } from '../model/project/rules.ts';
import { type Debt, debtInOrder } from '../model/project/state.ts';
import { MOST, typedLine, typedText } from '../model/project/typed.ts';
import { type EntryRequest, entryFrom, tieTo } from './project/entry.ts';
import { changeRecord, newest, readRecord } from './project/record.ts';
import { indexOf } from './project/views.ts';

export interface DebtRequest extends EntryRequest {
  /** Any short label. By default, `technical`. */
  readonly type?: string;
  /** By default, `medium`. */
  readonly severity?: Severity;
}

export interface DebtReport {
  readonly debt: Debt;
  /** The path of the rendered index. */
  readonly index: string;
}

export const addDebt = ({ type = 'technical', severity = 'medium', ...request }: DebtRequest): Program<DebtReport> =>
  Effect.gen(function* () {
    const { entry, mask } = yield* entryFrom(request);
    const label = yield* orRefuse(typedLine('--type', type, MOST.typeChars, mask));
    const record = yield* changeRecord((before) => incur(before, { ...entry, type: label, severity }));
    return { debt: yield* newest(record.debt), index: yield* indexOf('debt.md', record) };
  });

/** Debt that is already resolved stays as it was. `workId` names the work that resolved it. */
export const resolveDebt = (
  id: string,
  request: { readonly reason?: string; readonly workId?: string } = {},
): Program<DebtReport> =>
  Effect.gen(function* () {
    const { work_id, mask } = yield* tieTo(request.workId);
    const reason = request.reason ? yield* orRefuse(typedText('--reason', request.reason, MOST.reasonChars, mask)) : '';
    const record = yield* changeRecord((before) => settle(before, { id, reason, work_id }));
    return { debt: yield* orRefuse(lookUp(record, 'debt', id)), index: yield* indexOf('debt.md', record) };
  });

/** Unresolved first, the gravest leading. `out` is an absolute path to which the index is written as well. */
export const listDebt = ({
  out,
}: {
  readonly out?: string;
} = {}): Program<{ readonly debt: ReadonlyArray<Debt>; readonly index: string }> =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    return { debt: debtInOrder(record.debt), index: yield* indexOf('debt.md', record, out) };
  });
