// Whole processes, timed from outside. A world's environment is made up, so NODE_EXTRA_CA_CERTS, which slows Node's
// start and would flatter every ratio, is unset.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRAM } from '../world.mjs';

/** Runs a program in a world. Throws unless it succeeds. */
export function spawned({ root, env }, program, args, input) {
  const options = { cwd: root, env, input, maxBuffer: 2 ** 28 };
  const startMs = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, options);
  const ms = performance.now() - startMs;
  if (status !== 0) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}${stdout.subarray(-2000)}`);
  return { ms, stdout: stdout.toString(), stderr: stderr.toString() };
}

export const node = (world, args, input) => spawned(world, process.execPath, args, input);

export const assay = (world, ...args) => node(world, [PROGRAM, ...args]);

export const bareNodeMs = (world) => node(world, ['-e', '0']).ms;

/** Like `assay`, with the most memory that the process held. */
export function weighed(world, ...args) {
  const note = join(world.scratch, 'peak');
  const command = [process.execPath, '--require', join(import.meta.dirname, 'note-peak.cjs'), PROGRAM, ...args];
  // Linux starts a process's peak from its parent's size, so a small shell stands between.
  const run = spawned({ ...world, env: { ...world.env, PEAK_NOTE: note } }, 'sh', [
    '-c',
    '"$@"; exit',
    '-',
    ...command,
  ]);
  return { ...run, megabytes: (Number(readFileSync(note, 'utf8')) * 1024) / 1e6 };
}

/** A fixture that is not what its row says would make the figure meaningless. */
export function insist(holds, what) {
  if (!holds) throw new Error(`The benchmark expected ${what}.`);
}

export const ratioRow = (name, limit, ms, baseline, baselineMs) => ({
  name,
  figure: ms / baselineMs,
  unit: '×',
  limit,
  ms,
  baseline: { name: baseline, ms: baselineMs },
});

export const timeRow = (name, limit, ms) => ({ name, figure: ms, unit: ' ms', limit });

export const memoryRow = (name, limit, megabytes) => ({ name, figure: megabytes, unit: ' MB', limit });
