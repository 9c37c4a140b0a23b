import { expect, it } from 'vitest';
import { transcript } from '../commands/transcript.ts';
import * as story from '../engine/story.ts';
import { declares, OLD_TEST, PINNED, REWRITE, suiteWork } from '../engine/suite.ts';

const { approves, BRANCH, BRIEF, bluffs, CONTRACT, created, fails, fixes, ID, objects, project, ran, says } = story;

const MERGE = `branch merge --work-id ${ID}`;
const work = (...verbs) => verbs.map((verb) => `work ${verb} ${ID}`);

const TRANSCRIPTS = {
  help: async () => transcript(await project(), '--help', 'work --help', 'work run --help'),

  async watchdog() {
    const world = await project({ executor: [bluffs(), fixes()], reviewer: [approves] });
    await world.write({ 'task.md': BRIEF });
    const folder = '--run-dir target/codex-watchdog/runs/watchdog-20300101-090000/';
    return transcript(
      world,
      'watchdog run --task task.md --check "npm test" --max-iterations 1',
      `watchdog report ${folder}.`,
      `watchdog resume ${folder} --max-iterations 2`,
      'branch merge watchdog-20300101-090000',
      'status',
    );
  },

  async 'by-hand'() {
    const world = await project();
    await world.write({ 'review.json': JSON.stringify(approves.answer) }, '/outside');
    const opening = await transcript(
      world,
      'work create --title "Make sum add" --check "npm test" --dry-run',
      `work create ${ID} --title "Make sum add" --check "npm test"`,
      ...work('checkout', 'context', 'check'),
    );
    await world.write(story.source('a + b'));
    return (
      opening +
      (await transcript(
        world,
        ...work('report', 'capture', 'check'),
        `work review ${ID} --from /outside/review.json`,
        `work closeout ${ID} --dry-run`,
        `work record-ci ${ID} --status success --url https://ci.example/1`,
        ...work('report', 'closeout'),
      ))
    );
  },

  async task() {
    const world = await project({ executor: [fixes()], reviewer: [approves, approves] });
    await world.write({ 'Prompt.md': BRIEF, 'Completion.md': CONTRACT }, '/proposal');
    return transcript(
      world,
      `task init ${ID} --proposal-dir /proposal`,
      `task checkout ${ID} --worktree`,
      `task run ${ID} --mode auto`,
      `task checkpoint ${ID}`,
      `branch merge ${ID}`,
      `task archive ${ID}`,
    );
  },

  async flow() {
    const world = await project({ executor: [bluffs(), fixes()], reviewer: [approves] });
    await world.write({ 'Brief.md': BRIEF, 'Contract.md': CONTRACT });
    return transcript(
      world,
      'status',
      'work list',
      `work create ${ID} --brief Brief.md --contract Contract.md`,
      ...work('plan', 'prepare', 'run', 'inspect', 'diff'),
      'status',
      'work list',
      MERGE,
      ...work('archive', 'log'),
      'status',
      'ledger verify',
    );
  },

  async do() {
    const world = await project({ executor: [fixes()], reviewer: [approves] });
    return transcript(world, `do "Make sum add" --check "npm test" --id ${ID}`, MERGE, ...work('archive'));
  },

  async stops() {
    const executor = [
      fails('login'),
      says('blocked', 'Should strings be added?'),
      bluffs(),
      fixes('+a + b'),
      fixes('a + b + 0'),
    ];
    return transcript(
      await created({ executor, reviewer: [objects(), objects('It adds a needless zero.')] }),
      ...work('run', 'resume'),
      'status',
      `work reopen ${ID} --summary "Numbers only." --run-repair-loop --max-iterations 1`,
      `work log ${ID} --validation VAL-1`,
      `work resume ${ID} --max-iterations 5`,
      'status',
    );
  },

  async approval() {
    const world = await suiteWork({ files: PINNED, executor: [declares(REWRITE), declares({}, OLD_TEST)] });
    return transcript(
      world,
      ...work('run', 'inspect'),
      'status',
      MERGE,
      `work approve ${ID} --guard test_integrity --reason "Subtracting was the bug"`,
      ...work('check', 'verify', 'amend'),
      MERGE,
    );
  },

  async refusals() {
    const stale = await ran();
    await stale.commit(BRANCH, { 'README.md': 'Changed after the review.\n' });
    return [
      await transcript(await created(), MERGE, ...work('archive', 'review'), 'work inspect fix-sun'),
      await transcript(stale, MERGE, `${MERGE} --json`, ...work('inspect'), 'work list', 'status'),
    ].join('');
  },
};

it.each(Object.keys(TRANSCRIPTS))('%s', async (name) => {
  await expect(await TRANSCRIPTS[name]()).toMatchFileSnapshot(`files/cli/${name}.txt`);
});
