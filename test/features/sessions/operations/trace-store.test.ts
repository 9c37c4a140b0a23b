import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { failure } from '../../../../src/core/errors.ts';
import { DAY_MS } from '../../../../src/features/sessions/model/trace/turns.ts';
import {
  drainSpool,
  pruneTraces,
  rewriteObservations,
} from '../../../../src/features/sessions/operations/trace-store.ts';
import { exportTraces, listTraces } from '../../../../src/features/sessions/operations/traces.ts';
import { HomeDisk } from '../../../../src/services/home.ts';
import { scratchHome } from '../fixtures/trace-home.ts';
import { ended, prompt, reads, session, stops, text, WHOLE_STORY } from '../fixtures/trace-story.ts';

const daysAgo = (days) => ({ fromMs: Date.now() - days * DAY_MS });
const TWO_TURNS = [prompt('one'), stops(), prompt('two'), reads(), stops()];

const idsOf = (observations) => observations.map(({ id }) => id).sort();
const idsOnDisk = (home) =>
  idsOf(
    home
      .contents()
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  );
const idsRead = async (home) => idsOf((await home.run(exportTraces())).traces.flatMap(({ events }) => events));

/** The program, on a disk that runs `before` ahead of each write and removal. */
const interposed = (program, before) =>
  Effect.flatMap(HomeDisk, (disk) =>
    Effect.provideService(program, HomeDisk, {
      ...disk,
      write: (path, content) => Effect.zipRight(Effect.suspend(before), disk.write(path, content)),
      remove: (path) => Effect.zipRight(Effect.suspend(before), disk.remove(path)),
    }),
  );

it('drains all but the last turn of a live session, privately, and readers see no difference', async () => {
  const home = scratchHome();
  home.spool(session('live', TWO_TURNS, daysAgo(0.1)));
  home.spool(session('tools', [reads(), stops()], daysAgo(0.1)));
  home.spool(session('ended', [...TWO_TURNS, ended], daysAgo(0.1)));
  home.spool(session('../stale', TWO_TURNS, daysAgo(2)));
  const before = await home.run(exportTraces());
  expect(await home.run(drainSpool)).toEqual({ moved: 13, left: 5 });
  expect(fs.readdirSync(join(home.folder, 'spool'))).toEqual(['live', 'tools']);
  expect(await home.run(exportTraces())).toEqual(before);
  expect(home.paths().filter((path) => fs.statSync(join(home.folder, path)).mode & 0o077)).toEqual([]);
});

it('loses and doubles nothing, wherever a drain dies', async () => {
  const all = [...session('a', [...TWO_TURNS, ended], daysAgo(0.1)), ...session('b', [reads()], daysAgo(3))];
  let steps = 0;
  for (let died = true; died; steps++) {
    const home = scratchHome();
    home.spool(all);
    let left = steps;
    const dying = interposed(drainSpool, () => (left-- > 0 ? Effect.void : failure('io_failed', 'Dead.', '')));
    died = await home.run(Effect.isFailure(dying));
    expect(await idsRead(home)).toEqual(idsOf(all));
    home.write('traces/2030-01-01.jsonl.1.tmp', JSON.stringify(all[0]));
    await home.run(died ? drainSpool : pruneTraces({ everywhere: true, older_than_days: 30 }));
    expect(idsOnDisk(home)).toEqual(idsOf(all));
  }
  expect(steps).toBeGreaterThan(all.length);
});

it('loses nothing that a hook writes while drains run', async () => {
  const home = scratchHome();
  const all = session('a', [...TWO_TURNS, ended], daysAgo(0.1));
  const resumed = session('a', Array(10).fill(TWO_TURNS), daysAgo(0.05));
  home.spool(all);
  const hook = () => {
    const next = resumed.splice(0, 1);
    all.push(...next);
    home.spool(next);
    return Effect.sleep(1);
  };
  await Promise.all([1, 2, 3].map(() => home.run(interposed(drainSpool, hook))));
  expect(all.length).toBeGreaterThan(12);
  expect(idsOnDisk(home)).toEqual(idsOf(all));
});

it('reports damaged records, shows the rest, and keeps both through a drain', async () => {
  const home = scratchHome();
  const [first, ...rest] = session('a', [...TWO_TURNS, ended], daysAgo(3));
  const segment = `traces/${first.at.slice(0, 10)}.jsonl`;
  home.write(segment, `\ufeff${JSON.stringify(first)}\r\n\n{"v":2}\n{"v":1,"id":`);
  home.write('spool/a/0.json', JSON.stringify({ ...first, at: '../../x' }));
  home.spool(rest);
  await home.run(drainSpool);
  const { traces, warnings } = await home.run(listTraces());
  expect(traces.map((trace) => trace.prompt.text)).toEqual(['two', 'one']);
  expect(warnings.map(({ message }) => message.replace(`${home.folder}/`, ''))).toEqual([
    'spool/a/0.json is not an observation, and was left out.',
    `${segment}:2 is from a newer Assay, and was left out, with 1 more line of that file.`,
  ]);
});

it('prunes whole traces by their last activity, with the drafts, damage and tokens of that age', async () => {
  const home = scratchHome();
  home.spool(session('old', WHOLE_STORY, daysAgo(40)));
  const long = [...session('long', [prompt('begun')], daysAgo(40)), ...session('long', [stops(), ended], daysAgo(3))];
  home.spool(long);
  await home.run(drainSpool);
  home.spool(session('undrained', TWO_TURNS, daysAgo(35)));
  home.write('traces/2001-01-01.jsonl', 'junk\n');
  for (const path of ['spool/x/1.json.7.tmp', 'spool/x/2.json', 'tokens/old.json']) {
    home.write(path, 'junk');
    fs.utimesSync(join(home.folder, path), 0, 0);
  }
  home.write('tokens/new.json', '');

  const [before, removed] = [home.contents(), { traces: 5, observations: 25, damaged: 2, tokens: 1 }];
  expect(await home.run(pruneTraces({ everywhere: true, older_than_days: 30, dryRun: true }))).toEqual(removed);
  expect(home.contents()).toBe(before);
  expect(await home.run(pruneTraces({ everywhere: true, older_than_days: 30 }))).toEqual(removed);
  expect(idsOnDisk(home)).toEqual(idsOf(long));
  expect(home.paths().filter((path) => /^(spool|tokens)\//.test(path))).toEqual(['tokens/new.json']);

  home.spool(session('ahead', TWO_TURNS, daysAgo(-5)));
  home.write('spool/ahead/9.json.7.tmp', 'junk');
  await home.run(pruneTraces({ everywhere: true, older_than_days: 0 }));
  expect(home.files()).toEqual([]);
  await expect(home.run(pruneTraces({ older_than_days: -1 }))).rejects.toThrow('not a number of days');
});

it("prunes only its own project's traces unless told otherwise", async () => {
  const home = scratchHome();
  const theirs = session('theirs', TWO_TURNS, { ...daysAgo(40), project: 'other' });
  home.spool([...session('ours', TWO_TURNS, daysAgo(40)), ...theirs]);
  await home.run(pruneTraces({ older_than_days: 30 }));
  expect(idsOnDisk(home)).toEqual(idsOf(theirs));
});

it('rewrites observations in the spool and the segments, with the fields that it does not know', async () => {
  const home = scratchHome();
  home.spool(session('a', [{ ...prompt('private'), later: 'kept' }, prompt('private')], daysAgo(0.1)));
  await home.run(drainSpool);
  const edit = (observation) => ({ ...observation, prompt: text('gone') });
  await home.run(rewriteObservations('a test', () => Effect.succeed({ edit, dropsDamageIn: () => false })));
  expect(home.contents().match(/private|"gone"|kept/g)).toEqual(['"gone"', '"gone"', 'kept']);
});
