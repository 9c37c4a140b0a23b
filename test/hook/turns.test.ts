import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bareProject, session } from './session.ts';

const UNVERIFIED = 'changed_without_verification';
const observer = (settings) => ({ 'repo/.assay/config.toml': `[observer]\n${settings}\n` });

function editing(repo, options) {
  const agent = session(repo, options);
  agent.prompt();
  agent.ran('cat a.js');
  agent.edited('a.js');
  return agent;
}

describe('an unverified edit', () => {
  it('holds up the stop once, and is not raised again', (test) => {
    const agent = editing(bareProject(test));
    expect(agent.stop()).toContain(UNVERIFIED);
    expect([agent.stop('Done.', true), agent.stop(), agent.prompt(), agent.stop()]).toEqual([null, null, null, null]);
  });

  it('waits for the next prompt if another hook has held up the stop, or the turn was cut short', (test) => {
    for (const end of [(agent) => agent.stop('Done.', true), (agent) => agent.send('StopFailure', { error: 'x' })]) {
      const agent = editing(bareProject(test));
      expect(end(agent)).toBeNull();
      expect(agent.prompt()).toContain(UNVERIFIED);
      expect([agent.stop(), agent.prompt()]).toEqual([null, null]);
    }
  });

  it.for([
    ['raise_at = "prompt"', [null, expect.stringContaining(UNVERIFIED)]],
    ['raise_at = "never"', [null, null]],
    ['enabled = false', [null, null]],
    ['strict = true', [expect.stringContaining(UNVERIFIED), null]],
  ])('with %s', ([setting, expected], test) => {
    const agent = editing(bareProject(test, observer(setting)));
    expect([agent.stop(), agent.prompt()]).toEqual(expected);
  });

  it("is settled by a project's own check, however its settings were saved", (test) => {
    const agent = editing(
      bareProject(test, { 'repo/.assay/config.toml': '\uFEFF[observer]\r\nverify_commands = ["./prove"]\r\n' }),
    );
    agent.ran('./prove all');
    expect(agent.stop()).toBeNull();
  });

  it("belongs to its own session's turn", (test) => {
    const repo = bareProject(test);
    const [first, second] = [editing(repo), editing(repo, { id: '../s2' })];
    second.ran('npm test');
    expect([first.stop(), second.stop()]).toEqual([expect.stringContaining(UNVERIFIED), null]);
    expect(fs.readdirSync(join(first.home, 'spool'))).toHaveLength(2);
  });
});

it('remembers what was read in an earlier turn', (test) => {
  const agent = session(bareProject(test));
  agent.prompt();
  agent.edited('a.js');
  expect(agent.stop()).toContain('changed_without_inspection');
  agent.ran('cat b.js');
  for (const _ of [1, 2]) agent.prompt();
  agent.edited('b.js');
  agent.ran('npm test');
  expect(agent.stop()).toBeNull();
});

it('takes a prompt once from a hook that is installed twice', (test) => {
  const agent = session(bareProject(test));
  for (const _ of [1, 2]) agent.send('UserPromptSubmit', { prompt: 'Go' });
  expect(agent.spooled().map(({ type }) => type)).toEqual(['prompt_submitted']);
});

describe('a claim of success', () => {
  const CLAIM = 'claimed_success_after_failure';

  it("is raised after Claude Code's failure event", (test) => {
    const agent = editing(bareProject(test));
    agent.failed('npm test');
    expect(agent.stop('All tests pass.')).toContain(CLAIM);
    expect(agent.spooled().findLast(({ call }) => call)).toMatchObject({ outcome: 'failed', exit_code: 3 });
  });

  const closing = (id, exit_code, output = '') =>
    JSON.stringify({
      type: 'event_msg',
      payload: { type: 'item_completed', item: { type: 'CommandExecution', id, aggregated_output: output, exit_code } },
    });
  const mention = JSON.stringify({ type: 'response_item', payload: { call_id: 'c9' } });

  it.for([
    ['a failure', [closing('c8', 0), closing('c9', 1), mention], 'failed'],
    ['a pass', [mention, closing('c9', 0), closing('c90', 1)], 'succeeded'],
    ['a failure with a long output', [mention, closing('c9', 2, 'x'.repeat(2 ** 20)), '{"torn'], 'failed'],
    ['no end of the command', [mention, closing('c8', 1, closing('c9', 1))], 'unknown'],
    ['nothing', null, 'unknown'],
  ])('is judged, in Codex, by a rollout that shows %s', ([, lines, outcome], test) => {
    const repo = bareProject(test, lines ? { 'rollout.jsonl': lines.join('\n') } : {});
    const agent = editing(repo, { agent: 'codex' });
    agent.send('PostToolUse', {
      ...agent.tool('Bash', { command: 'npm test' }),
      tool_use_id: 'c9',
      tool_response: 'Exit code: 0',
      transcript_path: join(repo.scratch, 'rollout.jsonl'),
    });
    expect(agent.spooled().at(-1)).toMatchObject({ agent: 'codex', outcome });
    expect(agent.stop('All tests pass.')?.includes(CLAIM) ?? false).toBe(outcome === 'failed');
    expect(agent.logged).toEqual([]);
  });
});
