import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { WorkId } from '../../../core/primitives.ts';
import { pathsOf } from '../../../core/tree.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Adviser } from '../../../engine/feature.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { snapshotText } from '../../../engine/repository/facts.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { lookUp } from '../model/decide.ts';
import { adviceOn, type Mask, MOST, typedGlobs, typedLine, typedText } from '../model/entries.ts';
import {
  type Debt,
  debtInOrder,
  decisionsInOrder,
  type ProjectDecision,
  type ProjectEntry,
  type Severity,
} from '../model/record.ts';
import { dependsOnChanges, relevantTo, topicOf } from '../model/relevance.ts';
import { changeRecord, indexOf, newest, readRecord } from './record.ts';

export interface EntryRequest {
  readonly title: string;
  readonly reason: string;
  /** Files, folders or globs, relative to the project root. */
  readonly paths?: ReadonlyArray<string>;
  readonly workId?: WorkId;
}

/** The work that is named, which must exist, and a mask that knows its carried secrets too. */
export const linkedWork = (
  workId: WorkId | undefined,
): Program<{ readonly work_id: WorkId | null; readonly mask: Mask }> =>
  Effect.gen(function* () {
    const work = workId === undefined ? null : (yield* readFolded(workId.normalize())).work;
    return { work_id: work?.id ?? null, mask: yield* maskFor(work) };
  });

const entryFrom = (request: EntryRequest): Program<{ readonly entry: Omit<ProjectEntry, 'id'>; readonly mask: Mask }> =>
  Effect.gen(function* () {
    const { work_id, mask } = yield* linkedWork(request.workId);
    const typed = Either.all({
      title: typedLine('--title', request.title, MOST.titleChars, mask),
      reason: typedText('--reason', request.reason, MOST.reasonChars, mask),
      paths: typedGlobs(request.paths ?? [], (yield* Project).directory, mask),
    });
    return { entry: { ...(yield* orRefuse(typed)), work_id }, mask };
  });

export interface ListEntriesRequest {
  /** An absolute path to which the index is written as well. */
  readonly out?: string;
}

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
    const record = yield* changeRecord({ kind: 'add_debt', debt: { ...entry, type: label, severity } });
    return { debt: yield* newest(record.debt), index: yield* indexOf('debt.md', record) };
  });

/** Debt that is already resolved stays as it was. `workId` names the work that resolved it. */
export const resolveDebt = (
  id: string,
  request: { readonly reason?: string; readonly workId?: WorkId } = {},
): Program<DebtReport> =>
  Effect.gen(function* () {
    const { work_id, mask } = yield* linkedWork(request.workId);
    const reason = request.reason ? yield* orRefuse(typedText('--reason', request.reason, MOST.reasonChars, mask)) : '';
    const record = yield* changeRecord({ kind: 'resolve_debt', resolution: { id, reason, work_id } });
    return { debt: yield* orRefuse(lookUp(record, 'debt', id)), index: yield* indexOf('debt.md', record) };
  });

/** Unresolved first, the gravest leading. */
export const listDebt = ({
  out,
}: ListEntriesRequest = {}): Program<{ readonly debt: ReadonlyArray<Debt>; readonly index: string }> =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    return { debt: debtInOrder(record.debt), index: yield* indexOf('debt.md', record, out) };
  });

export interface DecisionRequest extends EntryRequest {
  /** The ID of the decision that this one replaces. */
  readonly supersedes?: string;
}

export const addDecision = (
  request: DecisionRequest,
): Program<{ readonly decision: ProjectDecision; readonly index: string }> =>
  Effect.gen(function* () {
    const { entry } = yield* entryFrom(request);
    const record = yield* changeRecord({ kind: 'add_decision', decision: entry, supersedes: request.supersedes });
    return { decision: yield* newest(record.decisions), index: yield* indexOf('decisions.md', record) };
  });

/** Those that stand come first. */
export const listDecisions = ({
  out,
}: ListEntriesRequest = {}): Program<{ readonly decisions: ReadonlyArray<ProjectDecision>; readonly index: string }> =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    return { decisions: decisionsInOrder(record.decisions), index: yield* indexOf('decisions.md', record, out) };
  });

/** A clone may lack the trees, and the other links still hold there. */
const changedBy = ({ base, candidate }: Work): Program<ReadonlyArray<string>> =>
  base && candidate && base.tree !== candidate.tree
    ? Effect.flatMap(Git, (git) => git.changes(base.tree, candidate.tree)).pipe(
        Effect.match({ onSuccess: pathsOf, onFailure: () => [] }),
      )
    : Effect.succeed([]);

/** The debt and decisions that bear on a work. */
export const projectAdviser: Adviser = (work, audience) =>
  Effect.gen(function* () {
    const record = yield* readRecord;
    if (!record.debt.length && !record.decisions.length) return [];
    const brief = yield* Effect.orElseSucceed(snapshotText(work, 'brief'), () => '');
    const topic = topicOf(work, brief, dependsOnChanges(record) ? yield* changedBy(work) : []);
    return adviceOn(relevantTo(topic, record), audience === 'operator' ? 'operator' : 'agent');
  });
