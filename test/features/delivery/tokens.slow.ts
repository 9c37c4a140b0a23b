import { describe, expect, it } from 'vitest';
import { UNCONFINED } from '../../../src/library/unconfined.ts';
import { FIX, GRANT_NOTES, NOTES, PASS, project } from '../../e2e/project.ts';
import { needSandbox } from '../../sandbox-support.ts';

const TOKENS = ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITEA_TOKEN', 'FORGEJO_TOKEN'];
const ROLES = ['executor', 'reviewer', 'check'];

/** What each role found of the tokens and of the stored login. */
async function seenUnder(context, workflow) {
  const look = (role) => `{ env; cat ~/.git-cred*; } 2>&1 | grep -o 'made-up-.*' >${NOTES}/${role}.seen || true`;
  const repo = project(context, {
    workflow,
    executor: [`${look('executor')}; ${FIX}`],
    reviewer: [`${look('reviewer')}; ${PASS}`],
    files: { 'check.sh': `${look('check')}\ngrep -qx 42 answer.txt\n` },
  });
  Object.assign(repo.env, Object.fromEntries(TOKENS.map((name) => [name, `made-up-${name}`])));
  repo.at(repo.env.HOME).write({ '.git-credentials': 'made-up-login\n' });
  await repo.create();
  await repo.ok('work', 'run', 'w');
  return ROLES.map((role) => repo.notes.read(`${role}.seen`).trim().split('\n').join());
}

describe.concurrent('tokens of forges', () => {
  it('reach no agent or check, confined or not, but for one that is granted', async (context) => {
    const seen = await seenUnder(context, `${UNCONFINED}- env: FORGEJO_TOKEN\n`);
    expect(seen).toEqual(ROLES.map(() => 'made-up-FORGEJO_TOKEN,made-up-login'));
  });

  it("do not reach a confined one through git's store either", async (context) => {
    needSandbox(context);
    expect(await seenUnder(context, GRANT_NOTES)).toEqual(['', '', '']);
  });
});
