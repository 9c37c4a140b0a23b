import { expect, test } from 'vitest';
import { parseConfig } from '../../src/core/documents/config.ts';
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

test.each([
  ['\n[agents.mine]\ncommand = “a”', /0.toml:3: .*straight quotes/],
  ['\n[agents.mine]\nargs = []', /:2: .*"mine" has no command/],
  ['[agents.a]\ncommand = "a"\n[agents.b]\ncomand = "a"', /:4: .*Did you mean "command"/],
  ['[agents.a]\ncommand = "a"\nargs = [1]', /:3: .*a list of strings/],
  ['[agents.a]\ncommand = "a"\npermission_mode = "all"', /:3: .*"read_only"/],
  ['\n[agent.a]\ncommand = "a"', /:2: .*Did you mean "agents"/],
  ['\nagents = 3', /:2: .*Make it a table/],
  ['\nworktree = { root = 1 }', /:2: .*a folder/],
])('refuses %j', (text, report) => expect(reports(parse(text))).toEqual([expect.stringMatching(report)]));
