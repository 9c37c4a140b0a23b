import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { expect, it } from 'vitest';
import { ask, budgetStatus } from '../../../../src/features/learning/operations/ask.ts';
import { applyPatch, httpError, say } from '../../../../src/testing/scripted-model.ts';
import { openLab } from '../fixtures/reflector-lab.ts';

const QUESTION = {
  purpose: 'test',
  prompt: 'Name a colour.',
  answer: Schema.Struct({ colour: Schema.String.pipe(Schema.maxLength(9)), why: Schema.optional(Schema.String) }),
};
const askAndCount = Effect.zip(ask(QUESTION), budgetStatus);

const skill = '---\nname: planted-skill\ndescription: Planted.\n---\nPlanted.\n';

it('shows the model the prompt, and nothing of the user or the project', async () => {
  const lab = await openLab((top) => [applyPatch(`*** Add File: ${top}/written\n+x`), say({ colour: 'teal' })], {
    env: { OPENAI_API_KEY: 'planted-key', DEPLOY_TOKEN: 'planted-token', EDITOR: 'planted-editor' },
  });
  const touch = (name) => `touch ${join(lab.top, name)}`;
  const hook = [{ hooks: [{ type: 'command', command: touch('hook-fired') }] }];
  lab.write('home/.codex/hooks.json', JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook } }));
  lab.write(
    'home/.codex/config.toml',
    `developer_instructions = "planted"\n[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", "${touch('mcp-started')}"]\n`,
  );
  lab.write('app/AGENTS.md', 'Planted.');
  for (const folder of ['app/.agents', 'home/.agents', 'home/.codex'])
    lab.write(`${folder}/skills/planted/SKILL.md`, skill);
  lab.write('spy', `#!/bin/sh\n{ env; ls -A | sed 's/^/FILE=/'; } > ${lab.top}/seen\nexec ${lab.codex} "$@"\n`);
  // Codex skips a hook that is not trusted, which would prove nothing.
  lab.configure({ command: join(lab.top, 'spy'), args: [...lab.args, '--dangerously-bypass-hook-trust'] });

  const [asked, budget] = await lab.run(askAndCount);
  expect(asked).toEqual({ answer: { colour: 'teal' }, reason: null });
  expect(budget).toMatchObject({ used: 2100, reserved: 0, calls: 1 });

  const [request] = lab.model.requests;
  const offered = [...(request.tools ?? []), ...request.input.flatMap((item) => item.tools ?? [])];
  expect(JSON.stringify(offered)).not.toMatch(/exec_command|write_stdin|"shell|mcp__|web_search|spawn_agent/);
  expect(JSON.stringify(request)).toContain('Name a colour.');
  expect(JSON.stringify(request)).not.toMatch(/planted/i);
  expect(request.text.format.schema).toMatchObject({ required: ['colour', 'why'], additionalProperties: false });

  const seen = fs.readFileSync(join(lab.top, 'seen'), 'utf8');
  expect(seen).toContain('ASSAY_ROLE=reflector');
  expect(seen).not.toMatch(/planted|FILE=/);
  expect(fs.existsSync(/^PWD=(.*)/m.exec(seen)[1])).toBe(false);
  expect(
    fs.readdirSync(lab.top, { recursive: true }).filter((name) => /written|fired|started|rollout-/.test(name)),
  ).toEqual([]);
});

it('charges nothing where Codex is absent, logged out, or refused its login or its arguments', async () => {
  const lab = await openLab(() => [httpError(401, { message: 'No.' })]);
  const outcomes = [];
  for (const settings of [{ command: 'no-such-codex' }, { args: [] }, { args: [...lab.args, '--no-such-flag'] }, {}]) {
    lab.configure(settings);
    const [{ reason, message }, { used, reserved }] = await lab.run(askAndCount);
    outcomes.push([reason, used + reserved, message]);
  }
  expect(outcomes).toEqual(
    ['not installed', 'not logged in', 'did not start', '401'].map((why) => [
      'no_model',
      0,
      expect.stringContaining(why),
    ]),
  );
  expect(lab.model.requests).toHaveLength(1);
});
