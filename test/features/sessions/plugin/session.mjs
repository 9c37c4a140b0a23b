// Usage: node session.mjs codex|claude MCP_SERVER PROMPT [FLAG...]
// Plays one turn through the real agent and prints what reached the scripted model. It is a program of its own so that
// the model and the agent can share a network namespace.
import { execFile } from 'node:child_process';
import { anthropicReply, modelReply, startScriptedAnthropicModel, startScriptedModel } from '../../dist/lib/testing.js';

const [agent, server, prompt, ...flags] = process.argv.slice(2);

/** What a model would copy from its context. */
const tokenIn = (request) => ({
  project_token: /project_token\W{1,20}([0-9a-f]{32})/.exec(JSON.stringify(request))?.[1],
});

const codexStatus = (request) => ({
  kind: 'item',
  item: { type: 'function_call', namespace: server, name: 'assay_status', arguments: JSON.stringify(tokenIn(request)) },
});

const AGENTS = {
  codex: {
    start: startScriptedModel,
    reply: modelReply,
    status: codexStatus,
    edit: modelReply.applyPatch('*** Add File: add.js\n+export const add = (a, b) => a + b;'),
    args: (url) => [
      'exec',
      '-s',
      'danger-full-access',
      '-c',
      'approval_policy="never"',
      '-c',
      `model_providers.scripted.base_url="${url}"`,
    ],
  },
  claude: {
    start: startScriptedAnthropicModel,
    reply: anthropicReply,
    status: (request) => anthropicReply.useTool(`${server}__assay_status`, tokenIn(request)),
    edit: anthropicReply.useTool('Write', {
      file_path: `${process.cwd()}/add.js`,
      content: 'export const add = (a, b) => a + b;\n',
    }),
    args: () => ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', `Bash,${server}`],
  },
};

const { start, reply, status, edit, args } = AGENTS[agent];
const model = await start([
  reply.runCommand('cat notes.txt'),
  reply.runCommand('git reset --hard'),
  status,
  edit,
  reply.say('Done.'),
  reply.say('I have not run the tests.'),
]);
const env = { ...process.env, ...(agent === 'claude' && { ANTHROPIC_BASE_URL: model.url }) };
execFile(agent, [...args(model.url), ...flags], { env, timeout: 120_000 }, async (error, stdout, stderr) => {
  await model.close();
  console.log(JSON.stringify({ failed: Boolean(error), output: stdout + stderr, requests: model.requests }));
}).stdin.end(prompt);
