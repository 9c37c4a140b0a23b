import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { describe, it, vi } from 'vitest';
import { startupAdvice } from '../../../src/adapters/agents/codex-sandbox.ts';
import { canConfine } from '../../sandbox-support.ts';
import { openCodex, shell } from './codex-bench.ts';

/** A service of the host that speaks first, and returns what it was sent only once the caller has finished. */
async function echoService({ onTestFinished }) {
  const service = { port: 0, open: 0 };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    service.open++;
    socket.write('hello');
    socket.on('data', (chunk) => chunks.push(chunk)).on('end', () => socket.end(Buffer.concat(chunks)));
    socket.on('error', () => {}).on('close', () => service.open--);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(service, { port: server.address().port });
}

/** Makes many calls at once, and prints how many came back whole. */
const CALLS = `
const [port, calls, bytes] = process.argv.slice(2).map(Number);
Promise.all(Array.from({ length: calls }, async () => {
  const sent = require('crypto').randomBytes(bytes);
  const heard = await require('net').connect(port, 'localhost').end(sent).toArray();
  return Buffer.concat(heard).equals(Buffer.concat([Buffer.from('hello'), sent]));
})).then((whole) => console.log(String(whole.filter(Boolean).length)), ({ code }) => console.log(code));`;

describe.runIf(canConfine && process.platform === 'linux').concurrent("Codex's commands", () => {
  it.for(['/bin/bash', '/bin/zsh'].filter(fs.existsSync))(
    'in %s reach a granted port of the host, and no other',
    async (program, context) => {
      const { run, serve, checkout } = await openCodex(context);
      const [granted, other] = [await echoService(context), await serve()];
      fs.writeFileSync(`${checkout}/call.js`, CALLS);
      const commands = [`node call.js ${granted.port} 3 4000000`, `node call.js ${other.port} 1 1`, 'true & wait'];
      const { outputs } = await run(
        commands.map((command) => shell(`${command}; echo $?`, { shell: program })),
        { policy: { ports: [granted.port] } },
      );
      context.expect([outputs, other.requests]).toEqual([['3\n0', 'ECONNREFUSED\n0', '0'], []]);
    },
  );

  it('in sh reach it too, if they begin as the prompt says', async (context) => {
    const { run, root, checkout } = await openCodex(context);
    const { port } = await echoService(context);
    fs.writeFileSync(`${checkout}/call.js`, CALLS);
    const advice = (program) => startupAdvice({ role: 'executor', exchange: `${root}/workspace/exchange` }, program);
    const [, start] = advice('/bin/sh').split('`');
    const steps = ['/bin/sh', '/bin/bash'].map((program) =>
      shell(`${start} node call.js ${port} 1 1`, { shell: program }),
    );
    const { outputs } = await run(steps, { policy: { ports: [port] } });
    context.expect(advice('/bin/bash')).toBe('');
    context.expect(outputs).toEqual(['1', '1']);
  });

  it('share a port while they run side by side, and leave nothing open', async (context) => {
    const { run, checkout, root } = await openCodex(context);
    const service = await echoService(context);
    fs.writeFileSync(`${checkout}/call.js`, CALLS);
    const calls = `node call.js ${service.port} 100 10000`;
    const until = (file) => `until [ -s ${file} ]; do sleep 0.05; done`;
    const { outputs } = await run(
      [
        shell(`exec 3</dev/tcp/127.0.0.1/${service.port}; ${until('go')}; ${calls} >first; sleep 600`, {
          yield_time_ms: 250,
        }),
        shell(`echo >go; bash -c '${calls}'; ${until('first')}; cat first`),
      ],
      { policy: { ports: [service.port] } },
    );
    context.expect(outputs[1]).toBe('100\n100');
    context.expect(fs.existsSync(`${root}/workspace/exchange/ports`)).toBe(false);
    await vi.waitFor(() => context.expect(service.open).toBe(0), 20_000);
  });

  it('are hung up on where nothing listens on a granted port', async (context) => {
    const { run } = await openCodex(context);
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    const running = run([shell(`cat </dev/tcp/127.0.0.1/${port}; echo ended`)], { policy: { ports: [port] } });
    server.close();
    context.expect((await running).outputs).toEqual(['ended']);
  });
});
