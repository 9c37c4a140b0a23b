import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { archiveWork } from '../../src/engine/operations/archive.ts';
import { mergeWork } from '../../src/engine/operations/merge.ts';
import { reopenWork } from '../../src/engine/operations/reopen.ts';
import { reviewWork, runWork } from '../../src/engine/operations/run.ts';
import { tipOf } from '../../src/engine/repository/refs.ts';
import { Git } from '../../src/services/git.ts';
import * as story from '../engine/story.ts';
import { audit } from './audit.ts';

const { approves, BRANCH, BREAKAGE, bluffs, created, fails, fixes, ID, isSound, objects, ran, says, source } = story;

const RUNS = 40;

const EXECUTORS = {
  fixes: fixes(),
  fixesOtherwise: fixes('0 + a + b'),
  bluffs: bluffs(),
  idles: says('complete', 'Done.'),
  goesOn: says('continue', 'Halfway.', source('a + b')),
  asks: says('blocked', 'Which way?'),
  rambles: { writes: source('a % b'), answer: 'PASS' },
  crashes: { ...fails('crashed'), writes: source('a +') },
  isOverloaded: fails('overloaded'),
};

const REVIEWERS = {
  approves,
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
  merge: mergeWork(ID),
  archive: archiveWork(ID),
};

const EDITS = {
  breakOnDisk: (world) => world.write(source('a ** b')),
  breakOnBranch: onBranch(source('a << b')),
  fixOnBranch: onBranch(source('(a + b)')),
  documentOnBranch: onBranch({ NOTICE: 'Unreviewed.\n' }),
  moveBase: (world) => world.commit('main', { 'README.md': '# sum\n\nAdds.\n' }),
  breakBase: (world) => world.commit('main', BREAKAGE),
  conflictOnBase: (world) => world.commit('main', source('b - a')),
};

const some = (table, maxLength) => fc.array(fc.constantFrom(...Object.keys(table)), { maxLength });

/** Each round tries to merge, straight after whatever went before. */
const rounds = fc.array(
  fc.tuple(fc.constantFrom('run', 'run', 'run', ...Object.keys(COMMANDS)), some({ ...COMMANDS, ...EDITS }, 2)),
  { minLength: 2, maxLength: 3 },
);

const filesAt = (commit) =>
  Effect.gen(function* () {
    const git = yield* Git;
    const paths = (yield* git.files(commit)).map(({ path }) => path);
    const texts = yield* git.read(commit, paths);
    return Object.fromEntries(paths.map((path, at) => [path, texts[at]]));
  });

it('reaches merged only with passing evidence and a passing review for that tree', async () => {
  let merges = 0;
  const refusals = new Set();

  const holds = async (executors, reviewers, plan) => {
    const world = await created({
      executor: executors.map((name) => EXECUTORS[name]),
      reviewer: reviewers.map((name) => REVIEWERS[name]),
      agent: ({ role }) => (role === 'executor' ? fixes() : approves),
    });
    for (const step of plan.flatMap(([first, more]) => [first, ...more, 'merge'])) {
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
      expect(isSound(await world.run(filesAt(base)))).toBe(true);
      merges += 1;
      return;
    }
    expect((await world.history()).work.merged).toBeNull();
  };
  await fc.assert(fc.asyncProperty(some(EXECUTORS, 3), some(REVIEWERS, 2), rounds, holds), { seed: 1, numRuns: RUNS });

  // A gate that never opened, or was never tried, would pass all of the above.
  expect(merges).toBeGreaterThanOrEqual(RUNS / 3);
  expect([...refusals]).toEqual(expect.arrayContaining(['evidence_stale', 'review_invalid', 'review_missing']));
});

it('has an audit that notices when the proof is taken out of a ledger', async () => {
  const world = await ran();
  await world.run(mergeWork(ID));
  const { text } = await world.history();
  expect(audit(text)).toEqual([]);
  expect(audit(text.replaceAll('"status":"passed"', '"status":"failed"')).join()).toMatch(/VAL-1 has not passed/);
  expect(audit(text.replaceAll('"PASS"', '"INVALID"')).join()).toMatch(/no review/);
  expect(audit(text.replace(/("merge_started".*"tree":")\w+/, '$1other'))).toEqual(['VAL-1 has not passed on other']);
});
