import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { FIX, project } from './project.ts';

const PATIENTLY = { timeout: 60_000, interval: 50 };

/** Leaves half its work, names itself and a child, and hangs. */
const HANG = 'echo half >>partial.txt; sleep 120 & echo $$ $! >../pids.new; mv ../pids.new ../pids; wait';

const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

it('a detached run ends on `work stop`, SIGHUP or SIGKILL with no process left, and resumes', async (test) => {
  const repo = project(test, { executor: [HANG, HANG, HANG, FIX] });
  const pidFile = join(repo.scratch, 'pids');
  await repo.create();

  for (const signal of [null, 'SIGHUP', 'SIGKILL']) {
    const { pid } = await repo.assay('work', 'run', 'w', '--detach');
    const family = [pid, ...(await vi.waitFor(() => fs.readFileSync(pidFile, 'utf8'), PATIENTLY)).trim().split(' ')];
    fs.rmSync(pidFile);
    expect(family.filter(isRunning)).toHaveLength(3);
    if (signal) process.kill(pid, signal);
    else expect((await repo.text('work', 'run', 'w', '--detach')).stderr).toMatch(/^error\[checkout_busy\]/);
    if (signal !== 'SIGHUP') expect(await repo.assay('work', 'stop', 'w')).toMatchObject({ exit: 0, stopped: true });
    await vi.waitFor(() => expect(family.filter(isRunning)).toEqual([]), PATIENTLY);
  }

  await repo.assay('work', 'resume', 'w', '--detach');
  expect((await repo.text('work', 'log', 'w', '--follow')).stdout).toMatch(/The reviewer passes it.*^w: ready$/ms);
  expect(repo.git('show', 'codex/w:partial.txt')).toBe('half\nhalf\nhalf');
});
