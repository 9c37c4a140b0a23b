import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { AGENTS_OFF, FIX, project } from './project.ts';

const SECRET = 'kT9wQz4LbN7xRc2V';
const IGNORED = { '.gitignore': '.env*\nlocal/\n' };
const DO = ['do', 'Find the answer', '--id', 'w', '--check', 'sh check.sh'];

const published = (repo, ref) => repo.git('log', ref, '-m', '--patch', '--text', '--format=%B');
const modeOf = (path) => fs.statSync(path).mode & 0o777;

const COMMITS_THEN_REMOVES = `cp .env debug.txt; git add debug.txt; git commit -qm Debug
  git rm -q debug.txt; ${FIX}; git commit -qam "Works with ${SECRET}"`;

it.concurrent.for(['merge', 'ff'])(
  "keeps the agent's leaking commits off the base under merge: %s",
  async (merge, test) => {
    const workflow = `${AGENTS_OFF}## Carry\n- \`.env\`\n\n## Handoff\n- merge: ${merge}\n`;
    const repo = project(test, { files: IGNORED, workflow, executor: [COMMITS_THEN_REMOVES] });
    repo.write({ '.env': `DB_PW=${SECRET}\n` });
    await repo.ok(...DO);
    test.expect(published(repo, 'codex/w').includes(SECRET)).toBe(false);
    await repo.ok('branch', 'merge', '--work-id', 'w');
    test.expect(published(repo, 'main').includes(SECRET)).toBe(false);
    await repo.ok('work', 'verify', 'w');
    await repo.ok('ledger', 'verify');
  },
);

it.concurrent.for([
  ['main', ['branch', 'merge', '--work-id', 'w']],
  ['codex/w', ['work', 'archive', 'w', '--handed-off']],
])('drops what was committed and reverted after the run, before it reaches %s', async ([ref, command], test) => {
  const repo = project(test, { files: IGNORED, workflow: '## Handoff\n- merge: merge\n' });
  repo.write({ '.env': `DB_PW=${SECRET}\n` });
  await repo.ok(...DO, '--here');
  repo.commit({ 'debug.txt': SECRET });
  repo.git('revert', '--no-edit', 'HEAD');
  await repo.ok(...command);
  test.expect(published(repo, ref).includes(SECRET)).toBe(false);
  test.expect(repo.git('show', `${ref}:answer.txt`)).toBe('42');
});

it.concurrent('runs a check as the hint says to write it, and masks the names of its tests', async (test) => {
  const check = 'echo "TAP version 13"; echo "ok 1 - signs in as $API_TOKEN"; echo 1..1; test -n "$API_TOKEN"';
  const repo = project(test, { workflow: '## Sandbox\n- env: API_TOKEN\n' });
  repo.env.API_TOKEN = SECRET;
  const refused = await repo.assay(...DO, '--check', `TOKEN=${SECRET} true`);
  test.expect(refused.issues).toMatchObject([{ hint: test.expect.stringContaining('Write $API_TOKEN in its place') }]);
  test.expect((await repo.assay(...DO, '--check', 'DB_PW=p7Xq2Lm9Vc4R true')).codes).toEqual(['invalid_input']);
  await repo.ok('do', `Find the answer for ${SECRET}`, ...DO.slice(2), '--check', check);
  test.expect(() => execFileSync('grep', ['-rlF', SECRET, repo.scratch])).toThrow();
});

it.concurrent('puts carried files back after a kill, at any size and with their modes, and keeps the edits', async (test) => {
  const repo = project(test, {
    files: IGNORED,
    workflow: `${AGENTS_OFF}## Carry\n- \`.env\`\n- \`.env.linked\`\n- \`local/db\`\n`,
    executor: ["rm local/db; printf '\\377\\0' >>.env; echo lax >>.env.linked; kill -9 $(cat ../assay.pid)", FIX],
  });
  const [database, settings] = [randomBytes(1 << 20), `DB_PW=${SECRET}\n`];
  repo.write({ '.env': settings, 'local/db': database, '../shared.env': 'MODE=strict\n' });
  const at = (path) => join(repo.root, path);
  fs.symlinkSync('../shared.env', at('.env.linked'));
  fs.chmodSync(at('.env'), 0o600);
  fs.chmodSync(at('local/db'), 0o640);
  await repo.create();
  const line = 'echo $$ >../assay.pid; exec "$@" work run w';
  const assay = [process.execPath, join(import.meta.dirname, '../../dist/assay.cjs')];
  const killed = () =>
    execFileSync('sh', ['-c', line, 'sh', ...assay], { cwd: repo.root, env: repo.env, stdio: 'ignore' });
  test.expect(killed).toThrow();

  test.expect((await repo.assay('work', 'resume', 'w')).exit).toBe(0);
  test.expect([repo.read('.env'), repo.read('../shared.env')]).toEqual([settings, 'MODE=strict\n']);
  test.expect(fs.readFileSync(at('local/db')).equals(database)).toBe(true);
  test.expect(fs.lstatSync(at('.env.linked')).isSymbolicLink()).toBe(true);
  test.expect([modeOf(at('.env')), modeOf(at('local/db'))]).toEqual([0o600, 0o640]);

  const copies = execFileSync('grep', ['-rlF', SECRET, at('.git'), repo.env.HOME], { encoding: 'utf8' })
    .trim()
    .split('\n');
  test.expect(new Set(copies.map(modeOf))).toEqual(new Set([0o600]));
  const edit = Buffer.concat([Buffer.from(settings), Buffer.from([0xff, 0])]);
  test.expect(copies.map((path) => fs.readFileSync(path))).toContainEqual(edit);
});

const HARD_CODES = `${FIX}; echo "pw = ${SECRET}" >new.txt; echo "pw = ${SECRET}" >>old.txt`;

/** A run that ends with the secret still in the agent's files. */
async function refused(test, executor, ...flags) {
  const files = { ...IGNORED, 'old.txt': 'old\n' };
  const repo = project(test, { files, executor, workflow: AGENTS_OFF });
  repo.write({ '.env': `DB_PW=${SECRET}\n` });
  const { codes } = await repo.assay(...DO, '--max-iterations', '1', ...flags);
  test.expect(codes).toEqual(['budget_spent', 'guard_failed', 'review_missing']);
  const checkout = /worktree (.*)\nHEAD .*\nbranch refs\/heads\/codex\/w/.exec(
    repo.git('worktree', 'list', '--porcelain'),
  );
  return { repo, checkout: repo.at(checkout[1]) };
}

const inAnyRef = (repo) => published(repo, '--glob=refs/*').includes(SECRET);

it.concurrent.for([
  ['leaves it uncommitted', HARD_CODES, []],
  ['commits it', `${HARD_CODES}; git add -A; git commit -qm Mine`, []],
  ['works in your checkout', HARD_CODES, ['--here']],
])('keeps a refused secret on disk and in no ref, when the agent %s', async ([, first, flags], test) => {
  const { repo, checkout } = await refused(
    test,
    [first, 'echo "pw = made-up" >new.txt; git checkout old.txt'],
    ...flags,
  );
  test.expect(inAnyRef(repo)).toBe(false);
  test
    .expect([checkout.read('new.txt'), checkout.read('old.txt')])
    .toEqual([`pw = ${SECRET}\n`, `old\npw = ${SECRET}\n`]);
  test.expect(repo.git('show', 'codex/w:answer.txt')).toBe('42');
  test
    .expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes)
    .toEqual(['guard_failed', 'review_missing']);

  await repo.ok('work', 'prune');
  repo.git('gc', '--quiet', '--prune=now');
  await repo.ok('work', 'inspect', 'w');
  await repo.ok('work', 'resume', 'w', '--max-iterations', '3');
  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect([repo.read('new.txt'), repo.read('old.txt'), inAnyRef(repo)]).toEqual(['pw = made-up\n', 'old\n', false]);
  await repo.ok('ledger', 'verify');
});

it.concurrent('abandons a work with a refused secret, and neither commits nor removes it', async (test) => {
  const { repo, checkout } = await refused(test, [HARD_CODES]);
  await repo.ok('work', 'abandon', 'w');
  await repo.ok('work', 'prune');
  test.expect([inAnyRef(repo), checkout.read('new.txt')]).toEqual([false, `pw = ${SECRET}\n`]);
});

it.concurrent('commits what was withheld once the guard is off', async (test) => {
  const { repo } = await refused(test, [HARD_CODES, 'true']);
  repo.commit({ 'WORKFLOW.md': `${repo.read('WORKFLOW.md')}\n## Guard Modules\n- secrets: off\n` });
  await repo.ok('work', 'amend', 'w', '--reason', 'It is no secret.');
  test.expect((await repo.assay('branch', 'merge', '--work-id', 'w')).codes).toContain('evidence_stale');
  await repo.ok('work', 'resume', 'w', '--max-iterations', '3');
  await repo.ok('branch', 'merge', '--work-id', 'w');
  test.expect(repo.read('new.txt')).toBe(`pw = ${SECRET}\n`);
});
