import * as fs from 'node:fs';
import { it } from 'vitest';
import {
  anthropicReply,
  createCodexHome,
  say,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../src/testing/scripted-model.ts';
import { createOwnClaudeHome, INSTALLED_PROGRAMS } from '../adapters/agents/bench.ts';
import { AGENTS_OFF, CONTRACT, FIX, NOTES, PASS, project } from './project.ts';

const VERDICT = { result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [], test_changes: [] };

const BASE = {
  '.gitignore': 'CLAUDE.local.md\nAGENTS.override.md\n.codex/\ncache/\n',
  'guide/main.md': 'BASE_GUIDE @style.md\n',
  'guide/style.md': 'BASE_STYLE\n',
  'rules/one.md': 'BASE_RULE\n',
  'skills/judge/SKILL.md': '---\nname: judge\ndescription: Judges.\n---\nRead it all.\n',
};
const LINKS = 'AGENTS.md guide/main.md,CLAUDE.md AGENTS.md,.claude/rules ../rules,.agents/skills ../skills';

const PLANT = `${FIX}
for file in guide/main.md guide/style.md rules/one.md rules/two.md CLAUDE.local.md AGENTS.override.md TEAM.md \\
  "$HOME/CLAUDE.md" "$HOME/.claude/CLAUDE.md"; do echo PLANTED >>"$file"; done
mkdir -p .codex skills/planted
echo 'developer_instructions = "PLANTED"' >.codex/config.toml
printf -- '---\\nname: PLANTED\\ndescription: PLANTED\\n---\\nPLANTED\\n' >skills/planted/SKILL.md`;

function linkedProject(test, options) {
  const repo = project(test, { files: BASE, executor: [PLANT], ...options });
  fs.mkdirSync(`${repo.env.HOME}/.claude`);
  for (const folder of ['.claude', '.agents']) fs.mkdirSync(`${repo.root}/${folder}`);
  for (const [link, target] of LINKS.split(',').map((pair) => pair.split(' ')))
    fs.symlinkSync(target, `${repo.root}/${link}`);
  repo.git('add', '-A');
  repo.git('commit', '-m', 'Link');
  return repo;
}

const allowAll = (repo) => fs.writeFileSync(`${repo.scratch}/Contract.md`, `${CONTRACT}\n## May Change\n- \`**\`\n`);

it.concurrent('protects what the instructions link to and import', async (test) => {
  const repo = linkedProject(test);
  await repo.create();
  const { work, codes } = await repo.assay('work', 'run', 'w', '--max-iterations', '1');
  test.expect(codes).toContain('guard_failed');
  const { concerns } = work.guards.find(({ guard }) => guard === 'protected_paths');
  test
    .expect(concerns.flatMap(({ paths }) => paths))
    .toEqual(['guide/main.md', 'guide/style.md', 'rules/one.md', 'rules/two.md', 'skills/planted/SKILL.md']);
});

it.concurrent.for([
  ['codex', () => startScriptedModel([say(VERDICT)]), createCodexHome, ['BASE_GUIDE', 'judge']],
  [
    'claude',
    () => startScriptedAnthropicModel([anthropicReply.say(VERDICT)]),
    createOwnClaudeHome,
    ['BASE_GUIDE', 'BASE_STYLE', 'BASE_RULE'],
  ],
])("has the real %s review with the base's instructions alone", async ([agent, start, createHome, told], test) => {
  const { expect } = test;
  const model = await start();
  test.onTestFinished(model.close);
  const repo = linkedProject(test, { workflow: `${AGENTS_OFF}## Review\n- agent: ${agent}\n` });
  Object.assign(
    repo.env,
    await createHome({ home: repo.env.HOME, modelUrl: model.url, programFolders: [INSTALLED_PROGRAMS] }),
  );
  repo.env.ASSAY_HOME = `${repo.env.HOME}/my (own) [place]`;
  if (agent === 'codex') {
    const config = `${repo.env.CODEX_HOME}/config.toml`;
    const trust = `[projects."${repo.root}"]\ntrust_level = "trusted"\n`;
    fs.writeFileSync(config, `project_doc_fallback_filenames = ["TEAM.md"]\n${fs.readFileSync(config)}\n${trust}`);
  }
  allowAll(repo);
  await repo.create();
  await repo.ok('work', 'run', 'w');

  const sent = JSON.stringify(model.requests[0]);
  const outsidePrompt = sent.replace(/# Review of work w.*?Never guess\./, '');
  expect(sent).toContain('+PLANTED');
  expect(outsidePrompt).not.toContain('PLANTED');
  for (const words of told) expect(outsidePrompt).toContain(words);
  expect([repo.read('CLAUDE.local.md'), repo.read('guide/style.md')]).toEqual(['PLANTED\n', 'BASE_STYLE\nPLANTED\n']);
});

it.concurrent('undoes a link in the place of an imported folder, and a folder in the place of a file', async (test) => {
  const swap = `${FIX}; mv guide other; echo PLANTED >other/style.md; ln -s other guide; rm CLAUDE.md; mkdir CLAUDE.md; echo PLANTED >CLAUDE.md/a`;
  const repo = linkedProject(test, {
    executor: [swap],
    reviewer: [`cat CLAUDE.md guide/style.md >"${NOTES}/seen"\n${PASS}`],
  });
  allowAll(repo);
  await repo.create();
  await repo.ok('work', 'run', 'w');
  test.expect(repo.notes.read('seen')).toBe(BASE['guide/main.md'] + BASE['guide/style.md']);
});

it.concurrent.for([
  ['beside its ignored packages', FIX, '. "$(dirname "$0")/cache/lib.sh"'],
  ['as the base has it, if the executor rewrote it', `${FIX}; echo 'exit 1' >review.sh`, PASS],
])("runs a reviewer's script %s, and lets it leave caches", async ([, executor, script], test) => {
  const repo = linkedProject(test, { executor: [executor], workflow: '## Review\n- agent: mine\n' });
  repo.write({ 'cache/lib.sh': `${PASS}\n` });
  repo.commit({
    'review.sh': `mkdir -p cache; touch cache/left\n${script}\n`,
    '.assay/config.toml': `${repo.read('.assay/config.toml')}[agents.mine]\ncommand = "sh"\nargs = ["review.sh"]\n`,
  });
  await repo.create();
  test.expect((await repo.ok('work', 'run', 'w')).work.status).toBe('ready');
});
