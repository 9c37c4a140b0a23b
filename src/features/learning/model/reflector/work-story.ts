import { validationsOf } from '../../../../core/spec/work-spec.ts';
import type { WorkEvent } from '../../../../core/work/events.ts';
import type { ValidationResult } from '../../../../core/work/records.ts';
import type { Work } from '../../../../core/work/state.ts';

/** A check's first failure, and the trees between which it last went from failing to passing. */
interface Recovery {
  readonly command: string;
  readonly log: string;
  readonly from: string;
  readonly to: string;
}

/** Only runs of visible checks on the agent's own trees: one with held-out files in it has another purpose. */
export function recoveriesIn(work: Work, events: ReadonlyArray<WorkEvent>): ReadonlyArray<Recovery> {
  const results = events.flatMap(
    ({ type, data }): ReadonlyArray<ValidationResult> =>
      type === 'validation_recorded' && (data.purpose === 'candidate' || data.purpose === 'present') ? [data] : [],
  );
  return validationsOf(work.spec).flatMap(({ id, command }) => {
    const own = results.filter((result) => result.id === id);
    const first = own.find(({ status }) => status === 'failed');
    const at = own.findLastIndex(({ status }) => status === 'failed');
    const [failed, passed] = [own[at], own.slice(at + 1).find(({ status }) => status === 'passed')];
    // A pass on the very tree that failed was luck, and no repair.
    if (!first || !failed || !passed || passed.tree === failed.tree) return [];
    return [{ command, log: first.log, from: failed.tree, to: passed.tree }];
  });
}

export const operatorFindingsIn = (events: ReadonlyArray<WorkEvent>): ReadonlyArray<string> =>
  events.flatMap(({ type, data }) => (type === 'work_reopened' ? [[data.summary, ...data.findings].join('\n')] : []));

/** The latest first. */
export const agentWordsIn = (events: ReadonlyArray<WorkEvent>): ReadonlyArray<string> =>
  events.toReversed().flatMap(({ type, data }) => {
    if (type === 'pass_finished') return [data.summary];
    return type === 'review_recorded'
      ? [[data.summary, ...data.blockers.map(({ message }) => message)].join('\n')]
      : [];
  });

/** A check, a reviewer or the operator sent it back. */
export const wasRepaired = (work: Work, events: ReadonlyArray<WorkEvent>): boolean =>
  recoveriesIn(work, events).length > 0 ||
  events.some(
    ({ type, data }) => type === 'work_reopened' || (type === 'review_recorded' && data.result === 'FIX_REQUIRED'),
  );

export const passedChecksOf = (work: Work): ReadonlyArray<string> =>
  validationsOf(work.spec)
    .filter(({ id }) =>
      work.results.some((each) => each.id === id && each.purpose === 'candidate' && each.status === 'passed'),
    )
    .map(({ command }) => command);

/** `codex` only if no other agent had a pass. */
export function executorOf(events: ReadonlyArray<WorkEvent>): string {
  const agents = events.flatMap(({ type, data }) => (type === 'pass_started' ? [data.agent] : []));
  return agents.find((agent) => agent !== 'codex') ?? agents[0] ?? 'hand';
}
