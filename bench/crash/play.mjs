// Takes one work from creation to the archive, with or without kills.
import { createHash } from 'node:crypto';
import { audit, gitLocksIn } from './audit.mjs';
import { MANNERS, processesOf, runCommand, signal } from './kill.mjs';
import { makeProject, moveBase } from './project.mjs';

/** A kill falls within `reach` of the unkilled command's time. Below 1, several fit before the command is through. */
export const STAGES = {
  create: {
    args: ['work', 'create', 'w', '--brief', '../Brief.md', '--contract', '../Contract.md'],
    tries: 1,
    reach: 1,
  },
  run: { args: ['work', 'run', 'w'], again: ['work', 'resume', 'w'], tries: 9, reach: 0.4 },
  merge: { args: ['branch', 'merge', '--work-id', 'w'], tries: 5, reach: 0.9 },
  archive: { args: ['work', 'archive', 'w'], tries: 3, reach: 0.9 },
};

/** Any twelve seeds in a row give all twelve variants. */
export const variantOf = (seed) => ({
  worktree: seed % 2 === 1,
  moved: seed % 4 >= 2,
  merge: ['merge', 'squash', 'ff'][seed % 3],
});

const fraction = (...key) => createHash('sha256').update(key.join(' ')).digest().readUInt32BE() / 2 ** 32;

function killFor({ seed, control }, stage, attempt) {
  const manners = Object.keys(MANNERS);
  // A kill while Node is still loading the program tests nothing.
  const { startMs, [stage]: wholeMs } = control.times;
  const spanMs = Math.max(0, wholeMs - startMs) * STAGES[stage].reach;
  return {
    stage,
    manner: manners[Math.floor(fraction(seed, stage, attempt, 'how') * manners.length)],
    atMs: Math.round(startMs + fraction(seed, stage, attempt, 'when') * spanMs),
  };
}

async function environmentOf(world) {
  const entries = (await world.shell('env -0')).stdout.split('\0').filter(Boolean);
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

/** Without a `plan` nothing is killed, and the result can serve as the `control` of one. */
export async function play(world, variant, plan) {
  const env = await environmentOf(world);
  const kills = [];
  const times = {};

  async function getThrough(stage) {
    const { args, again = args, tries } = STAGES[stage];
    const flags = stage === 'run' && variant.worktree ? ['--worktree'] : [];
    for (let attempt = 0; ; attempt++) {
      const kill = plan && attempt < tries && kills.length < plan.most ? killFor(plan, stage, attempt) : null;
      const locks = await gitLocksIn(world);
      const result = await runCommand(world, env, [...(attempt ? again : args), ...flags], kill);
      if (result.killed) {
        const isLeft = (lock) => kill.manner.startsWith('every') && !locks.includes(lock);
        kills.push({ ...kill, leftLock: (await gitLocksIn(world)).some(isLeft) });
        continue;
      }
      // A creation that was killed after its last write is whole, and says so.
      if (result.exit === 0 || (attempt > 0 && result.output.includes('w already exists'))) return result.durationMs;
      const issues = /"issues":.*/s.exec(result.output)?.[0] ?? result.output;
      throw new Error(`${stage} ended with ${result.exit}: ${issues.slice(0, 800)}`);
    }
  }

  try {
    await makeProject(world, variant);
    if (!plan) {
      await runCommand(world, env, ['--version']);
      times.startMs = (await runCommand(world, env, ['--version'])).durationMs;
    }
    for (const stage of Object.keys(STAGES)) {
      if (stage === 'merge' && variant.moved) await moveBase(world);
      times[stage] = await getThrough(stage);
    }
    const { tree, faults } = await audit(world, variant);
    if (plan && tree !== plan.control.tree) faults.push(`The base changed by\n${tree}\nand not\n${plan.control.tree}`);
    return { kills, times, tree, faults };
  } catch (error) {
    return { kills, faults: [error.message] };
  } finally {
    signal(processesOf(world), 'SIGKILL');
  }
}
