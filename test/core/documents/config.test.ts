import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/core/documents/config.ts';
import { reports, valueIn } from './parsed.ts';

const parse = (...texts) => parseConfig(texts.map((text, index) => ({ file: `${index}.toml`, text })));

test('no layers give the defaults', () =>
  expect(valueIn(parse())).toEqual({ agents: {}, execution_policy: {}, worktree: { root: null } }));

test('a later layer overrides key by key', () => {
  const shared = '[agents.mine]\nargs = ["-x"]\ncommand = "a"\n[worktree]\nroot = "t"\n[notify]\nurl = 1';
  const local = '\uFEFF[agents.mine]\r\ncommand = "b"\r\n[agents.codex]\r\npermission_mode = "read_only"';
  expect(valueIn(parse(shared, local))).toEqual({
    agents: {
      mine: { command: 'b', args: ['-x'], permission_mode: 'workspace_write' },
      codex: { command: 'codex', args: [], permission_mode: 'read_only' },
    },
    execution_policy: {},
    worktree: { root: 't' },
  });
});

test('a profile may have every field', () => {
  const profile = {
    transport: 'manual_prompt',
    command: 'codex',
    args: ['exec', '{prompt_path}'],
    working_directory_policy: 'repo_root',
    permission_mode: 'read_only',
    allowed_roles: ['tests'],
    output_contract: 'markdown',
    timeout_seconds: 600,
    requires_human_confirmation: true,
  };
  const lines = Object.entries(profile).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  expect(valueIn(parse(['[agents.codex]', ...lines].join('\n'))).agents).toEqual({ codex: profile });
});

test.each([
  ['[agents.codex]\ntransport = "http"', /:2: .*"manual_prompt"/],
  ['[agents.codex]\nallowed_roles = ["test"]', /:2: .*"repo-map"/],
  ['[agents.codex]\ntimeout_seconds = 0', /:2: .*seconds/],
  ['[agents.codex]\nworking_directory_policy = "explicit_path"', /:1: .*Give both/],
  ['\n[execution_policy.reviwer]\nmodel = "a"', /:2: .*Did you mean "reviewer"/],
  ['[execution_policy.scout]\nmodle = "a"', /:2: .*Did you mean "model"/],
  ['[execution_policy.scout]\nmodel = "--a"', /:2: .*one name/],
  ['[execution_policy]\nscout = "a"', /:2: .*Make it a table/],
  ['[execution_policy.reviewer]\n[execution_policy.task_review]', /:2: .*another name/],
  ['\n[agents.mine]\ncommand = “a”', /0.toml:3: .*straight quotes/],
  ['\n[agents.mine]\nargs = []', /:2: .*"mine" has no command/],
  ['[agents.a]\ncommand = "a"\n[agents.b]\ncomand = "a"', /:4: .*Did you mean "command"/],
  ['[agents.a]\ncommand = "a"\nargs = [1]', /:3: .*a list of strings/],
  ['[agents.a]\ncommand = "a"\npermission_mode = "all"', /:3: .*"read_only"/],
  ['\n[agent.a]\ncommand = "a"', /:2: .*Did you mean "agents"/],
  ['\nagents = 3', /:2: .*Make it a table/],
  ['\nworktree = { root = 1 }', /:2: .*a folder/],
])('refuses %j', (text, report) => expect(reports(parse(text))).toEqual([expect.stringMatching(report)]));
