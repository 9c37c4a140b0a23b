import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { FIX, NOTES, project } from './project.ts';

const PATIENTLY = { timeout: 60_000, interval: 50 };

/** Leaves half its work, starts a child, and hangs. */
const HANG = `echo half >>partial.txt; sleep 120 & touch ${NOTES}/hangs; wait`;

const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

/** From outside, since in a sandbox processes have other IDs. */
function familyOf(pid) {
  const children = spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [];
  return [pid, ...children.flatMap(familyOf)];
}

it('a detached run ends on `work stop`, SIGHUP or SIGKILL with no process left, and resumes', async (test) => {
  const repo = project(test, { executor: [HANG, HANG, HANG, FIX] });
  await repo.create();

  for (const signal of [null, 'SIGHUP', 'SIGKILL']) {
    const { pid } = await repo.assay('work', 'run', 'w', '--detach');
    await vi.waitFor(() => fs.rmSync(join(repo.notes.root, 'hangs')), PATIENTLY);
    const family = familyOf(pid);
    expect(family.filter(isRunning).length).toBeGreaterThanOrEqual(3);
    if (signal) process.kill(pid, signal);
    else expect((await repo.text('work', 'run', 'w', '--detach')).stderr).toMatch(/^error\[checkout_busy\]/);
    if (signal !== 'SIGHUP') expect(await repo.assay('work', 'stop', 'w')).toMatchObject({ exit: 0, stopped: true });
    await vi.waitFor(() => expect(family.filter(isRunning)).toEqual([]), PATIENTLY);
  }

  await repo.assay('work', 'resume', 'w', '--detach');
  expect((await repo.text('work', 'log', 'w', '--follow')).stdout).toMatch(/The reviewer passes it.*^w: ready$/ms);
  expect(repo.git('show', 'codex/w:partial.txt')).toBe('half\nhalf\nhalf');
});
