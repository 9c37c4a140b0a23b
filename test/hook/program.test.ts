import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PACKAGE, project } from '../e2e/project.ts';
import { bareProject, session } from './session.ts';

const RESET = 'git reset --hard';

it.each(['tools', 'all'])('is bundled without Effect, for %s', (events) => {
  expect(fs.readFileSync(join(PACKAGE, `dist/assay-hook.${events}.bundle.cjs`), 'utf8')).not.toContain('effect/');
});

it('denies in the one shape that both agents obey', async (test) => {
  const agent = session(bareProject(test));
  const { exit, stdout } = await agent.spawn('PreToolUse', agent.tool('Bash', { command: RESET }));
  expect(exit).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('git stash'),
    },
  });
});

it("denies all the same when a tool's input names another event", async (test) => {
  const agent = session(bareProject(test));
  const { stdout } = await agent.spawn('PreToolUse', agent.tool('Bash', { command: RESET, hook_event_name: 'Stop' }));
  expect(stdout).toContain('hard_reset');
});

it('says nothing to what it cannot read', async (test) => {
  const agent = session(bareProject(test));
  const inputs = ['', '[]', '{"hook_event_name":"constructor"}', Buffer.from([0xff, 0])];
  for (const reply of await Promise.all(inputs.map((input) => agent.spawn('', {}, input)))) {
    expect(reply).toEqual({ exit: 0, stdout: '', stderr: '' });
  }
  expect(agent.files()).toEqual([]);
});

it('takes a value of any kind in any field without a fault', (test) => {
  const agent = session(bareProject(test));
  const loose = (keys, value = fc.jsonValue({ maxDepth: 1 })) =>
    fc.record(Object.fromEntries(keys.map((key) => [key, value])), { requiredKeys: [] });
  const fields = fc.tuple(
    loose(['session_id', 'prompt_id', 'prompt', 'error', 'source', 'transcript_path', 'last_assistant_message']),
    fc.record({
      tool_name: fc.constantFrom('Bash', 'apply_patch', 'Write', 'Read', 7),
      tool_input: fc.oneof(loose(['command', 'file_path']), fc.jsonValue()),
      tool_response: fc.oneof(loose(['stdout', 'type']), fc.jsonValue()),
    }),
  );
  const events = fc.constantFrom('SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure');
  fc.assert(
    fc.property(events, fields, (event, [common, tool]) => {
      agent.send(event, { ...common, ...tool });
      expect(agent.logged).toEqual([]);
    }),
    { seed: 8, numRuns: 200 },
  );
});

it('still denies when it cannot record', (test) => {
  const agent = session(bareProject(test, { 'home/.assay': 'a file' }));
  expect(agent.denialOf(RESET)).not.toBeNull();
  expect(agent.logged).toEqual([expect.stringContaining('assay-hook: ')]);
});

it("only guards against destruction in Assay's own runs", (test) => {
  const agent = session(bareProject(test, { 'repo/WORKFLOW.md': '' }), { env: { ASSAY_ROLE: 'executor' } });
  expect([agent.start(), agent.prompt(), agent.edited('a.js'), agent.stop()]).toEqual([null, null, null, null]);
  expect(agent.denialOfWrite('WORKFLOW.md')).toBeNull();
  expect(agent.denialOf(RESET)).not.toBeNull();
  expect(agent.files()).toEqual([]);
});

it('loses nothing of twenty hooks at once, beside a drain', async (test) => {
  const repo = project(test);
  const agent = session(repo);
  const commands = Array.from({ length: 20 }, (_, at) => `echo ${at}`);
  const finish = (command) => agent.spawn('PostToolUse', { ...agent.tool('Bash', { command }), tool_response: '' });
  await Promise.all([...commands.map(finish), repo.ok('traces', 'drain')]);
  const { events } = await repo.ok('traces', 'events');
  expect(events.map(({ call }) => call.subject.text).sort()).toEqual(commands.sort());
  expect(new Set(events.map(({ cwd }) => cwd.hash)).size).toBe(1);
});
