// The wall time of one campaign at each number of jobs, with a scripted agent that only sleeps and adds a file.
import { inWorld, write } from '../world.mjs';
import { featuresUpTo, plan, timed } from './project.mjs';

async function secondsFor(world, { features, sleep }, jobs) {
  write(world.scratch, { 'executor.sh': `sleep ${sleep}\necho x >"$ASSAY_FEATURE_ID.txt"\n` });
  await plan(world, featuresUpTo(features));
  const { ms } = await timed(world, 'campaign', 'run', '--jobs', String(jobs));
  const landed = (await world.git('ls-tree', '--name-only', 'campaign/bench')).match(/^F\d+\.txt$/gm) ?? [];
  if (landed.length !== features) throw new Error(`${landed.length} of ${features} features landed.`);
  return ms / 1000;
}

export async function compareJobs(options) {
  const { features, sleep, jobs: counts } = options;
  console.log(`\n${features} independent features, a scripted agent that sleeps ${sleep} s, one run each\n`);
  console.log(`| Jobs | Wall time | Sleeping alone | Speed-up over ${counts[0]} |\n| --- | --- | --- | --- |`);
  let first;
  for (const jobs of counts) {
    const seconds = await inWorld((world) => secondsFor(world, options, jobs), options);
    first ??= seconds;
    const floor = Math.ceil(features / jobs) * sleep;
    console.log(`| ${jobs} | ${seconds.toFixed(1)} s | ${floor} s | ${(first / seconds).toFixed(2)}× |`);
  }
}
