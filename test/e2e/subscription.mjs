// Usage: node subscription.mjs KEY CERTIFICATE COMMAND...
// Runs a command beside a scripted model and a login server that takes each refresh token once, and prints what they
// saw. It is a program of its own so that all three can share a network namespace.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { anthropicReply, startScriptedAnthropicModel } from '../../dist/lib/testing.js';

const [key, certificate, program, ...args] = process.argv.slice(2);
const { runCommand, say } = anthropicReply;

const refreshed = [];
const login = createTlsServer(
  { key: readFileSync(key), cert: readFileSync(certificate) },
  async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url !== '/v1/oauth/token') return reply(404, {});
    const token = (await json(request)).refresh_token;
    const isSpent = refreshed.includes(token);
    refreshed.push(token);
    if (isSpent) return reply(400, { error: 'invalid_grant' });
    reply(200, {
      access_token: 'new-access',
      refresh_token: 'new-refresh',
      expires_in: 28_800,
      scope: 'user:inference',
    });
  },
);
const proxy = createServer().on('connect', (_request, socket) => {
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  login.emit('connection', socket);
});
await once(proxy.listen(0, '127.0.0.1'), 'listening');

/** Works may run side by side, so each reply follows from its request. */
function step({ tools, messages }) {
  if (!tools.some(({ name }) => name === 'Bash'))
    return say({ result: 'PASS', summary: 'Read.', met: ['REQ-1'], blockers: [], test_changes: [] });
  return messages.some(({ role }) => role === 'assistant')
    ? say({ status: 'complete', summary: 'Done.', test_changes: [] })
    : runCommand('echo 42 >answer.txt');
}
const model = await startScriptedAnthropicModel(Array(20).fill(step));

const env = {
  ...process.env,
  ANTHROPIC_BASE_URL: model.url,
  HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
  NO_PROXY: '127.0.0.1',
  NODE_EXTRA_CA_CERTS: certificate,
};
execFile(program, args, { env }, (error, stdout, stderr) => {
  console.log(JSON.stringify({ failed: error !== null, output: stdout + stderr, refreshed }));
  process.exit();
});
