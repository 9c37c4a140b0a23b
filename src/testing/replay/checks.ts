import { fingerprint } from '../../core/digest.ts';
import { type Concern, concern, TEST_INTEGRITY } from '../../core/guards/verdict.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import type { Purpose, ValidationResult } from '../../core/work/records.ts';
import { objectId, type Stage } from './stage.ts';

function check(stage: Stage, purpose: Purpose, tree: string, { id, reuse }: Validation): ValidationResult {
  const key = fingerprint([tree, id]);
  const replaced = stage.events.findLast(
    ({ type, data }) => type === 'validation_recorded' && data.id === id && data.tree === tree,
  );
  const about = { purpose, tree, id, key, supersedes: replaced?.seq ?? null };
  const earlier = reuse && stage.work.reusable.find((result) => result.key === key);
  if (earlier) {
    const { seq: _seq, ...result } = earlier;
    return { ...result, ...about, reused: true };
  }
  stage.record({ type: 'validation_started', data: { purpose, tree, id } });
  const onBase = tree === stage.base.tree;
  const status = onBase ? (stage.script.baseline ?? 'failed') : stage.outcome('validations');
  return {
    ...about,
    status,
    detail: status.replace('_', ' '),
    duration_ms: 0,
    log: stage.artifact('log'),
    reused: false,
    flaky: false,
    flaky_tests: [],
    census: null,
    left_files: false,
  };
}

/** Gives the IDs of those that did not pass. */
export const validate = (
  stage: Stage,
  purpose: Purpose,
  tree: string,
  validations: ReadonlyArray<Validation> = validationsOf(stage.work.spec),
): ReadonlyArray<string> =>
  validations.flatMap((validation) => {
    const data = check(stage, purpose, tree, validation);
    stage.record({ type: 'validation_recorded', data });
    return data.status === 'passed' ? [] : [data.id];
  });

export function checkHeldOut(stage: Stage, tree: string): void {
  const hidden = stage.work.spec.contract.validations.filter(({ held_out }) => held_out);
  const failed = validate(stage, 'held_out', objectId('held out', tree), hidden);
  stage.record({ type: 'held_out_recorded', data: { tree, failed, idle: false } });
}

export function askGuard(stage: Stage, guard: string): void {
  const { tree } = stage.candidate;
  const outcome = stage.outcome('guards');
  const path = guard === TEST_INTEGRITY ? 'test/a.test.js' : 'WORKFLOW.md';
  const change = { message: `${path} was changed.`, paths: [path] };
  const concerns: ReadonlyArray<Concern> = {
    pass: [],
    fail: [concern({ ...change, standing: 'undeclared' })],
    needs_approval: [concern({ ...change, standing: 'approvable', reason: 'The task calls for it.' })],
  }[outcome];
  const subject = fingerprint([concerns, tree]);
  stage.record({
    type: 'guard_recorded',
    data: { guard, tree, outcome, subject, concerns, omitted: 0, watched: [], sound_tree: null },
  });
}
