import { describe, expect, it } from 'vitest';
import { bluffs, CONTRACT, fixes, NO_PROOF, npmTest, ran } from '../story.ts';

const INSTALL = '## Setup\n- `npm ci`\n';
const times = ({ commands }, command) => commands.filter((each) => each === command).length;
const builds = (files) => ({ exitCode: 0, writes: { 'dist/sum.js': files['src/sum.js'] } });
const installs = () => ({ exitCode: 0, writes: { 'dist/modules/a.js': 'fresh' } });
const testsBuilt = (files) => npmTest({ 'src/sum.js': files['dist/sum.js'] });

describe('Setup', () => {
  it('builds each tree, and installs once', async () => {
    const world = await ran({
      files: { 'WORKFLOW.md': `${NO_PROOF}${INSTALL}- \`npm run build\`\n` },
      programs: { 'npm ci': installs, 'npm run build': builds, 'npm test': testsBuilt },
      executor: [bluffs(), fixes()],
    });
    expect([world.stopped, times(world, 'npm ci'), times(world, 'npm run build')]).toEqual([[], 1, 3]);
  });

  it('installs each tree where the install builds', async () => {
    const world = await ran({
      files: { 'WORKFLOW.md': NO_PROOF + INSTALL, 'package.json': '{"scripts": {"prepare": "tsc"}}' },
      programs: { 'npm ci': builds, 'npm test': testsBuilt },
    });
    expect([world.stopped, times(world, 'npm ci')]).toEqual([[], 2]);
  });
});

describe.each([
  ['a new file', { 'dist/warm': '' }, 1],
  ['a new file among the installed ones', { 'dist/modules/.cache/warm': '' }, 1],
  ['a change to an installed file', { 'dist/modules/a.js': 'warm' }, 3],
  ['a change to what an earlier check built', { 'dist/sum.js': 'warm' }, 1],
  ['the loss of what an earlier check built', { 'dist/sum.js': null }, 1],
  ['a change to a tracked file', { 'README.md': 'warm' }, 1],
])('a retry after %s', (_, writes, installed) => {
  it('finds what the first try found', async () => {
    const seen = [];
    const flaky = (files) => {
      if (!testsBuilt(files).exitCode || seen.length) seen.push(files);
      return seen.length % 3 ? { exitCode: 1, writes } : testsBuilt(files);
    };
    const world = await ran({
      contract: `${CONTRACT.replace('- VAL-1', '- BUILD: `build`\n- VAL-1')}  - retries: 2\n`,
      files: { 'WORKFLOW.md': NO_PROOF + INSTALL },
      programs: { 'npm ci': installs, build: builds, 'npm test': flaky },
    });
    expect(seen).toEqual([seen[0], seen[0], seen[0]]);
    expect([world.stopped, times(world, 'npm ci')]).toEqual([[], installed]);
  });
});

it('a check sees no mark of the agent from which Assay was started', async () => {
  const { launches } = await ran();
  expect(launches[0].env).toMatchObject({ CLAUDECODE: null, CODEX_THREAD_ID: null, AI_AGENT: null });
});

it.each([
  ['npm test > log 2>&1 || { cat log; exit 1; }', []],
  ['ctest --output-on-failure', []],
  ['serve > log & npm test || { cat log; exit 1; }', ['guard_failed']],
])('with no output from a green `%s`, a run ends with %j', async (command, codes) => {
  const { stopped } = await ran({
    contract: CONTRACT.replace('npm test', command),
    files: { 'WORKFLOW.md': '## Execution\n- max_iterations: 1\n' },
    programs: { [command]: (files) => (npmTest(files).exitCode ? npmTest(files) : { exitCode: 0 }) },
  });
  expect(stopped.filter((code) => code !== 'budget_spent').slice(0, 1)).toEqual(codes);
});
