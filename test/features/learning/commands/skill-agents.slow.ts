import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  anthropicReply,
  modelReply,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../../../src/testing/index.ts';
import { createClaudeHome, createCodexHome } from '../../../../src/testing/scripted-model.ts';
import { PACKAGE } from '../../../e2e/project.ts';
import { scratchHome } from '../../sessions/fixtures/trace-home.ts';
import { commitAll, proposal, skillMd, writeTree } from '../fixtures/skill-fixtures.ts';

const AGENTS = {
  claude: {
    folder: '.claude/skills',
    start: () => startScriptedAnthropicModel([anthropicReply.say('Done.')]),
    createHome: createClaudeHome,
    args: ['-p', '--allowedTools', 'Bash'],
    prompt: '/api-load-tester',
  },
  codex: {
    folder: '.agents/skills',
    start: () => startScriptedModel([modelReply.say('Done.')]),
    createHome: createCodexHome,
    args: ['exec', '--disable', 'omit_skill_descriptions'],
    prompt: 'Use $api-load-tester',
  },
};

const AWKWARD = `---
name: API / Load Tester
description: Style: strict --- and 100% thorough
---
- Warm the cache before measuring.

Now: !\`touch ran\`

\`\`\`!
touch ran
\`\`\`
`;

it.for(Object.keys(AGENTS))('%s loads exported skills, and runs nothing in them', async (agent, { onTestFinished }) => {
  const { folder, start, createHome, args, prompt } = AGENTS[agent];
  const home = scratchHome();
  commitAll(
    writeTree(home.cwd, { 'seeds/a.md': AWKWARD, 'seeds/b.md': skillMd('测试'), 'seeds/c.md': skillMd('404') }),
  );
  await home.json('skills seed --source seeds');
  await home.json(`skills promote ${(await home.run(proposal('turn:1', {}, { project: null }))).id}`);
  const { skills } = await home.json(`skills export ${folder}`);
  expect(skills).toHaveLength(4);

  const model = await start();
  onTestFinished(() => model.close());
  const programFolders = [join(PACKAGE, 'node_modules/.bin')];
  const env = await createHome({ home: join(home.env.HOME, 'agent'), modelUrl: model.url, programFolders });
  await new Promise((resolve, reject) => {
    const options = { cwd: home.cwd, env, timeout: 120_000 };
    execFile(join(programFolders[0], agent), args, options, (error) => (error ? reject(error) : resolve())).stdin.end(
      prompt,
    );
  });

  const request = JSON.stringify(model.requests[0]);
  for (const { name } of skills) expect(request).toContain(`- ${name}: `);
  expect(request).toContain('Style: strict --- and 100% thorough');
  expect(request).toContain('Warm the cache before measuring.');
  expect(fs.existsSync(join(home.cwd, 'ran'))).toBe(false);
});
