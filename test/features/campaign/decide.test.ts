import * as Either from 'effect/Either';
import { describe, expect, it } from 'vitest';
import { issue } from '../../../src/core/issue.ts';
import { foldWith } from '../../../src/core/ledger/decider.ts';
import { campaignDecider } from '../../../src/features/campaign/model/decide.ts';
import { parsePlan } from '../../../src/features/campaign/model/plan/parse.ts';

const AT = '2030-01-01T09:00:00.000Z';
const nowMs = Date.parse(AT);
const COMMIT = 'c'.repeat(40);
const FAILURE = { command: 'has a', error_summary: 'No.', affected_files: [] };

const features = [{ id: 'a' }, { id: 'b', dependencies: ['a'] }, { id: 'c', status: 'done' }];
const text = JSON.stringify(features.map((each) => ({ ...each, name: each.id, command: `has ${each.id}` })));
const plan = Either.getOrThrow(parsePlan({ file: 'features.json', text }));
const creation = { name: 'demo', plan, mode: 'standard', base_branch: 'main', base_commit: COMMIT };

const event = (type, data = {}) => ({ type, data });
const recorded = (events) => events.map((each) => ({ ...each, at: AT }));
const start = (id, by = 'run') => ({ id, by, work_id: `demo-${id}`, passes_before: 0 });
const finish = (id) => ({ id, commit: COMMIT, work_id: `demo-${id}`, approved_paths: [] });
const move = (id, to) => ({ id, to, reason: '' });
const run = (limits) => ({ jobs: 1, limits: { passes: null, tokens: null, time_ms: null, ...limits } });
const charge = (more) => event('turn_charged', { id: 'a', tokens: 0, refunded: false, paused_until_ms: null, ...more });
const checkpoint = (failure) => ({ id: 'a', completed_steps: [], manual_checks_done: [], verified: !failure, failure });
const because = (code) => [issue(code, 'Why.', 'Hint.')];

const created = event('campaign_created', creation);
const OPEN = [created, event('plan_approved')];
const BEGUN = [...OPEN, event('feature_started', start('a'))];
const DONE = [...BEGUN, event('feature_finished', finish('a'))];
const ARCHIVED = [...OPEN, event('campaign_archived', { label: '' })];
const AUTODRIVE = [...BEGUN, event('autodrive_set', { on: true, max_iterations: 5 })];
const limited = (limits) => [...BEGUN, event('campaign_run_started', run(limits))];
const pass = event('turn_claimed', { id: 'a', role: 'executor' });
const failed = event('checkpoint_recorded', checkpoint(FAILURE));
const proposed = event('change_proposed', { id: 'CHG-001', feature_id: 'a', title: 'Part' });

const create = { kind: 'create', data: creation, approved: false };
const claim = (role, atMs = nowMs) => ({ kind: 'claim_turn', data: { id: 'a', role }, nowMs: atMs });
const setAside = (code) => ({ kind: 'set_aside', id: 'a', issues: because(code) });
const endRun = { kind: 'end_run', halted: [], nowMs };
const moveChange = (to) => ({ kind: 'move_change', data: { id: 'chg-001', to, paths: [] } });
const update = (from, to) => ({ kind: 'update_command', data: { id: 'a', from, to } });
const baseline = (id, failure) => ({ kind: 'record_baseline', data: { commit: COMMIT }, claims: [{ id, failure }] });

const decide = (given, when) => campaignDecider.decide(foldWith(campaignDecider, recorded(given)), when);

describe('gives events', () => {
  it.each([
    ['a plan awaits approval', [], create, ['campaign_created']],
    ["an operator's plan does not", [], { ...create, approved: true }, ['campaign_created', 'plan_approved']],
    ['an archived name is free', ARCHIVED, create, ['campaign_created']],
    ['a plan is approved once', OPEN, { kind: 'approve' }, []],
    ['a true claim is verified', OPEN, baseline('c', null), ['baseline_recorded', 'feature_finished']],
    ['a false one is refuted', OPEN, baseline('c', FAILURE), ['baseline_recorded', 'claim_refuted']],
    ['what was not claimed is not finished', OPEN, baseline('a', null), ['baseline_recorded']],
    ['a run starts a pending feature', OPEN, { kind: 'start_feature', data: start('a') }, ['feature_started']],
    ['it goes on with the same work', BEGUN, { kind: 'start_feature', data: start('a') }, []],
    [
      'it passes over one that was blocked meanwhile',
      [...OPEN, event('feature_moved', move('a', 'blocked'))],
      { kind: 'start_feature', data: start('a') },
      [],
    ],
    ['a feature is finished once', DONE, { kind: 'finish_feature', data: finish('a') }, []],
    ['one that needs an approval is held', BEGUN, setAside('approval_needed'), ['feature_held']],
    ['one that stalls is blocked', AUTODRIVE, setAside('stalled'), ['feature_moved']],
    ['a question fails autodrive', AUTODRIVE, setAside('agent_blocked'), ['feature_moved', 'autodrive_failed']],
    ['only a blocked feature is unblocked', BEGUN, { kind: 'unblock', ids: ['a'] }, []],
    ['a command is replaced', OPEN, update('has a', 'has z'), ['command_updated']],
    ['it is not added twice', OPEN, update('', 'has a'), []],
    [
      'a second failure is only noted',
      [...BEGUN, failed],
      { kind: 'checkpoint', data: checkpoint(FAILURE) },
      ['checkpoint_recorded'],
    ],
    [
      'a third blocks',
      [...BEGUN, failed, failed],
      { kind: 'checkpoint', data: checkpoint(FAILURE) },
      ['checkpoint_recorded', 'feature_moved'],
    ],
    ['a change unit takes one step', [...BEGUN, proposed], moveChange('speccing'), ['change_moved']],
    [
      'a run ends the killed one before it',
      limited(),
      { kind: 'start_run', data: run(), unpaid: [] },
      ['campaign_run_ended', 'campaign_run_started'],
    ],
    ['a run that falls short fails autodrive', AUTODRIVE, endRun, ['autodrive_failed', 'campaign_run_ended']],
    [
      'unless a limit stopped it',
      [...AUTODRIVE, event('campaign_run_started', run({ passes: 1 })), pass],
      endRun,
      ['campaign_run_ended'],
    ],
    ['a review costs no pass', [...limited({ passes: 1 }), pass], claim('reviewer'), ['turn_claimed']],
    [
      'a refunded pass is free again',
      [...limited({ passes: 1 }), pass, charge({ refunded: true })],
      claim('executor'),
      ['turn_claimed'],
    ],
  ])('%s', (_, given, when, then) => {
    expect(Either.getOrThrow(decide(given, when)).map(({ type }) => type)).toEqual(then);
  });

  it('with the next free ID, and the cap that was last set', () => {
    const data = (given, when) => Either.getOrThrow(decide(given, when))[0].data;
    expect(data([...BEGUN, proposed], { kind: 'propose_change', title: 'More' })).toEqual({
      id: 'CHG-002',
      feature_id: 'a',
      title: 'More',
    });
    expect(data(OPEN, { kind: 'add_feature', fields: { name: 'd', commands: ['has d'] } }).feature.id).toBe('F001');
    expect(data(AUTODRIVE, { kind: 'set_autodrive', on: false })).toEqual({ on: false, max_iterations: 5 });
  });
});

describe('refuses', () => {
  it.each([
    ['a name that is open', OPEN, create, 'invalid_input'],
    ['a command before any campaign', [], { kind: 'approve' }, 'not_found'],
    [
      'a command after its archive',
      ARCHIVED,
      { kind: 'observe', event: { type: 'autodrive_reset', data: {} } },
      'not_found',
    ],
    ['an unknown feature', OPEN, { kind: 'move_feature', data: move('z', 'blocked') }, 'not_found'],
    [
      'a dependency on none',
      OPEN,
      { kind: 'add_feature', fields: { name: 'd', commands: ['x'], dependencies: ['z'] } },
      'invalid_input',
    ],
    [
      'a start by hand before approval',
      [created],
      { kind: 'start_feature', data: start('a', 'hand') },
      'approval_needed',
    ],
    ['or before its dependencies', OPEN, { kind: 'start_feature', data: start('b', 'hand') }, 'invalid_input'],
    ['to move what is done', DONE, { kind: 'move_feature', data: move('a', 'pending') }, 'invalid_input'],
    ['to amend what is done', DONE, update('has a', 'true'), 'invalid_input'],
    ['a checkpoint of what is not in progress', OPEN, { kind: 'checkpoint', data: checkpoint(null) }, 'invalid_input'],
    ['a change unit that skips a step', [...BEGUN, proposed], moveChange('archived'), 'invalid_input'],
    ['a pass past the limit', [...limited({ passes: 1 }), pass], claim('executor'), 'budget_spent'],
    [
      'also where it was taken unclaimed',
      [...limited({ passes: 2 }), charge({ unclaimed_passes: 2 })],
      claim('executor'),
      'budget_spent',
    ],
    [
      'any turn past the tokens',
      [...limited({ tokens: 10 }), charge({ tokens: 10 })],
      claim('reviewer'),
      'budget_spent',
    ],
    ['any turn past the time', limited({ time_ms: 1000 }), claim('reviewer', nowMs + 1000), 'budget_spent'],
  ])('%s', (_, given, when, then) => {
    expect(Either.getOrThrow(Either.flip(decide(given, when))).map(({ code }) => code)).toEqual([then]);
  });
});

it('folds the same one event at a time, and leaves each earlier state as it was', () => {
  const events = recorded([
    ...ARCHIVED,
    ...limited({ passes: 3 }),
    pass,
    failed,
    proposed,
    event('feature_finished', finish('a')),
  ]);
  const states = [campaignDecider.initial];
  for (const each of events) states.push(campaignDecider.evolve(states.at(-1), each));
  expect(states).toEqual(states.map((_, count) => foldWith(campaignDecider, events.slice(0, count))));
  expect(states.at(-1)).toMatchObject({ generation: 2, spent: { passes: 1 } });
});
