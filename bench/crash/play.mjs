// Plays a subject's story, which is `work.mjs` or `delivery.mjs`, with or without kills.
import { createHash } from 'node:crypto';
import { gitLocksIn } from './audit.mjs';
import { processesOf, runCommand, signal } from './kill.mjs';

const fraction = (...key) => createHash('sha256').update(key.join(' ')).digest().readUInt32BE() / 2 ** 32;

function killFor({ STAGES, MANNERS }, { seed, control }, stage, attempt) {
  const manners = Object.keys(MANNERS);
  // A kill while Node is still loading the program tests nothing.
  const { startMs, [stage]: wholeMs } = control.times;
  const spanMs = Math.max(0, wholeMs - startMs) * STAGES[stage].reach;
  const manner = manners[Math.floor(fraction(seed, stage, attempt, 'how') * manners.length)];
  return {
    stage,
    manner,
    strike: MANNERS[manner],
    atMs: Math.round(startMs + fraction(seed, stage, attempt, 'when') * spanMs),
  };
}

/** Without a `plan` nothing is killed, and the result can serve as the `control` of one. */
export async function play(subject, world, variant, plan) {
  const kills = [];
  const times = {};

  async function getThrough(stage, flags = []) {
    const { args, again = args, tries } = subject.STAGES[stage];
    for (let attempt = 0; ; attempt++) {
      const kill = plan && attempt < tries && kills.length < plan.most ? killFor(subject, plan, stage, attempt) : null;
      const locks = await gitLocksIn(world);
      const result = await runCommand(world, [...(attempt ? again : args), ...flags], kill);
      if (result.killed) {
        const isLeft = (lock) => kill.manner.startsWith('every') && !locks.includes(lock);
        kills.push({ ...kill, leftLock: (await gitLocksIn(world)).some(isLeft) });
        continue;
      }
      // A creation that was killed after its last write is whole, and says so.
      if (result.exit === 0 || (attempt > 0 && result.output.includes('w already exists'))) {
        times[stage] = result.durationMs;
        return;
      }
      const issues = /"issues":.*/s.exec(result.output)?.[0] ?? result.output;
      throw new Error(`${stage} ended with ${result.exit}: ${issues.slice(0, 800)}`);
    }
  }

  try {
    if (!plan) {
      await runCommand(world, ['--version']);
      times.startMs = (await runCommand(world, ['--version'])).durationMs;
    }
    const { tree, faults } = await subject.story(world, variant, getThrough);
    if (plan && tree !== plan.control.tree) faults.push(`The base changed by\n${tree}\nand not\n${plan.control.tree}`);
    return { kills, times, tree, faults };
  } catch (error) {
    return { kills, faults: [error.message] };
  } finally {
    signal(processesOf(world), 'SIGKILL');
  }
}
