import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { adaptProposal } from '../../../src/engine/operations/work/adapt-proposal.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { escalateWork } from '../../../src/features/scouts/operations/scouts.ts';
import { Lock } from '../../../src/services/lock.ts';
import { approves, BRIEF, bluffs, CONTRACT, created, fails, fixes, ID, project, ran } from '../story.ts';

describe('an escalation', () => {
  const stuck = (files = {}) => ran({ files, executor: [bluffs()], options: { max_iterations: 1 } });

  it('sees the failures, and is heard until a pass has finished', async () => {
    const world = await stuck({
      '.assay/config.toml': '[execution_policy.escalate]\nmodel = "large"\nreasoning_effort = "high"',
    });
    world.script('escalation', { answer: 'ROOT-CAUSE' });
    await world.run(escalateWork(ID, { reasoning_effort: 'xhigh' }));
    const asked = world.requests.at(-1);
    expect(asked).toMatchObject({ role: 'escalation', model: 'large', reasoningEffort: 'xhigh' });
    expect(asked.prompt).toMatch(/sum\(2, 3\) is not 5[\s\S]*a \* b/);

    world.script('executor', fails('overloaded'), bluffs('a / b'), fixes());
    await world.run(runWork(ID, { max_iterations: 5 }));
    expect(world.requests.slice(-4).map(({ prompt }) => prompt.includes('ROOT-CAUSE'))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  it('is refused while the checkout is busy', async () => {
    const world = await stuck();
    const meanwhile = Effect.flatMap(Lock, (lock) => lock.hold('/repo', 'another run'));
    expect(await world.codes(Effect.scoped(Effect.andThen(meanwhile, escalateWork(ID))))).toEqual(['checkout_busy']);
  });
});

describe('adapting a proposal', () => {
  const request = { source: { file: 'raw.md', text: '## Milestone 1\nMake sum add.' }, outputDir: '/repo/out' };
  const good = { answer: { brief: BRIEF, contract: CONTRACT }, usage: approves.usage };
  const staged = { ...good, answer: { brief: BRIEF, contract: `## Milestone 1\n${CONTRACT}` } };

  it('needs no work, and feeds the errors back once', async () => {
    const world = await project();
    world.script('adapter', staged, good);
    expect((await world.run(adaptProposal(request))).usage.output_tokens).toBe(200);
    expect(world.requests[1].prompt).toMatch(/Completion\.md:1: .*milestones/);
    expect(await world.files('/repo/out')).toEqual({ 'Prompt.md': BRIEF, 'Completion.md': CONTRACT });
  });

  it.each([staged, { answer: 'Sure!' }, { answer: { brief: BRIEF, contract: '' } }])(
    'writes nothing after two unusable answers',
    async (turn) => {
      const world = await project();
      world.script('adapter', turn, turn);
      expect(await world.codes(adaptProposal(request))).toEqual(['agent_unavailable']);
      expect(await world.files('/repo/out')).toEqual({});
    },
  );

  it('replaces a file only by force, and masks secrets without breaking the answer', async () => {
    const world = await project({ files: { 'out/Prompt.md': 'Mine.' } });
    expect(await world.codes(adaptProposal(request))).toEqual(['invalid_input']);
    world.script('adapter', { answer: { brief: 'token=abcdef\nNext "line"', contract: CONTRACT } });
    await world.run(adaptProposal({ ...request, force: true }));
    expect((await world.files('/repo/out'))['Prompt.md']).toBe('token=[redacted]\nNext "line"\n');
  });
});

describe('the execution policy', () => {
  const table = (name, ...lines) => `[execution_policy.${name}]\n${lines.join('\n')}\n`;
  const DEFAULT = table('default', 'model = "base"', 'reasoning_effort = "low"');
  const REVIEW = table('task_review', 'model = "judge"');

  it.each([
    ['', DEFAULT + REVIEW, '', 'codex base low', 'codex judge low'],
    ['', DEFAULT + REVIEW, table('reviewer', 'reasoning_effort = "high"'), 'codex base low', 'codex judge high'],
    ['## Execution\n- model: mine', DEFAULT, '', 'codex mine low', 'codex mine low'],
    ['## Execution\n- model: mine', REVIEW + table('executor', 'model = "x"'), '', 'codex mine -', 'codex judge -'],
    ['## Review\n- model: none', DEFAULT + REVIEW, '', 'codex base low', 'codex - low'],
    ['## Review\n- agent: claude', DEFAULT, '', 'codex base low', 'claude - -'],
    ['', DEFAULT + table('reviewer', 'agent = "claude"', 'model = "opus"'), '', 'codex base low', 'claude opus -'],
    [
      '## Execution\n- agent: codex',
      table('default', 'agent = "claude"', 'model = "opus"'),
      '',
      'codex - -',
      'codex - -',
    ],
    ['', table('executor', 'agent = "claude"'), '', 'claude - -', 'claude - -'],
    ['', `${DEFAULT}agent = "codex"`, table('default', 'agent = "claude"'), 'claude - -', 'claude - -'],
  ])('%j with %j and %j', async (workflow, shared, local, ...expected) => {
    const files = { 'WORKFLOW.md': workflow, '.assay/config.toml': shared, '.assay/config.local.toml': local };
    const { execution, review } = (await (await created({ files })).history()).work.spec.workflow;
    const cast = [execution, review].map(
      (role) => `${role.agent} ${role.model ?? '-'} ${role.reasoning_effort ?? '-'}`,
    );
    expect(cast).toEqual(expected);
  });

  it('is fixed when a work is created, and gives way to a flag', async () => {
    const world = await created({
      files: { '.assay/config.toml': DEFAULT },
      executor: [fixes()],
      reviewer: [approves],
    });
    await world.commit('main', { '.assay/config.toml': table('default', 'model = "later"') });
    await world.run(runWork(ID, { review_model: 'flagged' }));
    expect(world.requests.map(({ model }) => model)).toEqual(['base', 'flagged']);
  });
});
