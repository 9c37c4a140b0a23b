import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { describe, expect, it } from 'vitest';
import { inMemoryFiles } from '../../../src/adapters/in-memory/files.ts';
import { inMemoryAgent } from '../../../src/adapters/in-memory/scripted.ts';
import { NO_GRANTS } from '../../../src/core/spec/work-spec.ts';
import { Agent } from '../../../src/services/agent.ts';
import { Files } from '../../../src/services/files.ts';
import { Project } from '../../../src/services/project.ts';
import { agentConformance, plainRequest } from '../../../src/testing/conformance/agent.ts';
import { anthropicReply, applyPatch, hang, httpError, say } from '../../../src/testing/scripted-model.ts';
import { canConfine, needSandbox } from '../../sandbox-support.ts';
import { CLAUDE, CODEX, openBench, shellAgent } from './bench.ts';

/** For an adapter that finds agents by name, and not for a single agent. None may be named `absent`. */
const unknownAgentCase = {
  name: 'refuses an agent that it does not know',
  run: Effect.gen(function* () {
    const request = plainRequest({ name: 'absent', profile: null }, yield* Project, 'nothing');
    const refusal = yield* Effect.flip((yield* Agent).check(request));
    expect(refusal.code).toBe('agent_unavailable');
    expect(refusal.message).toMatch(/absent/);
  }),
};

const SHELL = shellAgent(`
  case $(cat) in
    edit) echo writing made.txt; echo > made.txt; printf done > "$ASSAY_OUTPUT" ;;
    fail) exit 3 ;;
    hang) sleep 600 ;;
  esac`);

function obeyAsModel({ input }) {
  const cue = input.at(-1).content?.[0].text;
  if (cue === undefined) return say('done');
  return {
    edit: applyPatch('*** Add File: made.txt\n+text'),
    nothing: { kind: 'item', item: { type: 'reasoning', summary: [] } },
    fail: httpError(400, { message: 'No.' }),
    hang: hang(),
  }[cue];
}

/** Claude Code asks again after an empty or unstructured reply, so the cue may not be the last thing said. */
function obeyAsAnthropicModel({ messages }) {
  const [, cue] = /"(edit|nothing|fail|hang)(?:\\n)?"/.exec(JSON.stringify(messages[0]));
  const hasReplied = messages.some(({ role }) => role === 'assistant');
  return {
    edit: hasReplied
      ? anthropicReply.say('done')
      : anthropicReply.useTool('Write', { file_path: 'made.txt', content: '' }),
    nothing: anthropicReply.say(''),
    fail: httpError(401, { message: 'No.' }),
    hang: hang(),
  }[cue];
}

const obeyInMemory = ({ prompt, cwd, onActivity }) =>
  ({
    edit: Effect.flatMap(Files, (files) => files.write(`${cwd}/made.txt`, '')).pipe(
      Effect.zipRight(onActivity('writing made.txt')),
      Effect.as({ answer: 'done' }),
    ),
    nothing: Effect.succeed({}),
    fail: Effect.succeed({ failure: { kind: 'crashed', message: 'No.', resets_at_ms: null } }),
    hang: Effect.never,
  })[prompt];

const live = (obey) => async (context, subject) => {
  if (subject === CODEX) needSandbox(context);
  return (await openBench(context, subject, Array(8).fill(obey))).layer;
};
const inMemory = () =>
  Layer.provideMerge(
    inMemoryAgent(obeyInMemory, ({ name }) => name !== 'absent'),
    Layer.merge(inMemoryFiles, Layer.succeed(Project, { checkout: '/c', directory: '', store: '/s', workspace: '/w' })),
  );

describe.concurrent.each([
  ['Codex', CODEX, live(obeyAsModel)],
  ['Claude Code', CLAUDE, live(obeyAsAnthropicModel)],
  ['command', SHELL, live(obeyAsModel)],
  ['in-memory', CODEX, inMemory],
])('%s Agent', (_, subject, openLayer) => {
  const access = { ...NO_GRANTS, network: false, agents: canConfine };
  it.for([...agentConformance({ ...subject, access }), unknownAgentCase])('$name', async ({ run }, context) =>
    Effect.runPromise(Effect.provide(Effect.scoped(run), await openLayer(context, subject))),
  );
});
