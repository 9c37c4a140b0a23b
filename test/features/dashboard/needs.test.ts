import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { ASSAY } from '../../../src/cli/program.ts';
import { commandNamed } from '../../../src/commands/frame/command.ts';
import { parse, route } from '../../../src/commands/frame/parse.ts';
import { approveWork } from '../../../src/engine/operations/work/amend.ts';
import { approveCampaign, initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { actionsOn } from '../../../src/features/dashboard/model/needs.ts';
import { answerTo } from '../../../src/features/dashboard/operations/answers.ts';
import { project, says } from '../../engine/story.ts';
import { declares, OLD_TEST, PINNED, REWRITE, requested, runSuite } from '../../engine/suite.ts';

/** Throws if the program would refuse it. */
function parsed(command) {
  const { name, rest } = route(ASSAY, command.split(' ').slice(1));
  Effect.runSync(parse(commandNamed(ASSAY, name), rest));
  return command;
}

it('a campaign needs one thing at each step from its plan to its merge', async () => {
  const features = ['a', 'b'].map((id) => ({ id, name: `Add ${id}`, verification: { command: 'npm test' } }));
  const turns = {
    planner: { answer: { features } },
    reviewer: { answer: { result: 'PASS', met: ['REQ-1'] } },
    a: says('complete', 'Done.', { 'a.txt': 'x\n' }),
    b: declares(REWRITE, OLD_TEST),
  };
  const world = await project({
    files: PINNED,
    programs: { 'npm test': runSuite },
    agent: ({ role, featureId }) => turns[role] ?? turns[featureId],
  });
  const after = async (step) => {
    await world.run(step);
    const { needs } = await world.run(answerTo('overview', {}));
    return needs.map(({ kind, command }) => `${kind}: ${parsed(command)}`);
  };

  expect(await after(initCampaign({ goal: 'Add', name: 'c' }))).toEqual(['approval: assay campaign approve --name c']);
  expect(await after(approveCampaign())).toEqual([]);
  expect(await after(runCampaign({ max_iterations: 1 }))).toEqual(['blocked: assay campaign run --name c']);
  expect(await after(runCampaign({ max_iterations: 9 }))).toEqual([
    'approval: assay work approve c-b --guard test_integrity --reason TEXT',
  ]);
  expect(await after(approveWork('c-b', { guard: 'test_integrity', reason: 'Fine.' }))).toEqual([
    'ready: assay campaign transition --name c --feature-id b --to done',
  ]);
  expect(await after(runCampaign())).toEqual(['ready: assay branch merge --campaign c']);
  expect(await after(mergeCampaign())).toEqual([]);
});

it('offers for a work only the commands that fit its status', async () => {
  const { view } = await requested();
  const verbs = (status) => actionsOn({ ...view, status }).map(({ command }) => parsed(command).split(' ')[2]);
  expect(verbs('awaiting_approval')).toEqual(['approve', 'reopen', 'abandon', 'report']);
  expect(verbs('running')).toEqual(['log', 'stop', 'report']);
  expect(verbs('merged')).toEqual(['archive', 'report']);
});
