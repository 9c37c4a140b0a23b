import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { it } from 'vitest';
import { project } from './project.ts';

const REF = 'refs/assay/w/evidence';
const FOLDER = 'docs/exec-plans/active/w';

function team(test, options) {
  const repo = project(test, options);
  const sh = (script) => execFileSync('bash', ['-ec', script], { cwd: repo.scratch, env: repo.env, encoding: 'utf8' });
  sh(
    `for name in ada bob; do ssh-keygen -q -t ed25519 -N '' -f $name; echo "$name $(cat $name.pub)" >$name.signers; done`,
  );
  repo.git('config', 'gpg.format', 'ssh');
  repo.git('config', 'user.signingKey', join(repo.scratch, 'ada'));
  const clone = (name, ...flags) => {
    repo.git('clone', ...flags, `file://${repo.root}`, join(repo.scratch, name));
    return repo.at(join(repo.scratch, name));
  };
  return { repo, sh, clone };
}

const verify = (clone, ...flags) => clone.assay('work', 'verify', ...flags);
const task = (repo) => repo.ok('do', 'Find the answer', '--id', 'w', '--check', 'sh check.sh');

it.concurrent('a stranger checks who signed a task, in a shallow clone and with ssh-keygen alone', async (test) => {
  const { repo, sh, clone } = team(test);
  await task(repo);
  const early = clone('early', '--branch', 'codex/w');
  test.expect(await verify(early, 'w')).toMatchObject({ exit: 0, signer: null });
  test.expect((await verify(early, 'w', '--signers', '../ada.signers')).codes).toEqual(['signature_invalid']);

  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect(await verify(repo, 'w', '--signers', '../ada.signers')).toMatchObject({ exit: 0, signer: 'ada' });
  const ci = clone('ci', '--depth', '1', '--branch', 'main');
  ci.git('checkout', '--detach');
  for (const [file, code] of [
    ['../bob.signers', 'signature_invalid'],
    ['../bob.pub', 'invalid_input'],
    ['../absent', 'not_found'],
  ]) {
    test.expect((await verify(ci, '--signers', file)).codes).toEqual([code]);
  }
  test.expect(ci.git('for-each-ref', 'refs/assay')).toBe('');
  test.expect(await verify(ci, '--signers', '../ada.signers')).toMatchObject({
    exit: 0,
    id: 'w',
    signer: 'ada',
    validations: [{ status: 'passed' }],
    warnings: [],
  });
  await ci.ok('work', 'inspect', 'w');

  const { payload, payloadType, signatures } = JSON.parse(ci.git('show', `${REF}:${FOLDER}/statement.json`));
  const body = Buffer.from(payload, 'base64');
  test.expect(JSON.parse(body).subject[0].digest.gitTree).toBe(ci.git('rev-parse', 'HEAD^{tree}'));
  test.expect(`${body}`).not.toContain(repo.scratch);
  repo
    .at(repo.scratch)
    .write({ signed: `DSSEv1 28 ${payloadType} ${body.length} ${body}`, sig: atob(signatures[0].sig) });
  test.expect(sh('ssh-keygen -Y verify -n git -f ada.signers -I ada -s sig <signed')).toContain('Good');

  ci.commit({ 'answer.txt': '42\n\n' });
  const landed = test.expect.stringContaining(`commit ${repo.git('rev-parse', 'main').slice(0, 10)}`);
  test.expect((await verify(ci, 'w')).issues).toMatchObject([{ code: 'evidence_stale', message: landed }]);
  test.expect((await verify(ci)).codes).toEqual(['evidence_stale']);
});

it.concurrent('a key that cannot sign stops the landing, and a signature covers a committed dossier', async (test) => {
  const { repo, sh, clone } = team(test);
  await repo.create();
  await repo.ok('work', 'run', 'w');
  const before = repo.git('rev-parse', 'main');
  sh('mv ada away; mv ada.pub away.pub');
  test.expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toEqual(['git_failed']);
  test.expect([repo.git('rev-parse', 'main'), repo.git('for-each-ref', REF)]).toEqual([before, '']);
  sh('mv away ada');
  await repo.ok('branch', 'merge', '--work-id', 'w');
  await repo.ok('work', 'archive', 'w');

  const ci = clone('ci', '--branch', 'main');
  test.expect(await verify(ci, '--signers', '../ada.signers')).toMatchObject({ exit: 0, signer: 'ada', warnings: [] });
  test.expect(await verify(ci, 'w')).toMatchObject({ exit: 0, warnings: [] });
  ci.commit({ 'docs/exec-plans/completed/w/Contract.md': 'Anything goes.\n' });
  test.expect((await verify(ci, 'w', '--signers', '../ada.signers')).codes).toEqual(['contract_drift']);
});

it.concurrent('fetches the base for a no-worse check, and the evidence from a fork', async (test) => {
  const workflow = '## Validation IDs\n- OLD: `test -f answer.txt`\n  - expect: no-worse\n';
  const { repo, sh } = team(test, { workflow });
  await task(repo);
  await repo.ok('branch', 'merge', '--work-id', 'w');
  sh(
    'git init -q --bare upstream; git -C repo push -q ../upstream main; git clone -q --depth 1 -b main file://$PWD/upstream ci',
  );
  const ci = repo.at(join(repo.scratch, 'ci'));
  test.expect((await verify(ci)).codes).toEqual(['not_found']);
  test.expect((await verify(ci, '--from', '../absent')).codes).toEqual(['forge_unavailable']);
  test.expect(await verify(ci, '--from', repo.root)).toMatchObject({ exit: 0 });
  test.expect(ci.git('cat-file', '-t', repo.git('rev-parse', 'main^'))).toBe('commit');
});
