import { describe, it } from 'vitest';
import { fold } from '../../../src/core/work/evolve.ts';
import { given, scriptedLedger } from '../../../src/testing/index.ts';

const eventsOf = (script) => scriptedLedger(script).events;
const created = eventsOf({ acts: [] });
const running = eventsOf({ until: 'pass_finished' });
const ready = eventsOf({});
const merging = eventsOf({ acts: ['run', 'merge'], until: 'merge_started' });
const merged = eventsOf({ acts: ['run', 'merge'] });
const abandoned = eventsOf({ acts: ['run', 'abandon'] });

const HASH = 'a'.repeat(64);
const OTHER = { commit: 'e'.repeat(40), tree: 'f'.repeat(40) };
const ISSUE = { code: 'merged_tree_failed', message: 'It fails.', hint: 'Fix it.' };
const dataOf = (events, type) => events.findLast((event) => event.type === type).data;
const followedBy = (events, type, data) => [...events, { type, data, seq: events.length + 1, at: events.at(-1).at }];

describe('observe', () => {
  const event = { type: 'validation_started', data: { purpose: 'present', tree: OTHER.tree, id: 'VAL-1' } };

  it('records what a step saw, even of a finished work', () => {
    for (const events of [running, merged]) given(events).when({ kind: 'observe', event }).thenEvents(event);
  });

  it.each(['work_merged', 'approval_given', 'work_amended', 'review_recorded'])('is no way to %s', (type) => {
    given(ready)
      .when({ kind: 'observe', event: { type, data: {} } })
      .thenRefused('invalid_input');
  });

  it('needs a work', () => {
    given([]).when({ kind: 'observe', event }).thenRefused('not_found');
  });
});

describe('catching up', () => {
  it('ends a run only while one is open', () => {
    const data = { ending: 'killed', issues: [] };
    given(running)
      .when({ kind: 'end_run', ...data })
      .thenEvents({ type: 'run_ended', data });
    given(ready)
      .when({ kind: 'end_run', ...data })
      .thenEvents();
  });

  it('notices each edit once', () => {
    const data = { path: 'WORKFLOW.md', kept: HASH };
    const noticed = followedBy(ready, 'drift_noticed', data);
    given(ready)
      .when({ kind: 'notice_drift', ...data })
      .thenEvents({ type: 'drift_noticed', data });
    given(noticed)
      .when({ kind: 'notice_drift', ...data })
      .thenEvents();
    given(noticed)
      .when({ kind: 'notice_drift', ...data, kept: 'b'.repeat(64) })
      .thenEvents('drift_noticed');
  });

  it('settles only a merge that was announced, as the commit that was announced', () => {
    const data = { commit: dataOf(merging, 'merge_started').to.commit, by: 'assay' };
    given(merging).when({ kind: 'settle_merge', landed: true }).thenEvents({ type: 'work_merged', data });
    given(merging).when({ kind: 'settle_merge', landed: false }).thenEvents('merge_aborted');
    for (const landed of [true, false]) given(ready).when({ kind: 'settle_merge', landed }).thenEvents();
  });

  it('undoes only a merge that stands', () => {
    const data = { commit: dataOf(merged, 'work_merged').commit };
    given(merged).when({ kind: 'undo_merge' }).thenEvents({ type: 'merge_undone', data });
    given(ready).when({ kind: 'undo_merge' }).thenEvents();
  });
});

describe('the checkout', () => {
  it('starts from the base that is offered, unless the work has one', () => {
    const command = { kind: 'start_checkout', base: OTHER, worktree: true };
    const from = (base) => ({ type: 'checkout_started', data: { base, worktree: true } });
    given(created).when(command).thenEvents(from(OTHER));
    given(ready)
      .when(command)
      .thenEvents(from(fold(ready).base));
  });

  it('leaves each path out once, and none before it is prepared', () => {
    const command = { kind: 'leave_out', paths: ['review.json', 'review.json'] };
    const data = { ...fold(ready).checkout, loose: ['review.json'] };
    given(ready).when(command).thenEvents({ type: 'checkout_prepared', data });
    given(followedBy(ready, 'checkout_prepared', data))
      .when(command)
      .thenEvents();
    given(created).when(command).thenEvents();
  });
});

describe('a newer base', () => {
  const captured = dataOf(ready, 'tree_captured');
  const data = { base: OTHER, candidate: captured.candidate, conflicts: [] };

  it("is marked as the executor's doing only where a capture found it", () => {
    given(running)
      .when({ kind: 'merge_base', ...data })
      .thenEvents({ type: 'base_merged', data });
    given(running)
      .when({ kind: 'capture', ...captured })
      .thenEvents({ type: 'tree_captured', data: captured });
    given(running)
      .when({ kind: 'capture', ...captured, newerBase: OTHER })
      .thenEvents(
        { type: 'tree_captured', data: captured },
        { type: 'base_merged', data: { ...data, by: 'executor' } },
      );
  });
});

describe('a refused landing', () => {
  const data = { base_commit: OTHER.commit, issue: ISSUE };

  it("changes no terms, unless it broke another work's check, which becomes its own", () => {
    const { spec } = fold(ready);
    const check = { ...spec.contract.validations[0], id: 'F1.VAL-1' };
    const workflow = { ...spec.workflow, validations: [...spec.workflow.validations, check] };
    const amended = { spec: { ...spec, workflow }, reason: 'It must not break F1.VAL-1.' };
    given(ready)
      .when({ kind: 'refuse_landing', ...data })
      .thenEvents({ type: 'landing_refused', data });
    given(ready)
      .when({ kind: 'refuse_landing', ...data, broken: [check] })
      .thenEvents({ type: 'work_amended', data: amended }, { type: 'landing_refused', data });
  });
});

describe('a review', () => {
  const workflow = '## Review\n- test_changes: reviewer\n';
  const asked = eventsOf({ workflow, until: 'review_started' });
  const concern = {
    standing: 'approvable',
    message: 'It fails.',
    paths: ['a.test.js'],
    failure: '',
    rewrite: '',
    reason: 'A bug.',
  };
  const waiting = followedBy(asked, 'guard_recorded', {
    ...fold(asked).guards.find(({ guard }) => guard === 'test_integrity'),
    outcome: 'needs_approval',
    concerns: [concern],
  });
  const review = { kind: 'record_review', ...dataOf(ready, 'review_recorded') };
  const citations = [{ path: 'a.test.js', requirement: 'REQ-1' }];

  it('approves changed tests only if it passes the work and cites a requirement for them', () => {
    given(waiting)
      .when({ ...review, citations })
      .thenEvents('review_recorded', 'approval_given');
    given(waiting)
      .when({ ...review, citations: [] })
      .thenEvents('review_recorded');
    given(waiting)
      .when({ ...review, citations, result: 'FIX_REQUIRED' })
      .thenEvents('review_recorded');
  });
});

it.each(['start_checkout', 'leave_out', 'capture', 'merge_base', 'record_review', 'refuse_landing'])(
  'a finished work refuses %s',
  (kind) => {
    for (const events of [merged, abandoned]) given(events).when({ kind }).thenRefused('invalid_input');
  },
);
