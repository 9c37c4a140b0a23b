import type { WorkEventType } from '../work/events.ts';
import type { Audit, Violation } from './violation.ts';

const ONLY_ONCE: ReadonlyArray<WorkEventType> = ['work_created', 'work_merged', 'work_archived', 'work_abandoned'];
const ACTS: ReadonlyArray<WorkEventType> = ['pass_started', 'review_started', 'merge_started'];
const ENDINGS: ReadonlyArray<WorkEventType> = ['work_merged', 'work_archived', 'work_abandoned'];

/** Whatever happened twice, or began while its like was still open. */
export function repeats(): Audit {
  const seen = new Set<WorkEventType>();
  const open = { run: false, merge: false, pass: false };
  let passes = 0;
  return ({ seq, type, data }) => {
    const violations: Violation[] = [];
    const forbid = (happened: boolean, message: string): void => {
      if (happened) violations.push({ invariant: 'once', seq, message });
    };
    if (type === 'merge_undone') {
      forbid(!seen.delete('work_merged'), 'a merge is undone that never was');
      seen.delete('work_archived');
      open.merge = false;
    }
    if (ONLY_ONCE.includes(type)) {
      forbid(seen.has(type), `${type} is recorded twice`);
      seen.add(type);
    }
    if (ACTS.includes(type))
      forbid(
        ENDINGS.some((each) => seen.has(each)),
        `${type} follows the end of the work`,
      );

    if (type === 'run_started' || type === 'run_ended') {
      forbid(open.run === (type === 'run_started'), open.run ? 'a run starts inside another' : 'a run ends twice');
      open.run = type === 'run_started';
      open.pass = false;
    } else if (type === 'merge_started' || type === 'merge_aborted') {
      forbid(open.merge && type === 'merge_started', 'a merge starts before the last one is settled');
      open.merge = type === 'merge_started';
    } else if (type === 'pass_started' || type === 'pass_finished') {
      forbid(data.pass !== passes + 1, `pass ${data.pass} follows pass ${passes}`);
      forbid(type === 'pass_finished' && !open.pass, `pass ${data.pass} ends without having started`);
      open.pass = type === 'pass_started';
      if (type === 'pass_finished') passes = data.pass;
    }
    return violations;
  };
}
