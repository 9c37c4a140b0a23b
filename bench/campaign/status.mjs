// What `campaign status --json` costs at each size. The world's environment is made up, so NODE_EXTRA_CA_CERTS, which
// slows Node's start and would flatter the ratio, is unset.
import { median } from '../timing.mjs';
import { inWorlds } from '../world.mjs';
import { featuresUpTo, plan, timed } from './project.mjs';

/** Every other feature is verified as done, so that the ledger has events to fold as well as the plan. */
const halfDone = (at) => (at % 2 ? {} : { status: 'done', verification: { command: 'true' } });

async function sample(worlds, { sizes, samples }) {
  for (const [at, world] of worlds.entries()) {
    await plan(world, featuresUpTo(sizes[at], halfDone));
    // This call also warms the caches.
    const { total, done } = (await timed(world, 'campaign', 'status')).campaign.progress_counts;
    if (total !== sizes[at] || done !== Math.ceil(total / 2)) throw new Error(`${done} of ${total} are done.`);
  }
  const times = worlds.map(() => []);
  // Interleaved, so that a change in the machine's load meets every size alike.
  for (let round = 0; round < samples; round++)
    for (const [at, world] of worlds.entries()) times[at].push((await timed(world, 'campaign', 'status')).ms);
  return times.map(median);
}

export async function compareSizes(options) {
  const { sizes, samples } = options;
  const medians = await inWorlds(sizes.length, (worlds) => sample(worlds, options), options);
  console.log(`\ncampaign status --json, half of the features done, ${samples} interleaved samples each\n`);
  console.log(`| Features | Median | Against ${sizes[0]} |\n| --- | --- | --- |`);
  for (const [at, ms] of medians.entries())
    console.log(`| ${sizes[at]} | ${ms.toFixed(0)} ms | ${(ms / medians[0]).toFixed(2)}× |`);
}
