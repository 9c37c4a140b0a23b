import * as fs from 'node:fs';
import { createServer } from 'node:http';
import * as Effect from 'effect/Effect';
import { codexAgent } from '../../../src/adapters/agents/codex.ts';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { runnerLayer } from '../../../src/adapters/process/runner.ts';
import { Files } from '../../../src/services/files.ts';
import { Project } from '../../../src/services/project.ts';
import { Runner } from '../../../src/services/runner.ts';
import { plainRequest } from '../../../src/testing/conformance/agent.ts';
import { createCodexHome, say, startScriptedModel } from '../../../src/testing/scripted-model.ts';
import { CODEX, INSTALLED_PROGRAMS } from './bench.ts';

export const write = (path) => ({ path, access: 'write' });

/** A command as a model gives it, for bash whatever the account's shell is, with the choice of a login shell left to Codex. */
export const shell = (cmd, more = {}) => ({
  kind: 'item',
  item: {
    type: 'function_call',
    name: 'exec_command',
    arguments: JSON.stringify({ cmd, shell: '/bin/bash', yield_time_ms: 30_000, ...more }),
  },
});

/** The real Codex under a policy of the test's own making, in a scratch folder under `parent`. */
export async function openCodex({ onTestFinished }, parent = '/var/tmp') {
  const root = fs.realpathSync(fs.mkdtempSync(`${parent}/assay-codex-`));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const folder = (name) => {
    fs.mkdirSync(`${root}/${name}`, { recursive: true });
    return `${root}/${name}`;
  };
  const [checkout, home, bin, tmp] = ['my répo', 'home', 'bin', 'tmp'].map(folder);
  const project = { checkout, directory: '', store: `${root}/store`, workspace: `${root}/workspace` };

  /** A server of the host, on a port or a socket, that notes each request. */
  async function serve(socket?) {
    const requests = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await new Promise((resolve) => server.listen(socket ?? { port: 0, host: '127.0.0.1' }, resolve));
    onTestFinished(() => void server.close());
    const { port } = server.address();
    return { requests, port, url: `http://127.0.0.1:${port}` };
  }

  /** One turn. `outputs` is what the model was told of each step. */
  async function run(steps, { policy = {}, request = {}, env: more = {}, config = '' } = {}) {
    const model = await startScriptedModel([...steps, say('ok')]);
    onTestFinished(model.close);
    const programFolders = [bin, INSTALLED_PROGRAMS];
    const env = { ...(await createCodexHome({ home, modelUrl: model.url, programFolders })), ...more };
    fs.appendFileSync(`${env.CODEX_HOME}/config.toml`, `\n${config}`);
    const turn = await Effect.all([Runner, Files]).pipe(
      Effect.flatMap(([runner, files]) =>
        codexAgent(env, runner, files).run(
          { ...plainRequest(CODEX, project, 'Do the work.'), ...request },
          {
            ports: [],
            ...policy,
            env: { TMPDIR: tmp, ...policy.env },
            rules: [write(tmp), ...(policy.rules ?? [])],
          },
        ),
      ),
      Effect.provide([runnerLayer(env), filesLayer]),
      Effect.provideService(Project, project),
      Effect.runPromise,
    );
    if (turn.failure) throw new Error(turn.failure.message);
    const results = model.requests.at(-1).input.filter(({ type }) => type?.endsWith('_call_output'));
    return {
      log: turn.log,
      outputs: results.map(({ output }) =>
        String(output)
          .replace(/^.*?Output:\n/s, '')
          .trim(),
      ),
    };
  }

  return { root, checkout, home, bin, tmp, folder, serve, run };
}
