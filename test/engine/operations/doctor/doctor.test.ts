import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { failure } from '../../../../src/core/errors.ts';
import { diagnoseProject } from '../../../../src/engine/operations/doctor/doctor.ts';
import { initProject } from '../../../../src/engine/operations/project/init.ts';
import { Agent } from '../../../../src/services/agent.ts';
import { Host } from '../../../../src/services/host.ts';
import { Sandbox } from '../../../../src/services/sandbox.ts';
import { DOSSIER, fails, project } from '../../story.ts';

const CONFIG = '.assay/config.toml';

const faultsOf = (findings) =>
  findings.filter(({ level }) => level !== 'info').map(({ level, check, hint }) => hint && `${level} ${check}`);
const faults = async (files, request = {}) => faultsOf(await (await project({ files })).run(diagnoseProject(request)));

it('finds nothing amiss before or after init, and calls no model', async () => {
  const world = await project();
  expect(faultsOf(await world.run(diagnoseProject()))).toEqual([]);
  await world.run(initProject());
  expect(faultsOf(await world.run(diagnoseProject()))).toEqual([]);
  await world.write({ '.assay/schemas/config.json': null });
  expect(faultsOf(await world.run(diagnoseProject()))).toEqual(['warn install']);
  expect(world.requests).toEqual([]);
});

it('goes on past each thing that is broken', async () => {
  const files = { [CONFIG]: '[agents', '.assay/install.json': '<<<', [`${DOSSIER}/events.jsonl`]: 'junk\n' };
  expect(await faults(files)).toEqual(['fatal ledgers', 'warn install', 'fatal config', 'warn agent']);
});

it('needs an examiner that may write, once there is to be one', async () => {
  const config =
    '[agents.own]\ncommand = "x"\npermission_mode = "read_only"\n[execution_policy.examiner]\nagent = "own"\n';
  expect(await faults({ [CONFIG]: config })).not.toContain('fatal agent');
  expect(await faults({ [CONFIG]: config, 'WORKFLOW.md': '## Review\n- examine: on\n' })).toContain('fatal agent');
});

it('judges the machine', async () => {
  const host = {
    node: '20.9.0',
    platform: 'win32',
    arch: 'x64',
    home: '/home',
    homeIsShared: Effect.succeed(true),
    git: Effect.succeed('2.50.0'),
    sqlite: failure('io_failed', 'No addon.', 'Rebuild it.'),
  };
  const findings = await (await project()).run(
    Effect.provideService(diagnoseProject({ topic: 'platform' }), Host, host),
  );
  expect(faultsOf(findings)).toEqual(['fatal system', 'fatal node', 'fatal sqlite', 'warn home']);
});

it('holds a broken agent fatal only if a run would call it', async () => {
  const config = `[execution_policy.reviewer]\nagent = "claude"\n[agents.spare]\ncommand = "spare"\n`;
  const world = await project({ files: { [CONFIG]: config } });
  const check = ({ name, role }) => failure('agent_unavailable', `${name} as ${role}`, 'Log in.');
  const findings = await world.run(Effect.provideService(diagnoseProject(), Agent, { check }));
  expect(findings.filter(({ check }) => check === 'agent').map(({ level, message }) => [level, message])).toEqual([
    ['fatal', 'codex as executor'],
    ['fatal', 'claude as reviewer'],
    ['warn', 'spare as executor'],
  ]);
});

it('tries the sandbox, unless checks are to run without it', async () => {
  const broken = { probe: failure('sandbox_unavailable', 'No sandbox can start.', 'Install bubblewrap.') };
  const faultsWith = async (files) =>
    faultsOf(await (await project({ files })).run(Effect.provideService(diagnoseProject(), Sandbox, broken)));
  expect(await faultsWith({})).toEqual(['fatal sandbox']);
  expect(await faultsWith({ 'WORKFLOW.md': '## Execution\n- validation_sandbox: off\n' })).toEqual([]);
});

it('takes one read-only turn for each model, when asked', async () => {
  const world = await project({
    files: { 'WORKFLOW.md': '## Execution\n- model: big\n\n## Review\n- model: small\n' },
    reviewer: [{ answer: { ok: true } }, fails('quota')],
  });
  const findings = await world.run(diagnoseProject({ modelCheck: true }));
  expect(findings.filter(({ check }) => check === 'model')).toMatchObject([
    { level: 'info' },
    { level: 'fatal', message: 'codex with small gave no answer (quota): The provider said no.' },
  ]);
  expect(world.requests.map(({ role, model }) => `${role} ${model}`)).toEqual(['reviewer big', 'reviewer small']);
});

it('warns of each loosened defence without showing a secret, and fails closed on a bad profile', async () => {
  const files = {
    'WORKFLOW.md': '## Execution\n- clean_room: off\n\n## Guard Modules\n- test_integrity: off\n',
    [CONFIG]: '[agents.codex]\nargs = ["--yolo"]\n[notify]\nwebhook = "https://example.com/hush"\n',
  };
  const findings = await (await project({ files })).run(diagnoseProject({ topic: 'security' }));
  expect(faultsOf(findings)).toEqual(['warn guards', 'warn isolation', 'warn profiles', 'warn secrets']);
  expect(JSON.stringify(findings)).not.toContain('hush');
  expect(await faults({}, { topic: 'security' })).toEqual([]);
  const unclear = { [CONFIG]: '[agents.codex]\npermission_mode = "maybe"\n' };
  expect(await faults(unclear, { topic: 'security' })).toContain('fatal config');
});
