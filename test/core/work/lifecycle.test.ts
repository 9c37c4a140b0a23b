import * as Either from 'effect/Either';
import { describe, expect, it } from 'vitest';
import { decide } from '../../../src/core/work/decide.ts';
import { fold } from '../../../src/core/work/evolve.ts';
import { assess } from '../../../src/core/work/gate.ts';
import { limitsOf, next, passBudgetIssues, STALL_PASSES, timeLeftMs } from '../../../src/core/work/next.ts';
import { statusOf } from '../../../src/core/work/status.ts';
import { MINUTE_MS } from '../../engine/story.ts';
import { SCENARIOS } from '../../golden/scenarios.ts';

/** Gives the state just after the nth event of a type in a scenario. */
async function momentsOf(name) {
  const { events } = await (await SCENARIOS[name]()).history();
  return (type, nth = 1) => fold(events.slice(0, events.filter((event) => event.type === type)[nth - 1].seq));
}
const repair = await momentsOf('repaired-and-merged');
const question = await momentsOf('blocked-and-answered');
const request = await momentsOf('awaiting-approval');
const moved = await momentsOf('base-moved');

const GIVEN = {
  created: repair('work_created'),
  checkedOut: repair('checkout_prepared'),
  untouched: repair('validation_recorded'),
  claimed: repair('pass_finished'),
  captured: repair('tree_captured'),
  failed: repair('validation_recorded', 2),
  red: repair('guard_recorded', 2),
  passed: repair('validation_recorded', 3),
  green: repair('guard_recorded', 9),
  rejected: repair('review_recorded'),
  approved: repair('review_recorded', 2),
  ready: repair('run_ended'),
  merged: repair('work_merged'),
  archived: repair('work_archived'),
  setBack: question('tree_captured'),
  blocked: question('tree_captured', 2),
  reopened: question('work_reopened'),
  refused: moved('run_started', 2),
  undeclared: request('guard_recorded', 4),
  declared: request('guard_recorded', 11),
  reviewed: request('review_recorded'),
  waiting: request('run_ended'),
};
const { ready, red } = GIVEN;

const OTHER = 'f'.repeat(40);
const codes = (issues) => issues.map(({ code }) => code);
const nowMsOf = (work) => Date.parse(work.updatedAt);
const limited = (work, options) => ({ ...work, run: { ...work.run, options: { ...work.run.options, ...options } } });
const after = (work, command) =>
  fold(
    Either.getOrThrow(decide(work, command)).map((event) => ({ ...event, seq: 0, at: work.updatedAt })),
    work,
  );

describe('next', () => {
  const step = (work, facts = {}) => {
    const { kind, purpose, issues } = next(work, { nowMs: nowMsOf(work), tree: work.candidate.tree, ...facts });
    return [kind, purpose ?? codes(issues ?? [])].flat().join(' ');
  };

  it.each([
    ['checkedOut', {}, 'validate base'],
    ['untouched', {}, 'pass'],
    ['claimed', {}, 'capture'],
    ['captured', {}, 'validate candidate'],
    ['failed', {}, 'guard'],
    ['passed', {}, 'guard'],
    ['undeclared', {}, 'pass'],
    ['declared', {}, 'review'],
    ['reviewed', {}, 'stop approval_needed'],
    ['red', {}, 'pass'],
    ['green', {}, 'review'],
    ['rejected', {}, 'pass'],
    ['approved', {}, 'stop'],
    ['setBack', {}, 'wait'],
    ['blocked', {}, 'stop agent_blocked'],
    ['refused', {}, 'merge_base'],
    ['green', { review_budget: 0 }, 'stop'],
    ['rejected', { review_budget: 0 }, 'stop review_failed'],
    ['red', { max_iterations: 1 }, 'stop budget_spent validation_failed review_missing'],
    ['green', { max_iterations: 1 }, 'review'],
    ['green', { max_tokens: 1 }, 'stop budget_spent review_missing'],
    ['green', { max_tokens: 1, goal: 'review' }, 'review'],
    ['red', { goal: 'review' }, 'stop validation_failed review_missing'],
    ['setBack', { max_time_ms: 3000 }, 'stop budget_spent'],
  ])('given %s and the options %j: %s', (name, options, expected) => {
    expect(step(limited(GIVEN[name], options))).toBe(expected);
  });

  it('takes in an edit on disk, even after a passing review', () => {
    expect(step(GIVEN.approved, { tree: OTHER })).toBe('capture');
  });

  it('tries again once a wait is over', () => {
    expect(step(GIVEN.setBack, { nowMs: GIVEN.setBack.setback.retry_at_ms })).toBe('pass');
  });
});

describe('the gate', () => {
  it.each([
    ['created', 'created', ['no_changes', 'review_missing']],
    ['captured', 'running', ['evidence_stale', 'review_missing']],
    ['red', 'running', ['validation_failed', 'review_missing']],
    ['green', 'running', ['review_missing']],
    ['rejected', 'running', ['review_failed']],
    ['reopened', 'reopened', ['no_changes', 'evidence_stale', 'findings_open', 'review_missing']],
    ['passed', 'running', ['evidence_stale', 'review_missing']],
    ['undeclared', 'running', ['guard_failed', 'review_missing']],
    ['waiting', 'awaiting_approval', ['approval_needed']],
    ['ready', 'ready', []],
  ])('given %s, the status is %s and the reasons are %j', (name, status, reasons) => {
    expect([statusOf(GIVEN[name]), codes(assess(GIVEN[name]))]).toEqual([status, reasons]);
  });

  it.each([
    [{}, []],
    [{ tipTree: OTHER }, ['evidence_stale']],
    [{ tipTree: null }, ['branch_mismatch']],
    [{ uncommitted: ['a.js'] }, ['dirty_tree']],
    [{ missingArtifacts: ['VAL-1'] }, ['artifact_missing']],
  ])('given a ready work and the facts %j: %j', (facts, reasons) => {
    const calm = { tipTree: ready.candidate.tree, uncommitted: [], missingArtifacts: [] };
    expect(codes(assess(ready, { ...calm, ...facts }))).toEqual(reasons);
  });

  it('counts no result and no review for another tree', () => {
    const movedOn = { ...ready, candidate: { commit: OTHER, tree: OTHER } };
    expect(codes(assess(movedOn))).toEqual(['evidence_stale', 'review_missing']);
  });
});

describe('decide', () => {
  const { id, spec, base, candidate } = ready;
  const create = { kind: 'create', id, spec, base_branch: 'main', branch: ready.branch };
  const merge = { kind: 'merge', from: base.commit, to: candidate, strategy: 'merge', baseTree: base.tree };
  const WHEN = {
    create,
    'create with no validation': { ...create, spec: { ...spec, contract: { ...spec.contract, validations: [] } } },
    'create with an ID twice': {
      ...create,
      spec: { ...spec, workflow: { ...spec.workflow, validations: spec.contract.validations } },
    },
    amend: { kind: 'amend', spec, reason: '' },
    run: { kind: 'start_run', options: { goal: 'complete' } },
    reopen: { kind: 'reopen', summary: 'Look again.', findings: [] },
    'reopen in silence': { kind: 'reopen', summary: ' ', findings: [''] },
    approve: { kind: 'approve', guard: 'test_integrity', reason: 'Right.' },
    merge,
    'merge on a moved base': { ...merge, baseTree: OTHER },
    'merge another tree': { ...merge, to: { ...candidate, tree: OTHER } },
    acknowledge: { kind: 'acknowledge_merge', commit: OTHER },
    archive: { kind: 'archive', handedOff: false },
    'hand off': { kind: 'archive', handedOff: true },
  };

  it.each([
    ['nothing', 'create', 'work_created'],
    ['nothing', 'create with no validation', 'refused invalid_input'],
    ['nothing', 'create with an ID twice', 'refused invalid_input'],
    ['nothing', 'run', 'refused not_found'],
    ['created', 'create', 'refused invalid_input'],
    ['created', 'run', 'run_started'],
    ['ready', 'reopen', 'work_reopened'],
    ['ready', 'reopen in silence', 'refused usage'],
    ['waiting', 'approve', 'approval_given'],
    ['waiting', 'hand off', 'refused approval_needed'],
    ['waiting', 'acknowledge', 'refused approval_needed'],
    ['undeclared', 'approve', 'refused guard_failed'],
    ['ready', 'approve', 'refused invalid_input'],
    ['ready', 'merge', 'merge_started'],
    ['ready', 'merge on a moved base', 'refused merged_tree_failed'],
    ['ready', 'merge another tree', 'refused merged_tree_failed'],
    ['ready', 'acknowledge', 'work_merged'],
    ['green', 'acknowledge', 'refused review_missing'],
    ['ready', 'archive', 'refused not_merged'],
    ['ready', 'hand off', 'work_archived'],
    ['rejected', 'hand off', 'refused review_failed'],
    ['merged', 'archive', 'work_archived'],
    ['merged', 'reopen', 'refused invalid_input'],
    ['archived', 'archive', ''],
  ])('given %s, when %s, then %j', (name, command, expected) => {
    const outcome = Either.match(decide(GIVEN[name] ?? null, WHEN[command]), {
      onLeft: (issues) => ['refused', ...codes(issues)],
      onRight: (events) => events.map(({ type }) => type),
    });
    expect(outcome.join(' ')).toBe(expected);
  });

  it('shuts the gate by reopening or amending', () => {
    expect(codes(assess(after(ready, WHEN.reopen)))).toEqual(['findings_open']);
    expect(codes(assess(after(ready, WHEN.amend)))).toEqual(['evidence_stale', 'review_missing']);
  });

  it.each([
    ['stopped', 1],
    ['interrupted', 5],
  ])('after a run that was %s, keeps raised limits, and the review budget is %i', (ending, reviewBudget) => {
    const lastRun = { ...ready.lastRun, ending, options: { goal: 'complete', max_iterations: 20, review_budget: 5 } };
    expect(limitsOf(after({ ...ready, lastRun }, WHEN.run))).toMatchObject({ iterations: 20, reviewBudget });
  });
});

describe('budgets', () => {
  const { tokens, timeMs } = red.spent;

  it.each([
    ['max_iterations', 1],
    ['max_tokens', tokens],
    ['max_time_ms', timeMs],
  ])('%s is spent at exactly %i', (option, spent) => {
    const under = (limit) => codes(passBudgetIssues(limited(red, { [option]: limit }), nowMsOf(red)));
    expect([under(spent), under(spent + 1)]).toEqual([['budget_spent'], []]);
  });

  it('counts the time since the last event only during a run', () => {
    const options = { goal: 'complete', max_time_ms: timeMs + MINUTE_MS };
    const resting = { ...red, run: null, lastRun: { ...ready.lastRun, options } };
    expect(timeLeftMs(limited(red, options), nowMsOf(red) + 1000)).toBe(MINUTE_MS - 1000);
    expect(timeLeftMs(resting, nowMsOf(red) + 1000)).toBe(MINUTE_MS);
  });

  it('calls a run of idle passes a stall', () => {
    expect(codes(passBudgetIssues({ ...red, idlePasses: STALL_PASSES }, nowMsOf(red)))).toEqual(['stalled']);
  });
});
