import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { openBench, shellAgent } from './bench.ts';

describe('an agent with a profile', () => {
  it('gets each placeholder filled once, and other braces as they are', async (context) => {
    const script = 'printf "%s\\n" "$1" "$2" > "$5"; cat "$3" >> "$5"; echo logged > "$4"; printf printed';
    const args = ['--in={cwd}', '{other} {constructor} $HOME', '{prompt_path}', '{log_path}', '{output_path}'];
    const { run, cwd } = await openBench(context, shellAgent(script, ...args));
    expect(await run({ prompt: 'é {cwd}' })).toMatchObject({
      answer: `--in=${cwd}\n{other} {constructor} $HOME\né {cwd}`,
      log: 'printed\nlogged\n',
      failure: null,
    });
  });

  it('starts in the root, with the prompt on standard input and its variables set', async (context) => {
    const script = '{ pwd; echo "$ASSAY_ROLE $ASSAY_WORK_ID $ASSAY_OBLIGATIONS"; cat; } > "$ASSAY_OUTPUT"';
    const { run, cwd } = await openBench(context, shellAgent(script));
    const { answer } = await run({ role: 'reviewer', workId: 'w1', obligations: ['REQ-1', 'CHECK-1'] });
    expect(answer).toBe(`${cwd}\nreviewer w1 REQ-1,CHECK-1\nDo the work.`);
    expect(fs.readdirSync(cwd)).toEqual([]);
  });

  it('may print its advice, unless it writes the file', async (context) => {
    const script =
      'echo "$ASSAY_ROLE $ASSAY_MODEL"; echo noise >&2; [ "$ASSAY_MODEL" = a ] || printf filed > "$ASSAY_OUTPUT"';
    const { run } = await openBench(context, shellAgent(script));
    const asked = { role: 'escalation', answerSchema: null };
    expect((await run({ ...asked, model: 'a' })).answer).toBe('escalation a\n');
    expect((await run({ ...asked, model: 'b' })).answer).toBe('filed');
  });

  it('takes over a built-in name when it has a transport, and keeps to its time limit', async (context) => {
    const profile = { ...shellAgent('sleep 60').profile, transport: 'cli', timeout_seconds: 0.05 };
    expect((await (await openBench(context, { name: 'codex', profile })).run()).failure.kind).toBe('out_of_time');
  });

  it.for([{ allowed_roles: ['reviewer'] }, { transport: 'manual_prompt' }, { requires_human_confirmation: true }])(
    'cannot be the executor with %j',
    async (fields, context) => {
      const { name, profile } = shellAgent('true');
      const { refusal } = await openBench(context, { name, profile: { ...profile, ...fields } });
      expect((await refusal()).code).toBe('agent_unavailable');
    },
  );

  it('need not read a large prompt', async (context) => {
    const { run } = await openBench(context, shellAgent('printf ok > "$ASSAY_OUTPUT"'));
    expect(await run({ prompt: 'x'.repeat(8 << 20) })).toMatchObject({ answer: 'ok', failure: null });
  });

  it.for([
    ['no result', 'true', null],
    ['a blank result', 'echo > "$ASSAY_OUTPUT"', null],
    ['a result with a byte-order mark', `printf '\\357\\273\\277{}' > "$ASSAY_OUTPUT"`, '{}'],
    ['talk of a usage limit', 'echo "You’ve hit your usage limit."', null],
  ])('ends well with %s', async ([, script, answer], context) => {
    expect(await (await openBench(context, shellAgent(script))).run()).toMatchObject({ answer, failure: null });
  });

  it.for([
    ['echo {} > "$ASSAY_OUTPUT"; echo Quota exceeded >&2; exit 3', 'exited with status 3. It printed: Quota exceeded'],
    ['kill -KILL $$', 'was ended by SIGKILL'],
    ['mkfifo "$ASSAY_OUTPUT"', 'is not a regular file'],
    ['head -c 1048577 /dev/zero > "$ASSAY_OUTPUT"', 'is larger than 1 MiB'],
  ])('has crashed after %s', async ([script, message], context) => {
    expect(await (await openBench(context, shellAgent(script))).run()).toMatchObject({
      answer: null,
      failure: { kind: 'crashed', message: expect.stringContaining(message) },
    });
  });

  it('shows its lines short and without terminal escapes', async (context) => {
    const { run, activities } = await openBench(
      context,
      shellAgent(`printf '\\033[31mred\\033[0m\\r\\b\\n\\n%0500d\\n' 0`),
    );
    await run();
    expect(activities).toEqual(['red', `${'0'.repeat(159)}…`]);
  });

  it('may review but not execute when it is read-only', async (context) => {
    const { name, profile } = shellAgent('echo > ran');
    const bench = await openBench(context, { name, profile: { ...profile, permission_mode: 'read_only' } });
    const refused = { code: 'agent_unavailable', message: expect.stringContaining('read-only') };
    expect(await bench.refusal({ role: 'reviewer' })).toBe(null);
    expect(await bench.refusal()).toMatchObject(refused);
    expect(await bench.refusal({ name: 'codex' })).toMatchObject(refused);
    expect(await bench.call((agent) => Effect.flip(agent.run(bench.request)))).toMatchObject(refused);
    expect(fs.readdirSync(bench.cwd)).toEqual([]);
  });

  it('is missing when its command is', async (context) => {
    const profile = { command: './agent --fast', args: [], permission_mode: 'workspace_write' };
    const { run, refusal } = await openBench(context, { name: 'mine', profile });
    expect((await refusal()).hint).toContain('Arguments go in args.');
    expect((await run()).failure.kind).toBe('missing');
  });
});
