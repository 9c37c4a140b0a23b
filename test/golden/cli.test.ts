import { EventEmitter } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { expect, it } from 'vitest';
import { runCli } from '../../src/commands/cli/run.ts';
import { ASSAY } from '../../src/commands/program.ts';
import { WORLD_PROJECT } from '../../src/testing/world.ts';
import * as story from '../engine/story.ts';
import { declares, OLD_TEST, PINNED, REWRITE, suiteWork } from '../engine/suite.ts';

const { approves, BRANCH, BRIEF, bluffs, CONTRACT, created, fails, fixes, ID, objects, project, ran, says } = story;

/** What a person sees who types these lines: both outputs in order, and any exit status but 0. */
async function transcript(world, ...lines) {
  let shown = '';
  const output = () =>
    new Writable({
      write(chunk, _, done) {
        shown += chunk;
        done();
      },
    });
  for (const line of lines) {
    shown += `$ assay ${line}\n`;
    const words = line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    const io = Object.assign(new EventEmitter(), {
      argv: ['node', 'assay', ...words],
      execArgv: [],
      env: {},
      stdin: Readable.from([]),
      stdout: output(),
      stderr: output(),
      cwd: () => WORLD_PROJECT.checkout,
    });
    const status = await runCli({ ...ASSAY, layer: () => world.layer, io });
    shown += status ? `[exit ${status}]\n\n` : '\n';
  }
  return shown;
}

const MERGE = `branch merge --work-id ${ID}`;
const work = (...verbs) => verbs.map((verb) => `work ${verb} ${ID}`);

const TRANSCRIPTS = {
  help: async () => transcript(await project(), '--help', 'work --help', 'work run --help'),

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
