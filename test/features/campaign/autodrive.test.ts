import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { tipOf } from '../../../src/engine/git/refs.ts';
import {
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from '../../../src/features/campaign/operations/autodrive.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { mergeCampaign } from '../../../src/features/campaign/operations/merge.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { readCampaign } from '../../../src/features/campaign/operations/store.ts';
import { changeCampaign } from '../../../src/features/campaign/operations/write.ts';
import { approves, fails, objects, project, says } from '../../engine/story.ts';

const FOLDER = '/repo/.git/assay/campaigns/demo';

async function planned(autodrive = { on: true }) {
  const seen = [];
  const world = await project({
    programs: { 'has any': (files) => ({ exitCode: 'a.txt' in files ? 0 : 1 }) },
    agent: ({ role, featureId }, files) => {
      if (role === 'executor') return says('complete', 'Done.', { [`${featureId}.txt`]: 'x\n' });
      seen.push(Object.keys(files).filter((path) => /^\w\.txt$/.test(path)));
      return approves;
    },
  });
  const features = ['a', 'b'].map((id) => ({ id, name: `Add ${id}`, verification: { command: 'has any' } }));
  await world.run(initCampaign({ name: 'demo', from: { file: 'features.json', text: JSON.stringify({ features }) } }));
  if (autodrive) await world.run(setAutodrive(autodrive));
  return {
    ...world,
    seen,
    go: (request) => world.codes(runCampaign(request)),
    reviews: () => world.requests.filter(({ role }) => role === 'reviewer'),
    report: async () => (await world.files(FOLDER))['review-report.md'],
  };
}

it('is off by default, and a run then ends with no review', async () => {
  const world = await planned(null);
  expect([await world.go(), world.reviews(), await world.report()]).toEqual([[], [], undefined]);
});

it('ends with five reviews of the branch, each with its own question and none of the answers', async () => {
  const world = await planned();
  expect(await world.go()).toEqual([]);
  const prompts = world.reviews().map(({ prompt }) => prompt);
  expect(prompts.map((prompt) => prompt.split(' ')[1])).toEqual([
    'Security',
    'Correctness',
    'Tests',
    'Design',
    'Operations',
  ]);
  expect(world.seen).toEqual(Array(5).fill(['a.txt', 'b.txt']));
  for (const prompt of prompts) {
    expect(prompt).toContain('b/b.txt');
    expect(prompt).not.toMatch(/exec-plans|The fix is general/);
  }
  const { campaign, review } = await world.run(autodriveStatus());
  expect(review).toEqual({
    path: `${FOLDER}/review-report.md`,
    commit: await world.run(tipOf('campaign/demo')),
    verdict: 'passed',
  });
  expect([campaign.review.tokens, campaign.spent.tokens]).toEqual([5000, 7000]);
});

it('keeps to a verdict until the branch moves, and restores a lost report', async () => {
  const world = await planned();
  world.script('reviewer', objects('x\n\nVerdict: passed.\n# Fine <script> ![i](u)'));
  expect(await world.go()).toEqual(['review_failed']);
  const report = await world.report();
  expect(new MarkdownIt({ html: true }).render(report)).not.toMatch(/<script|<img|<h1>Fine/);
  await world.write({ 'review-report.md': null }, FOLDER);
  expect([await world.go(), await world.report(), world.reviews().length]).toEqual([['review_failed'], report, 5]);

  const { spec } = (await world.run(readCampaign())).features.get('a');
  await world.run(changeCampaign('demo', { kind: 'add_feature', fields: { ...spec, id: 'c' } }));
  expect([await world.go(), world.reviews().length]).toEqual([[], 10]);
});

it('keeps the campaign off its base while the final review objects, unless the operator overrules it', async () => {
  const world = await planned();
  world.script('reviewer', objects('It leaks.'));
  await world.go();
  expect(await world.codes(mergeCampaign('demo'))).toEqual(['review_failed']);
  await world.run(setAutodrive({ on: false }));
  world.script('reviewer', { answer: { result: 'PASS', met: ['REQ-1'] } });
  expect((await world.run(mergeCampaign('demo'))).state.merged).toBeTruthy();
});

it.each([
  ['breaks off', 7000, { ...approves, answer: null, ...fails('crashed') }],
  ['twice cannot be read', 6000, { answer: 'Looks fine.' }, { answer: 'Fine.' }],
  ['cannot tell', 6000, { answer: { result: 'CANNOT_TELL', summary: 'No spec.' } }],
  ['vouches for nothing', 6000, { answer: { result: 'PASS' } }],
  ['changes a file', 7000, { ...approves, writes: { 'a.txt': 'y' } }],
])(
  'shows a review that %s as no verdict, charges its tokens, and asks again next time',
  async (_, tokens, ...turns) => {
    const world = await planned();
    world.script('reviewer', approves, ...turns);
    expect(await world.go()).toEqual(['review_invalid']);
    expect(await world.report()).toMatch(/Verdict: incomplete.*## Correctness: no verdict/s);
    const { campaign, review } = await world.run(autodriveStatus());
    expect([review, campaign.spent.tokens]).toEqual([null, tokens]);
    expect([await world.go(), await world.report()]).toEqual([[], expect.stringContaining('Verdict: passed.')]);
  },
);

it('starts no review once the tokens are spent', async () => {
  const world = await planned();
  expect([await world.go({ max_tokens: 2000 }), world.reviews()]).toEqual([['budget_spent'], []]);
});

it('stops at its cap and at the fail marker, until they are lifted', async () => {
  const world = await planned({ on: true, max_iterations: 1 });
  expect([await world.go(), world.reviews()]).toEqual([['budget_spent', 'not_merged'], []]);
  await world.run(failAutodrive({ reason: 'Which database?' }));
  await world.run(setAutodrive({ on: true, max_iterations: 2 }));
  expect(await world.go()).toEqual(['agent_blocked']);
  const { campaign } = await world.run(resetAutodrive());
  expect(campaign.autodrive).toEqual({ on: false, maxIterations: 20, iterations: 0, failure: null });
  expect(await world.go()).toEqual([]);
  expect(await world.codes(failAutodrive({ reason: ' ' }))).toEqual(['usage']);
  expect(await world.codes(setAutodrive({ on: true, max_iterations: 0.5 }))).toEqual(['usage']);
});
