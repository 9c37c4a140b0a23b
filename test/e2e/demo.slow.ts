import * as fs from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { project } from './project.ts';

it('runs the campaign demo: side by side, with a regression sent back, to a merge', async (test) => {
  const { exit, stdout, stderr } = await project(test).text('demo', 'campaign');
  test.expect(exit, stderr).toBe(0);
  test
    .expect(stderr)
    .toMatch(
      /F002 is started.*F001 has landed.*F002: .*VAL-F001 failed.*F002: Pass 2.*F002 has landed.*F003 is started/s,
    );
  test.expect(stderr).not.toContain('worktree');
  test.expect(stdout).toContain('scripted');
  test.expect(stdout.trimEnd().split('\n').at(-1)).toBe('The campaign is merged.');
});

it.skipIf(process.platform !== 'linux').for(['demo', 'demo campaign', 'eval'])(
  'where no sandbox starts, `assay %s` says so and runs its scripted agent unconfined',
  async (line, test) => {
    const repo = project(test);
    const bin = join(repo.scratch, 'bin');
    fs.mkdirSync(bin);
    fs.writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho No permissions >&2; exit 1\n', { mode: 0o755 });
    repo.env.PATH = `${bin}:${repo.env.PATH}`;
    const { exit, stdout, stderr } = await repo.text(...line.split(' '));
    test.expect(exit, stderr).toBe(0);
    test.expect(stdout + stderr).toMatch(/No sandbox can start: No permissions\s.*scripted agent.*unconfined/);
  },
);
