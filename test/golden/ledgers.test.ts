import { beforeAll, describe, expect, it } from 'vitest';
import { renderJournal, renderPlan } from '../../src/core/dossier/pages.ts';
import { renderReview } from '../../src/core/dossier/review.ts';
import { viewOf } from '../../src/core/work/status.ts';
import { SCENARIOS } from './scenarios.ts';

const FILES = {
  'events.jsonl': ({ text }) => text,
  'view.json': ({ work }) => `${JSON.stringify(viewOf(work), null, 2)}\n`,
  'Journal.md': ({ work, events }) => renderJournal(work, events),
  'Review.md': ({ work }) => renderReview(work),
};

describe.each(Object.keys(SCENARIOS))('%s', (name) => {
  let world = null;
  beforeAll(async () => {
    world = await SCENARIOS[name]();
  });

  it.each(Object.keys(FILES))('%s', async (file) => {
    await expect(FILES[file](await world.history())).toMatchFileSnapshot(`files/${name}/${file}`);
  });

  it('prompts', async () => {
    const prompts = world.requests.map(({ role, prompt }, at) => `======== Turn ${at + 1}: ${role}\n${prompt}`);
    await expect(prompts.join('\n')).toMatchFileSnapshot(`files/${name}/prompts.txt`);
  });
});

it('Plan.md', async () => {
  const { work } = await (await SCENARIOS['out-of-passes']()).history();
  await expect(renderPlan(work.spec)).toMatchFileSnapshot('files/Plan.md');
});
