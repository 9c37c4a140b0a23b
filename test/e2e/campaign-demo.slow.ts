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
