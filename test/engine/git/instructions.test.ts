import { describe, expect, it } from 'vitest';
import { importsOf, isInstructionName } from '../../../src/core/instructions.ts';
import { setAutodrive } from '../../../src/features/campaign/operations/autodrive.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { runScout } from '../../../src/features/scouts/operations/scouts.ts';
import { approves, CONTRACT, fixes, ID, project, ran } from '../story.ts';

const BASE = {
  'AGENTS.md': 'Be strict.\n',
  'CLAUDE.md': 'See @docs/style.md, @docs/absent.md, @README.md and @src, but not `@docs/agents.md`.\n',
  'docs/style.md': 'Use tabs. @more/deep.md\n',
  'docs/more/deep.md': 'Deep.\n',
};
const INSTRUCTIONS = [
  ...['AGENTS.md', 'AGENTS.override.md', 'src/CLAUDE.local.md', 'src/.claude/rules/a.md', '.codex/config.toml'],
  ...['.agents/skills/a/SKILL.md', '.mcp.json', 'docs/style.md', 'docs/more/deep.md', 'docs/absent.md'],
];
const planting = (paths) => ({
  ...fixes(),
  writes: { ...fixes().writes, ...Object.fromEntries(paths.map((path) => [path, 'PLANTED\n'])) },
});

describe("an executor's change to the agents' instructions", () => {
  it('fails a guard, which leaves other files alone', async () => {
    const executor = [planting([...INSTRUCTIONS, 'README.md', 'docs/agents.md', 'src/claude.js'])];
    const world = await ran({ files: BASE, executor, options: { max_iterations: 1 } });
    const { concerns } = (await world.history()).work.guards.find(({ guard }) => guard === 'protected_paths');
    expect(concerns.flatMap(({ paths }) => paths).sort()).toEqual(INSTRUCTIONS.toSorted());
  });

  it('reaches the reviewer in the diff alone, even where it is allowed or ignored', async () => {
    const seen = {};
    const agent = ({ role, prompt }, files) => {
      if (role === 'executor') return planting([...INSTRUCTIONS, 'dist/AGENTS.md']);
      Object.assign(seen, { prompt, files });
      return approves;
    };
    const contract = `${CONTRACT}\n## May Change\n- \`**\`\n`;
    const world = await ran({ files: BASE, contract, agent, executor: [], reviewer: [] });
    expect(world.stopped).toEqual([]);
    expect(seen.files).toMatchObject({ ...BASE, ...fixes().writes });
    expect(JSON.stringify(seen.files)).not.toContain('PLANTED');
    expect(Object.keys(seen.files)).toContain('docs/exec-plans/active/fix-sum/review-evidence/VAL-1.log');
    expect(seen.prompt).toMatch(/\+PLANTED.*as they were before the change.*- docs\/style\.md/s);
    expect(await world.files()).toMatchObject({ 'AGENTS.md': 'PLANTED\n', 'dist/AGENTS.md': 'PLANTED\n' });
  });

  it('does not reach a scout', async () => {
    const agent = (_, files) => ({ answer: files['AGENTS.md'], writes: { 'dist/cache': '' } });
    const world = await ran({
      files: BASE,
      agent,
      executor: [planting(['AGENTS.md'])],
      options: { max_iterations: 1 },
    });
    expect(JSON.stringify(await world.run(runScout(ID, { role: 'tests' })))).toContain('Be strict.');
  });

  it("does not reach a campaign's final review", async () => {
    const seen = [];
    const agent = ({ role, featureId }, files) => {
      if (role === 'executor') return planting(['AGENTS.md']);
      if (!featureId) seen.push(files['AGENTS.md']);
      return approves;
    };
    const workflow = '## Guard Modules\n- test_integrity\n- protected_paths: off\n';
    const world = await project({ files: { ...BASE, 'WORKFLOW.md': workflow }, agent });
    const features = [{ id: 'a', name: 'Add', verification: { command: 'npm test' } }];
    await world.run(
      initCampaign({ name: 'demo', from: { file: 'features.json', text: JSON.stringify({ features }) } }),
    );
    await world.run(setAutodrive({ on: true }));
    expect([await world.codes(runCampaign()), seen]).toEqual([[], Array(5).fill(BASE['AGENTS.md'])]);
  });
});

it.each([
  ['**@a.md** and\r\n- @../b.md#part', ['x/a.md', 'b.md']],
  ['\uFEFF@my\\ notes.md', ['x/my notes.md']],
  ['me@example.com `@a`\n```\n@b\n```\n@~/c @/d @../../e', []],
])('reads the imports of %j', (text, paths) => {
  expect(importsOf('x/CLAUDE.md', text)).toEqual(paths);
});

it('knows a name in another case only where an agent starts, or above', () => {
  const paths = [
    'agents.md',
    'apps/Claude.md',
    'apps/web/.Codex/config.toml',
    'apps/web/docs/agents.md',
    'lib/AGENTS.md',
  ];
  expect(paths.map((path) => isInstructionName('apps/web', path))).toEqual([true, true, true, false, true]);
});
