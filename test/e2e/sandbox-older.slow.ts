import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { digest } from '../../src/core/digest.ts';
import { canConfine } from '../sandbox-support.ts';
import { hostService, sandboxProject } from './sandbox-project.ts';

const OFF = '## Execution\n- validation_sandbox: off\n\n## Sandbox\n- agents: off\n';
const LEDGER = '.git/assay/works/w/events.jsonl';

const eventsOf = (project) => project.read(LEDGER).trimEnd().split('\n').map(JSON.parse);

/** A work whose snapshot is as 0.1.0 wrote it. Without `sandbox`, that release confined nothing. */
function makeOlder(project) {
  let prev = null;
  const lines = eventsOf(project).map((event) => {
    delete event.data.spec?.workflow.sandbox;
    const line = JSON.stringify({ ...event, prev });
    prev = digest(line);
    return `${line}\n`;
  });
  const copy = 'docs/exec-plans/active/w/events.jsonl';
  project.write({ [LEDGER]: lines.join(''), [copy]: lines.join('') });
  fs.rmSync(`${project.root}/.git/assay/index-v1.sqlite`, { force: true });
  if (project.git('ls-files', copy)) {
    project.git('commit', '--amend', '--no-edit', copy);
    project.git('update-ref', 'refs/assay/w/candidate', 'HEAD');
  }
  return lines.join('');
}

describe.skipIf(!canConfine)('a work from before there were grants', () => {
  it('keeps its ledger, and runs its Setup, checks and agents confined', async (context) => {
    const project = sandboxProject(context, {
      env: { DEPLOY_TOKEN: 'decoy' },
      workflow: ({ home }) => `${OFF}\n## Setup\n- \`touch ${home}/by-setup || true\`\n`,
      check: ({ home }) => `touch ${home}/by-check 2>/dev/null || true; env | grep decoy || true`,
    });
    const agent = `${project.scratch}/bin/agent`;
    project.write({ [agent]: project.read(agent).replace('\n', '\ntouch ~/by-agent 2>/dev/null\n') });
    await project.create();
    const stored = makeOlder(project);

    expect((await project.assay('work', 'run', 'w')).issues).toEqual([]);
    expect(JSON.stringify(await project.assay('work', 'inspect', 'w'))).toContain('"sandbox":null');
    expect(['setup', 'check', 'agent'].filter((by) => project.has(`~/by-${by}`))).toEqual([]);
    expect(project.printed()).not.toContain('decoy');
    expect(project.read(LEDGER).startsWith(stored)).toBe(true);
    expect(eventsOf(project).filter(({ type }) => type === 'validation_started')).toHaveLength(3);
  });

  it.for([
    ['work', 'run'],
    ['work', 'check'],
    ['branch', 'merge'],
  ])('is told by `%s %s` which grant it lacks, though its base ran unconfined', async (command, context) => {
    const service = await hostService(context);
    const project = sandboxProject(context, { workflow: OFF, check: service.call });
    await project.lands();
    if (command[1] === 'run') await project.assay('work', 'reopen', 'w', '--finding', 'Once more.');
    makeOlder(project);
    const [calls, before] = [service.calls, eventsOf(project).length];

    const { issues } = await project.assay(...command, 'w');
    expect(issues).toMatchObject([{ code: 'sandbox_blocked', hint: expect.stringContaining('assay work amend w') }]);
    expect(JSON.stringify(issues)).toContain(`ports: ${service.port}`);
    expect(service.calls).toBe(calls);
    expect(
      eventsOf(project)
        .slice(before)
        .map(({ type }) => type),
    ).not.toContain('pass_started');
  });
});
