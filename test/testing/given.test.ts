import { AssertionError } from 'node:assert';
import { expect, it } from 'vitest';
import { given, scriptedLedger, workSpec } from '../../src/testing/index.ts';

const after = (script, facts) => given(scriptedLedger(script).events, facts);
const ready = after({});
const rejected = after({ reviews: ['FIX_REQUIRED', 'FIX_REQUIRED'] });
const captured = after({ until: 'tree_captured' });
const blocked = after({ passes: ['blocked'], until: 'tree_captured' });
const handOff = { kind: 'archive', handedOff: true };
const archived = (handed_off) => ({ type: 'work_archived', data: { handed_off } });
const create = { kind: 'create', id: 'a', base_branch: 'main', branch: 'a', spec: workSpec() };

it.each([
  () => given([]).when(create).thenEvents('work_created'),
  () => ready.when(handOff).thenEvents(archived(true)),
  () => rejected.when({ ...handOff, handedOff: false }).thenRefused('review_failed', 'not_merged'),
  () => captured.thenStep('validate'),
  () => captured.thenStep({ kind: 'validate', purpose: 'candidate' }),
  () => after({ until: 'review_recorded' }, { tree: 'f'.repeat(40) }).thenStep('capture'),
  () => after({ until: 'review_recorded' }).thenStop(),
  () => blocked.thenStop('agent_blocked'),
  () => ready.thenGateOpen(),
  () => after({}, { uncommitted: ['a.js'] }).thenGateShut('dirty_tree'),
])('holds: %s', (claim) => {
  expect(claim).not.toThrow();
});

it.each([
  [() => ready.when(handOff).thenEvents(), /work_archived/],
  [() => ready.when(handOff).thenEvents(archived(false)), /handed_off/],
  [() => ready.when(handOff).thenRefused('not_merged'), /gives work_archived/],
  [() => rejected.when(handOff).thenEvents('work_archived'), /review_failed: The reviewer asks/],
  [() => rejected.when(handOff).thenRefused('review_missing'), /review_failed/],
  [() => captured.thenStep({ kind: 'validate', purpose: 'base' }), /candidate/],
  [() => captured.thenStop(), /next step is .*validate/],
  [() => blocked.thenStep('pass'), /agent_blocked/],
  [() => blocked.thenStop(), /agent_blocked/],
  [() => ready.thenStop(), /inside a run/],
  [() => rejected.thenGateOpen(), /review_failed/],
  [() => ready.thenGateShut(), /it is open/],
  [() => given([]).thenGateOpen(), /no work/],
])('fails, and says why: %s', (claim, message) => {
  expect(claim).toThrow(AssertionError);
  expect(claim).toThrow(message);
});
