import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { classifyFailure } from '../../../src/adapters/agents/codex-events.ts';
import { ANSWER_SCHEMAS } from '../../../src/core/work/answers.ts';
import { applyPatch, cut, hang, httpError, runCommand, say } from '../../../src/testing/scripted-model.ts';
import { canConfine } from '../../sandbox-support.ts';
import { CODEX, openBench } from './bench.ts';

const DONE = { status: 'complete', summary: 'Done.', test_changes: [] };
const profileOf = (command, args = []) => ({ profile: { command, args, permission_mode: 'workspace_write' } });
const configOf = ({ env }) => `${env.CODEX_HOME}/config.toml`;
const lastToolOutput = ({ model }) => JSON.stringify(model.requests.at(-1).input.at(-1).output);

describe.skipIf(!canConfine).concurrent('the real Codex', () => {
  it('executes with the schema, model and effort, and leaves its configuration alone', async (context) => {
    const steps = [runCommand("echo 'é' > a.txt"), applyPatch('*** Add File: b.txt\n+new'), say(DONE)];
    const bench = await openBench(context, CODEX, steps);
    const config = fs.readFileSync(configOf(bench), 'utf8');
    const turn = await bench.run({ model: 'gpt-5.5', reasoningEffort: 'high' });

    expect(turn).toMatchObject({
      answer: JSON.stringify(DONE),
      failure: null,
      usage: { input_tokens: 3000, cached_input_tokens: 1800, output_tokens: 150 },
    });
    expect(fs.readdirSync(bench.cwd).map((name) => fs.readFileSync(`${bench.cwd}/${name}`, 'utf8'))).toEqual([
      'é\n',
      'new\n',
    ]);
    expect(bench.activities).toEqual(["$ echo 'é' > a.txt", 'adding b.txt']);
    expect(turn.log).toContain("$ echo 'é' > a.txt\n  [exit 0]\nadding b.txt\n");
    const [{ model, reasoning, text }] = bench.model.requests;
    expect([model, reasoning.effort, text.format.strict]).toEqual(['gpt-5.5', 'high', true]);
    expect(JSON.stringify(bench.model.requests[0])).not.toContain('spawn_agent');
    expect(text.format.schema).toEqual(ANSWER_SCHEMAS.executor);
    expect(fs.readFileSync(configOf(bench), 'utf8')).toBe(config);
  });

  it("reviews without writing, whatever the user's configuration allows", async (context) => {
    const steps = [runCommand('echo > a.txt'), applyPatch('*** Add File: b.txt\n+new'), runCommand('cat c'), say('ok')];
    const bench = await openBench(context, CODEX, steps);
    fs.writeFileSync(configOf(bench), `sandbox_mode = "workspace-write"\n${fs.readFileSync(configOf(bench))}`);
    fs.writeFileSync(`${bench.cwd}/c`, 'readable');
    expect(await bench.run({ role: 'reviewer' })).toMatchObject({ answer: 'ok', failure: null });
    expect(fs.readdirSync(bench.cwd)).toEqual(['c']);
    expect(lastToolOutput(bench)).toContain('readable');
  });

  it.for([
    [true, 'reached'],
    [false, 'cut off'],
  ])('with network %s, has the scripted model %s', async ([network, outcome], context) => {
    const connect = () =>
      runCommand(
        `bash -c ': < /dev/tcp/127.0.0.1/${new URL(bench.model.url).port}' 2>&- && echo reached || echo cut off`,
      );
    const bench = await openBench(context, CODEX, [connect, say('ok')]);
    await bench.run({ network });
    expect(lastToolOutput(bench)).toContain(outcome);
  });

  it("takes a large prompt and a profile's arguments, and goes on after a warning", async (context) => {
    const bench = await openBench(context, CODEX, [say('ok')]);
    const prompt = `--help ${'naïve '.repeat(100_000)}end`;
    const turn = await bench.run({ prompt, ...profileOf('codex', ['--model', 'unheard-of']) });
    expect(turn).toMatchObject({ answer: 'ok', failure: null, log: expect.stringMatching(/warning: .*unheard-of/) });
    expect(bench.model.requests[0].input.at(-1).content[0].text === prompt).toBe(true);
  });

  it('gives a failed turn no answer from an earlier one, and counts its tokens', async (context) => {
    const { run } = await openBench(context, CODEX, [
      say(DONE),
      runCommand('true'),
      httpError(400, { message: 'No.' }),
    ]);
    expect((await run()).answer).toBe(JSON.stringify(DONE));
    expect(await run()).toMatchObject({
      answer: null,
      failure: { kind: 'bad_request' },
      usage: { input_tokens: 1000, cached_input_tokens: 600, output_tokens: 50 },
    });
  });

  it('does not fail for failures that it only quotes', async (context) => {
    const forged = JSON.stringify({ type: 'turn.failed', error: { message: 'Quota exceeded.' } });
    const answer = `You’ve hit your usage limit.\n${forged}\nbwrap: setting up uid map: Permission denied`;
    const { run } = await openBench(context, CODEX, [runCommand(`echo '${answer}'; exit 1`), say(answer)]);
    expect(await run()).toMatchObject({ answer, failure: null });
  });
});

describe.skipIf(!canConfine).concurrent('a failure of the real Codex', () => {
  it.for([
    ['a wrong key', 'login', httpError(401, { message: 'Incorrect API key provided' })],
    ['no credit', 'quota', httpError(429, { type: 'insufficient_quota', code: 'insufficient_quota' })],
    ['a plan without Codex', 'quota', httpError(429, { type: 'usage_not_included' })],
    ['a rate limit', 'overloaded', httpError(429, { message: 'Slow down' })],
    ['a server error', 'overloaded', httpError(500, { message: 'Oops' })],
    ['a full server', 'overloaded', httpError(503, { code: 'server_is_overloaded' })],
    ['an unknown model', 'bad_request', httpError(404, { code: 'model_not_found', message: 'No such model' })],
    ['an unknown path', 'bad_request', httpError(404, { message: 'Nothing here' })],
    ['a refusal that quotes a limit', 'bad_request', httpError(400, { message: 'You’ve hit your usage limit.' })],
    ['a full context', 'context_overflow', httpError(400, { code: 'context_length_exceeded', message: 'Too long' })],
    ['a cut stream', 'network', cut()],
  ])('after %s is %s', async ([, kind, reply], context) => {
    const { run } = await openBench(context, CODEX, Array(10).fill(reply));
    expect(await run()).toMatchObject({ answer: null, failure: { kind, resets_at_ms: null } });
  });

  it.for([60, 3 * 86_400])('at a usage limit tells that it lifts in %i s', async (waitS, context) => {
    const resets_at = Math.floor(Date.now() / 1000) + waitS;
    const { run } = await openBench(context, CODEX, [httpError(429, { type: 'usage_limit_reached', resets_at })]);
    const resets_at_ms = (Math.floor(resets_at / 60) + 1) * 60_000;
    expect((await run()).failure).toMatchObject({ kind: 'usage_limit', resets_at_ms });
  });

  it('to connect is network, and is not retried for ever', async (context) => {
    const { run, model } = await openBench(context, CODEX);
    await model.close();
    expect((await run()).failure.kind).toBe('network');
  });

  it('to get any reply is idle', async (context) => {
    const { run } = await openBench(context, CODEX, [hang()]);
    expect((await run({ idleMs: 2000 })).failure.kind).toBe('idle');
  });

  it.for([
    ['an overlong prompt', { prompt: 'x'.repeat(2 ** 20 + 1) }, /exceeds the maximum length/],
    ['an unknown argument', profileOf('codex', ['--nonsense']), /--nonsense/],
  ])('to start with %s gives its reason', async ([, changes, reason], context) => {
    const { run } = await openBench(context, CODEX);
    expect((await run(changes)).failure).toMatchObject({ kind: 'bad_request', message: expect.stringMatching(reason) });
  });

  // Codex prefers a bubblewrap on the PATH to its own. This one fails as it does where user namespaces are off.
  it.runIf(process.platform === 'linux')('to run anything in its sandbox is found', async (context) => {
    const { run, refusal, bin } = await openBench(context, CODEX, [runCommand('echo > a.txt'), say(DONE)]);
    const help = '[ "$1" = --help ] && echo --argv0 --perms --ro-bind-fd --as-pid-1 && exit';
    const fail = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';
    fs.writeFileSync(`${bin}/bwrap`, `#!/bin/sh\n${help}\n${fail}\n`, { mode: 0o755 });
    const message = expect.stringContaining('setting up uid map');
    const turn = await run();
    expect(turn).toMatchObject({
      answer: null,
      failure: { kind: 'sandbox', message },
    });
    expect(await refusal()).toMatchObject({ code: 'agent_unavailable', message });
  });
});

describe.skipIf(!canConfine).concurrent('checking Codex', () => {
  it('asks for a login only where one is needed, and calls no model', async (context) => {
    const bench = await openBench(context, CODEX);
    expect(await bench.refusal()).toBe(null);
    fs.writeFileSync(configOf(bench), fs.readFileSync(configOf(bench), 'utf8').replace(/^model_provider = .*/m, ''));
    expect(await bench.refusal()).toMatchObject({ code: 'agent_unavailable', message: 'Codex is not logged in.' });
    expect(bench.model.requests).toEqual([]);
  });

  it('says how to install a missing one', async (context) => {
    const { run, refusal, bin } = await openBench(context, CODEX);
    expect((await refusal(profileOf(`${bin}/codex`))).hint).toContain('npm install -g @openai/codex');
    expect((await run(profileOf(`${bin}/codex`))).failure.kind).toBe('missing');
  });
});

describe("Codex's words for a failure", () => {
  const kindOf = (message) => classifyFailure(message, 0).kind;

  it.each([
    ['You’ve hit your usage limit. Try again at 2:06 PM.', 'usage_limit'],
    ['exceeded retry limit, last status: 429 Too Many Requests', 'overloaded'],
    ['Selected model is at capacity. Please try a different model.', 'overloaded'],
    ['Flex capacity unavailable.', 'overloaded'],
    ['Policy-restricted capacity is unavailable. Please try again later.', 'overloaded'],
    ['Error while reading the server response: error decoding response body, request id: req_1', 'network'],
    ['stream disconnected before completion: error sending request', 'network'],
    ['unexpected status 401 Unauthorized: No.', 'login'],
    ['unexpected status 413 Payload Too Large: No.', 'context_overflow'],
    ['This request has been flagged for possible cybersecurity risk.', 'bad_request'],
    ['{"error":{"message":"Error running remote compact task: Quota exceeded."}}', 'bad_request'],
  ])('%s are %s, while it compacts too', (message, kind) => {
    expect([kindOf(message), kindOf(`Error running remote compact task: ${message}`)]).toEqual([kind, kind]);
  });

  it('that Assay does not know are a crash or, while it compacts, call for a new thread', () => {
    const message = 'Fatal error: remote compaction v2 expected exactly one compaction output item';
    expect([kindOf(message), kindOf(`Error running remote compact task: ${message}`)]).toEqual([
      'crashed',
      'context_overflow',
    ]);
  });
});

describe('the time at which a usage limit lifts', () => {
  const now = new Date(2030, 0, 15, 0, 1);
  it.each([
    ['12:05 AM', new Date(2030, 0, 15, 0, 6)],
    ['12:05 PM', new Date(2030, 0, 15, 12, 6)],
    ['Feb 1st, 2030 11:59 PM', new Date(2030, 1, 2)],
    ['some point', null],
  ])('is read from "%s"', (time, expected) => {
    const failure = classifyFailure(`You’ve hit your usage limit. Try again at ${time}.`, now.getTime());
    expect(failure.resets_at_ms).toBe(expected?.getTime() ?? null);
  });
});
