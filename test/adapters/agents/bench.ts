import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { agentLayer } from '../../../src/adapters/agents/layer.ts';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { runnerLayer } from '../../../src/adapters/process/runner.ts';
import { sandboxLayer } from '../../../src/adapters/sandbox/index.ts';
import { NO_GRANTS } from '../../../src/core/spec/work-spec.ts';
import { Agent } from '../../../src/services/agent.ts';
import { Home } from '../../../src/services/home.ts';
import { Project } from '../../../src/services/project.ts';
import { plainRequest } from '../../../src/testing/conformance/agent.ts';
import {
  createClaudeHome,
  createCodexHome,
  startScriptedAnthropicModel,
  startScriptedModel,
} from '../../../src/testing/scripted-model.ts';
import { canConfine } from '../../sandbox-support.ts';

export const INSTALLED_PROGRAMS = fileURLToPath(new URL('../../../node_modules/.bin', import.meta.url));

export const CODEX = { name: 'codex', profile: null };
export const CLAUDE = { name: 'claude', profile: null };

/** Throws if the project's own copy is absent, since PATH would then lead on to the machine's. */
export function createOwnClaudeHome(options) {
  fs.accessSync(`${INSTALLED_PROGRAMS}/claude`, fs.constants.X_OK);
  return createClaudeHome(options);
}

export const shellAgent = (script, ...args) => ({
  name: 'mine',
  profile: { command: 'sh', args: ['-c', script, 'mine', ...args], permission_mode: 'workspace_write' },
});

/** A scratch project, a scripted model and the live agents, all gone when the test ends. */
export async function openBench({ onTestFinished }, subject, steps = []) {
  const top = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/assay-agent-`));
  const project = {
    checkout: `${top}/my répo`,
    directory: '',
    store: `${top}/git/assay`,
    workspace: `${top}/workspace`,
  };
  const bin = `${top}/bin`;
  for (const folder of [project.checkout, bin]) fs.mkdirSync(folder);
  const [startModel, createHome] =
    subject === CLAUDE ? [startScriptedAnthropicModel, createOwnClaudeHome] : [startScriptedModel, createCodexHome];
  const model = await startModel(steps);
  onTestFinished(async () => {
    await model.close();
    fs.rmSync(top, { recursive: true });
  });
  const home = { home: `${top}/home`, modelUrl: model.url, programFolders: [INSTALLED_PROGRAMS, bin] };
  const env = { ...(await createHome(home)), TZ: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const layer = agentLayer(env).pipe(
    Layer.provide(Layer.merge(runnerLayer(env), sandboxLayer)),
    Layer.provide(Layer.succeed(Home, { folder: `${top}/assay-home`, project: 'workspace', env })),
    Layer.provideMerge(Layer.merge(filesLayer, Layer.succeed(Project, project))),
  );
  const call = (use) => Effect.runPromise(Effect.provide(Effect.flatMap(Agent, use), layer));
  const activities = [];
  const request = {
    ...plainRequest(subject, project, 'Do the work.'),
    access: { ...NO_GRANTS, network: false, agents: canConfine },
    onActivity: (line) => Effect.sync(() => void activities.push(line)),
  };
  return {
    ...{ project, cwd: project.checkout, bin, model, env, layer, request, activities, call },
    run: (changes = {}) => call((agent) => agent.run({ ...request, ...changes })),
    /** The error of `check`, or `null`. */
    refusal: (changes = {}) => call((agent) => Effect.merge(Effect.as(agent.check({ ...request, ...changes }), null))),
  };
}
