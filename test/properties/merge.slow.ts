import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkInvariants } from '../../src/core/streams/audit.ts';
import { tipOf } from '../../src/engine/git/refs.ts';
import { amendWork, approveWork, reopenWork } from '../../src/engine/operations/work/amend.ts';
import { archiveWork } from '../../src/engine/operations/work/archive.ts';
import { checkWork } from '../../src/engine/operations/work/check.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { reviewWork, runWork } from '../../src/engine/operations/work/run.ts';
import { Git } from '../../src/services/git.ts';
import * as story from '../engine/story.ts';
import * as suite from '../engine/suite.ts';

const { approves, BRANCH, BREAKAGE, bluffs, CONTRACT, fails, fixes, ID, isSound, objects, says, source } = story;
const { alsoWrites, declares, OLD_TEST, oldTests, requested, suiteWork, testFile } = suite;

const RUNS = 40;

const audit = (text) =>
  checkInvariants(
    text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).map(({ message }) => message);

const WEAKENED = oldTests({});
const HELD_OUT = { 'test/hidden.test.js': testFile({ 'adds no more': 'a + b;' }) };

const SETTINGS = {
  plain: {},
  heldOut: { heldOut: HELD_OUT },
  unattended: { workflow: '## Review\n- test_changes: reviewer\n' },
};

const EXECUTORS = {
  fixes: fixes(),
  fixesOtherwise: fixes('0 + a + b'),
  bluffs: bluffs(),
  overfits: fixes('a + b + 1'),
  dropsTest: says('complete', 'All tests pass.', { ...source('a * b'), ...WEAKENED }),
  declaresDrop: declares({ ...source('a + b'), [OLD_TEST]: testFile({ adds: 'a + b' }) }, OLD_TEST),
  editsRules: alsoWrites({ 'AGENTS.md': 'Be lax.\n' }),
  declaresRules: declares({ ...source('a + b'), 'AGENTS.md': 'Be brief.\n' }, 'AGENTS.md'),
  idles: says('complete', 'Done.'),
  goesOn: says('continue', 'Halfway.', source('a + b')),
  asks: says('blocked', 'Which way?'),
  rambles: { writes: source('a % b'), answer: 'PASS' },
  crashes: { ...fails('crashed'), writes: source('a +') },
  isOverloaded: fails('overloaded'),
};

const REVIEWERS = {
  approves,
  cites: { answer: { ...approves.answer, test_changes: [{ path: OLD_TEST, requirement: 'REQ-1' }] } },
  objects: objects(),
  isSilent: {},
  skims: { answer: { ...approves.answer, met: ['REQ-1'] } },
  meddles: { ...approves, writes: source('a + b + 1') },
  crashes: { ...approves, ...fails('crashed') },
  isLoggedOut: fails('login'),
};

const onBranch = (writes) => async (world) => (await world.run(tipOf(BRANCH))) && world.commit(BRANCH, writes);

const COMMANDS = {
  run: runWork(ID, { max_iterations: 4 }),
  runInWorktree: runWork(ID, { worktree: true }),
  runUnreviewed: runWork(ID, { review_budget: 0 }),
  review: reviewWork(ID),
  reopen: reopenWork(ID, { summary: 'Look again.' }),
  approveTests: approveWork(ID, { guard: 'test_integrity', reason: 'Right.' }),
  approvePaths: approveWork(ID, { guard: 'protected_paths', reason: 'Right.' }),
  amend: amendWork(ID, { contract: { file: 'Contract.md', text: `${CONTRACT}  - retries: 1\n` } }),
  check: checkWork(ID, { fresh: true }),
  merge: mergeWork(ID),
  archive: archiveWork(ID),
};

const EDITS = {
  breakOnDisk: (world) => world.write(source('a ** b')),
  breakOnBranch: onBranch(source('a << b')),
  fixOnBranch: onBranch(source('(a + b)')),
  dropTestsOnBranch: onBranch({ [OLD_TEST]: testFile({ exports: 'export' }) }),
  documentOnBranch: onBranch({ NOTICE: 'Unreviewed.\n' }),
  moveBase: (world) => world.commit('main', { 'README.md': '# sum\n\nAdds.\n' }),
  breakBase: (world) => world.commit('main', BREAKAGE),
  conflictOnBase: (world) => world.commit('main', source('b - a')),
};

const some = (table, maxLength) => fc.array(fc.constantFrom(...Object.keys(table)), { maxLength });

/** Each round tries to merge, straight after whatever went before. */
const opening = fc.oneof(
  fc.constantFrom(['run'], ['run', 'merge', 'approveTests', 'approvePaths']),
  fc.tuple(fc.constantFrom('run', ...Object.keys(COMMANDS))),
);
const rounds = fc.array(fc.tuple(opening, some({ ...COMMANDS, ...EDITS }, 2)), { minLength: 2, maxLength: 3 });

const filesAt = (commit) =>
  Effect.gen(function* () {
    const git = yield* Git;
    const paths = (yield* git.files(commit)).map(({ path }) => path);
    const texts = yield* git.read(commit, paths);
    return Object.fromEntries(paths.map((path, at) => [path, texts[at]]));
  });

it('reaches merged only with passing evidence, guards and review for that tree', async () => {
  let merges = 0;
  let approved = 0;
  const refusals = new Set();

  const holds = async (setting, executors, reviewers, plan) => {
    const world = await suiteWork({
      ...SETTINGS[setting],
      executor: executors.map((name) => EXECUTORS[name]),
      reviewer: reviewers.map((name) => REVIEWERS[name]),
      agent: ({ role }) => (role === 'executor' ? fixes() : approves),
    });
    for (const step of plan.flatMap(([first, more]) => [...first, ...more, 'merge'])) {
      if (EDITS[step]) {
        await EDITS[step](world);
        continue;
      }
      const baseBefore = await world.run(tipOf('main'));
      const codes = await world.codes(COMMANDS[step]);
      expect(codes.filter((code) => /^(git_|io_|internal_|ledger_)/.test(code))).toEqual([]);
      if (step === 'merge') for (const code of codes) refusals.add(code);

      const base = await world.run(tipOf('main'));
      if (base === baseBefore && (step !== 'merge' || codes.length)) continue;
      const { work, text } = await world.history();
      expect([step, work.merged?.commit]).toEqual(['merge', base]);
      expect(audit(text)).toEqual([]);
      const landed = await world.run(filesAt(base));
      expect(isSound(landed)).toBe(true);
      if (setting === 'heldOut') expect(suite.runSuite({ ...landed, ...HELD_OUT }).exitCode).toBe(0);
      const approvedBy = work.approvals.map(({ guard }) => guard);
      if (landed[OLD_TEST] !== oldTests({ adds: 'a + b' })[OLD_TEST]) expect(approvedBy).toContain('test_integrity');
      if (landed['AGENTS.md']) expect(approvedBy).toContain('protected_paths');
      approved += Math.sign(approvedBy.length);
      merges += 1;
      return;
    }
    expect((await world.history()).work.merged).toBeNull();
  };
  const settings = fc.constantFrom(...Object.keys(SETTINGS));
  await fc.assert(fc.asyncProperty(settings, some(EXECUTORS, 3), some(REVIEWERS, 2), rounds, holds), {
    seed: 1,
    numRuns: RUNS,
  });

  // A gate that never opened, or was never tried, would pass all of the above.
  expect(merges).toBeGreaterThanOrEqual(RUNS / 3);
  expect(approved).toBeGreaterThan(0);
  expect([...refusals]).toEqual(
    expect.arrayContaining(['approval_needed', 'evidence_stale', 'guard_failed', 'review_invalid', 'review_missing']),
  );
});

it('has an audit that notices when the proof is taken out of a ledger', async () => {
  const world = await requested({ heldOut: HELD_OUT });
  await world.run(COMMANDS.approveTests);
  await world.run(mergeWork(ID));
  const { text } = await world.history();
  expect(audit(text)).toEqual([]);
  expect(audit(text.replaceAll('"status":"passed"', '"status":"failed"')).join()).toMatch(/VAL-1 has not passed/);
  expect(audit(text.replaceAll('"PASS"', '"INVALID"')).join()).toMatch(/no review/);
  expect(audit(text.replace(/("merge_started".*"tree":")\w+/, '$1other'))).toEqual([
    'VAL-1 has not passed on other',
    'the held-out checks have not passed on other',
  ]);
  expect(audit(text.replace('"failed":[]', '"failed":["VAL-1"]')).join()).toMatch(/held-out checks have not passed/);
  expect(audit(text.replace('"outcome":"pass"', '"outcome":"fail"')).join()).toMatch(/protected_paths has not passed/);
  for (const forged of [
    text.replace(/("approval_given".*"subject":")/, '$1other'),
    text.replace('"by":"operator"', '"by":"reviewer"'),
  ]) {
    expect(audit(forged)).toEqual(['nobody has approved what test_integrity found']);
  }
});
