import { describe, expect, it } from 'vitest';
import { launchIssues } from '../../../src/core/spec/config.ts';
import { checkInvariants } from '../../../src/core/streams/audit.ts';
import { markExam } from '../../../src/core/work/exam-paper.ts';
import { given, scriptedLedger } from '../../../src/testing/index.ts';
import { CHECKOUT, confined, HOME, PROGRAM, WORKSPACE } from '../sandbox/machine.ts';

const workflow = '## Review\n- examine: on\n';
const eventsOf = (script) => scriptedLedger({ workflow, ...script }).events;
const turnsIn = (script) =>
  eventsOf(script)
    .flatMap(({ type }) => /^(pass|exam|review)_started$/.exec(type)?.[1] ?? [])
    .join(' ');

it.each([
  [{}, 'pass exam review'],
  [{ passes: ['continue'], validations: ['passed', 'failed'] }, 'pass pass pass exam review'],
  [{ guards: ['fail'] }, 'pass pass exam review'],
  [{ exams: ['failed'] }, 'pass exam review pass review'],
  [{ exams: ['failed'], reviews: ['INVALID'] }, 'pass exam review'],
  [{ exams: ['dismissed'] }, 'pass exam review'],
  [{ exams: ['dismissed'], acts: ['run_unreviewed'] }, 'pass exam pass'],
  [{ examiners: ['killed'], acts: ['run', 'run'] }, 'pass exam exam review'],
  [{ acts: ['run', 'reopen', 'run', 'amend', 'run'] }, 'pass exam review pass review exam review'],
  [{ workflow: '', acts: ['run', 'run_examined'] }, 'pass review exam'],
  [{ workflow: '', acts: ['run', 'run_examined'], exams: ['dismissed'] }, 'pass review exam review'],
])('takes its turns for %j', (script, turns) => {
  expect(turnsIn(script)).toBe(turns);
});

it('keeps the gate shut until the exam has run', () => {
  const later = { workflow: '', acts: ['run', 'run_examined'] };
  given(eventsOf({ ...later, until: 'exam_requested' })).thenGateShut('review_missing');
  given(eventsOf({ ...later, until: 'exam_written' })).thenGateShut('evidence_stale');
  given(eventsOf(later)).thenGateOpen();
});

it.each([
  ['exam_written', () => null],
  ['exam_recorded', () => null],
  ['review_recorded', (data) => ({ ...data, dismissed: [] })],
])('has the audit object to a merge after a forged %s', (forged, change) => {
  const events = eventsOf({ exams: ['dismissed'], acts: ['run', 'merge'] });
  const changed = events.map((event) => (event.type === forged ? { ...event, data: change(event.data) } : event));
  expect(checkInvariants(events)).toEqual([]);
  expect(checkInvariants(changed.filter(({ data }) => data))).toMatchObject([
    { invariant: 'evidence', message: expect.stringContaining('examiner') },
  ]);
});

describe('marking', () => {
  const file = (path, text) => ({ path, content: new TextEncoder().encode(text), executable: false, before: '' });
  const files = [file('test/a.test.js', "test('rounds', f)"), file('test/b.test.js', "test('floors', f)")];
  const paper = { files: [...files, file('test/make.js', 'exports.make = f')], helpers: [], known: [], dropped: [] };
  const census = (outcomes, more = {}) => {
    const tests = Object.entries(outcomes).map(([name, outcome]) => ({ name, file: null, outcome, message: '' }));
    const count = (wanted) => tests.filter(({ outcome }) => outcome === wanted).length;
    const totals = { passed: count('passed'), failed: count('failed'), skipped: count('skipped') };
    return { sources: [], totals, named: true, tests, barren: [], ...more };
  };
  const OLD = { old: 'passed', known: 'failed' };
  const marks = (passed, now) => {
    const [without, base, baseWithExam] = Array(3).fill(census(OLD));
    const run = { id: 'VAL-1', passed, output: 'Output.', census: now, without, base, baseWithExam };
    const { failures, tests } = markExam(paper, [run]);
    return [tests, ...failures.map(({ name, paths }) => `${name} in ${paths.length}`)];
  };
  const barren = (state, ...paths) => census(OLD, { barren: paths.map((path) => ({ file: path, state, cause: '' })) });

  it('names a new failure with its file, and not an old one', () => {
    expect(marks(false, census({ ...OLD, rounds: 'failed', floors: 'passed' }))).toEqual([2, 'rounds in 1']);
  });

  it('names a file that does not load or exits early, and not a helper', () => {
    expect(marks(false, barren('broken', 'test/a.test.js'))).toEqual([0, 'test/a.test.js in 1']);
    expect(marks(true, barren('empty', 'test/b.test.js', 'test/make.js'))).toEqual([0, 'test/b.test.js in 1']);
  });

  it('names the check for what no name accounts for', () => {
    const totals = { passed: 1, failed: 3, skipped: 0 };
    const partly = census({ ...OLD, rounds: 'failed' }, { named: false, totals });
    expect(marks(false, partly)).toEqual([2, 'rounds in 1', 'VAL-1 in 3']);
    expect(marks(false, census(OLD))).toEqual([0, 'VAL-1 in 3']);
    expect(marks(true, null)).toEqual([null, 'VAL-1 in 3']);
  });

  it('does not count a skipped test', () => {
    expect(marks(true, census({ ...OLD, rounds: 'skipped' }))).toEqual([0]);
  });
});

it('refuses a read-only agent the role', () => {
  const profile = { command: 'x', args: [], permission_mode: 'read_only' };
  expect(launchIssues({ name: 'x', profile }, 'examiner')[0].message).toContain('cannot be the examiner');
});

it('hides the work from an examiner, but not its own program', () => {
  const copy = `${WORKSPACE}/consultations/1`;
  const program = `${CHECKOUT}/node_modules/agent/cli.js`;
  const hidden = [`${CHECKOUT}/src/a.js`, `${CHECKOUT}/.git/config`, `${WORKSPACE}/rooms/1/tree/a.js`];
  const { at, policy } = confined({
    files: { ...Object.fromEntries([...hidden, `${copy}/tree/a.js`].map((path) => [path, ''])), [program]: PROGRAM },
    env: { PYTHONPATH: `${CHECKOUT}/src` },
    request: {
      ...{ purpose: 'agent', name: 'agent', words: [program, CHECKOUT], writes: true, isBlind: true },
      ...{ top: `${copy}/tree`, exchange: `${copy}/exchange`, folder: `${copy}/private`, hasOwnSandbox: false },
    },
  });
  expect([...hidden, `${WORKSPACE}/cache/checkouts`].map(at)).toEqual(Array(4).fill('none'));
  expect([program, `${HOME}/.npmrc`, `${copy}/tree/a.js`].map(at)).toEqual(['read', 'read', 'write']);
  expect(policy.cache).toBe(`${copy}/private/cache`);
});
