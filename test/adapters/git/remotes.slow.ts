import { spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import * as Redacted from 'effect/Redacted';
import * as TestClock from 'effect/TestClock';
import * as TestContext from 'effect/TestContext';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Project } from '../../../src/services/project.ts';
import { gitRemotesConformance } from '../../../src/testing/conformance/git-remotes.ts';
import { sandbox } from './sandbox.ts';

const ORIGIN = { name: 'origin' };
const TOPIC = 'refs/heads/topic';
const TOKEN = 'token-for-this-test-0123456789';
const run = Effect.runPromise;
const refusalOf = (call) => run(Effect.flip(call));
const script = (path, text) => fs.writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });

describe('real remotes', () => {
  let box = null;
  const addRemote = (name, refusal) =>
    Effect.map(Project, ({ checkout }) => {
      const path = `${box.top}/${name} répo.git`;
      box.sh(checkout, `git init -q --bare '${path}'; git remote add ${name} '${path}'`);
      if (refusal) script(`${path}/hooks/pre-receive`, `echo '${refusal}' >&2; exit 1`);
      return path;
    });
  it.for(gitRemotesConformance(addRemote))('$name', (each) => {
    box = sandbox();
    return run(Effect.provide(Effect.scoped(each.run), box.layerAt(box.repository('repo'))));
  });
});

/** A repository with one commit, whose `origin` is the empty `remote.git`. */
function withOrigin(setUp = '', env = {}) {
  const box = sandbox();
  const repo = box.repository('repo', 'echo 1 >a');
  box.sh(repo, `git init -q --bare ../remote.git; git remote add origin ${box.top}/remote.git\n${setUp}`);
  const { git } = box.open(repo, env);
  const head = box.sh(repo, 'git rev-parse HEAD');
  const push = (remote = ORIGIN) => git.push(remote, [{ ref: TOPIC, from: null, to: head }]);
  const there = () => box.sh(box.top, "git -C remote.git for-each-ref --format='%(refname)'");
  return { ...box, repo, git, head, push, there };
}

it.for([
  'git config push.followTags true',
  'git config remote.origin.mirror true',
  "git config remote.origin.push 'refs/heads/*:refs/heads/*'",
  "git config remote.origin.fetch '+refs/*:refs/*'",
  'git config --add remote.origin.pushurl ../remote.git; git config --add remote.origin.pushurl ../absent.git',
  "mkdir .git/hooks; echo 'exit 1' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push",
])('pushes one ref and moves no branch after `%s`', async (setting) => {
  const { repo, sh, push, there } = withOrigin(`git tag -am One v1\n${setting}`);
  expect(await run(push())).toBe(true);
  expect([there(), sh(repo, 'git branch --list topic')]).toEqual([TOPIC, '']);
});

it('goes by the address that it pushes to, and shows no password', async () => {
  const { git, push, there, top, repo, sh } = withOrigin(`git init -q --bare ../upstream.git
    git push -q ../upstream.git HEAD:${TOPIC}
    git remote set-url origin ../upstream.git; git remote set-url --push origin short:remote.git
    git remote add secret 'https://ada:hunter2@forge.example/a/b.git'`);
  sh(repo, `git config url.${top}/.insteadOf short:`);
  expect([await run(push()), there()]).toEqual([true, TOPIC]);
  expect(await run(git.remotes)).toEqual([
    { name: 'origin', url: '../upstream.git', pushUrl: `${top}/remote.git` },
    { name: 'secret', url: 'https://forge.example/a/b.git', pushUrl: 'https://forge.example/a/b.git' },
  ]);
});

it('fetches side by side into a shallow clone of one branch, and pushes from it', async () => {
  const { top, repo, sh, open, head } = withOrigin();
  sh(
    repo,
    `git commit -qm Two --allow-empty; git tag v2; git push -q origin main v2
    for n in 1 2 3 4; do git push -q origin $(git commit-tree -p main -m $n main^{tree}):refs/heads/b$n; done
    git clone -q --depth 1 --no-tags file://${top}/remote.git ../clone`,
  );
  const { git, commitOn } = open(`${top}/clone`);
  const refs = () => sh(`${top}/clone`, 'git for-each-ref; ls .git');
  const before = refs();
  const names = [1, 2, 3, 4].map((n) => `refs/heads/b${n}`);
  const tips = await Promise.all(names.map((ref) => run(git.fetch(ORIGIN, [ref]))));
  expect(tips.flat()).toEqual(sh(`${top}/remote.git`, `git rev-parse ${names.join(' ')}`).split('\n'));
  expect([await run(git.resolve(head)), await run(git.fetch(ORIGIN, [head]))]).toEqual([null, [head]]);
  expect(refs()).toBe(before);
  const to = await run(commitOn(tips[0][0], { a: '2' }));
  expect(await run(git.push(ORIGIN, [{ ref: names[0], from: tips[0][0], to }]))).toBe(true);
});

it.skipIf(spawnSync('git', ['lfs', 'version']).status !== 0)('takes LFS objects along, both ways', async () => {
  const { top, sh, push, open, head } = withOrigin(`git lfs install --skip-repo
    git remote set-url origin file://$(dirname $PWD)/remote.git; git push -q origin main; git clone -q file://$(dirname $PWD)/remote.git ../clone
    mkdir art; echo '*.bin filter=lfs -text' >art/.gitattributes; echo large >art/a.bin; git add -A; git commit -qm Art`);
  const stored = (gitDir) => sh(top, `find ${gitDir}/lfs/objects -type f -exec cat {} +`);
  expect([await run(push()), stored('remote.git')]).toEqual([true, 'large']);
  expect([await run(open(`${top}/clone`).git.fetch(ORIGIN, [TOPIC])), stored('clone/.git')]).toEqual([[head], 'large']);
});

it("uses the user's ssh command, with no terminal, and ends it when the time is up", async () => {
  const { top, repo, sh, git } = withOrigin(
    'git remote set-url origin forge.example:a/b.git; git config ssh.variant ssh',
  );
  script(
    `${top}/ssh`,
    `(: </dev/tty) 2>/dev/null && touch ${top}/tty\necho $$ >${top}/p; mv ${top}/p ${top}/pid; exec sleep 600`,
  );
  sh(repo, `git config core.sshCommand ${top}/ssh`);
  const late = Effect.gen(function* () {
    const fetching = yield* Effect.fork(Effect.flip(git.fetch(ORIGIN, [TOPIC])));
    const pid = yield* Effect.promise(() => vi.waitFor(() => Number(fs.readFileSync(`${top}/pid`, 'utf8')), 20_000));
    yield* TestClock.adjust('1 minute');
    return { pid, error: yield* Fiber.join(fetching) };
  });
  const { pid, error } = await run(Effect.provide(late, TestContext.TestContext));
  expect(error).toMatchObject({ code: 'forge_unavailable', message: expect.stringContaining('60 seconds') });
  await vi.waitFor(() => expect(sh(top, `ps -o stat= -p ${pid} || true`)).toMatch(/^(Z.*)?$/), 20_000);
  expect(fs.existsSync(`${top}/tty`)).toBe(false);
});

/** Serves `remote.git` on loopback to whoever has one of the passwords, and notes those that it is given. */
async function serve({ top, env }, passwords, redirect) {
  const given = new Set();
  const server = createServer((request, response) => {
    const [, password] = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':');
    if (password) given.add(password);
    if (redirect) return response.writeHead(302, { location: redirect + request.url }).end();
    if (!passwords.includes(password)) {
      const headers = { 'www-authenticate': 'Basic', 'content-type': 'text/plain' };
      return response.writeHead(401, headers).end(`${password} is wrong`);
    }
    const [, service, isListing] = /git-(\w+-pack)$/.exec(request.url).concat(request.method === 'GET');
    const type = `application/x-git-${service}-${isListing ? 'advertisement' : 'result'}`;
    response.writeHead(200, { 'content-type': type });
    const banner = `# service=git-${service}\n`;
    if (isListing) response.write(`${(banner.length + 4).toString(16).padStart(4, '0')}${banner}0000`);
    const flags = isListing ? ['--advertise-refs'] : [];
    const child = spawn('git', [service, '--stateless-rpc', ...flags, `${top}/remote.git`], { env });
    request.pipe(child.stdin);
    child.stdout.pipe(response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return { given, host: `127.0.0.1:${server.address().port}` };
}

describe('over HTTP', () => {
  const access = { name: 'origin', token: Redacted.make(TOKEN) };
  async function served(passwords, redirect) {
    const box = withOrigin('git config --global credential.helper store');
    const server = await serve(box, passwords, redirect);
    box.sh(box.repo, `git remote set-url origin http://${server.host}/remote.git`);
    return { ...box, ...server };
  }

  it('asks no question, offers the token, and leaves it nowhere', async () => {
    const { top, repo, open, head, push, sh } = await served([TOKEN]);
    expect((await refusalOf(push())).code).toBe('forge_unavailable');
    const { git } = open(repo, { GIT_TRACE: `${top}/trace` });
    expect(await run(git.push(access, [{ ref: TOPIC, from: null, to: head }]))).toBe(true);
    expect(await run(git.fetch(access, [TOPIC]))).toEqual([head]);
    expect(sh(top, `test -s trace; grep -rl ${TOKEN} . || true`)).toBe('');
  });

  it("prefers git's own credentials", async () => {
    const { top, host, given, push } = await served(['own', TOKEN]);
    fs.writeFileSync(`${top}/.git-credentials`, `http://ada:own@${host}\n`);
    expect([await run(push(access)), [...given]]).toEqual([true, ['own']]);
  });

  it('keeps a refused token, and a password in the address, out of the error', async () => {
    const { host, given, push } = await served([]);
    const errors = [
      await refusalOf(push(access)),
      await refusalOf(push({ name: `http://ada:hunter2@${host}/remote.git` })),
    ];
    expect([...given]).toEqual([TOKEN, 'hunter2']);
    expect(JSON.stringify(errors)).not.toMatch(new RegExp(`${TOKEN}|hunter2`));
  });

  it('offers the token although the address holds an old password', async () => {
    const { repo, sh, host, push } = await served([TOKEN]);
    sh(repo, `git remote set-url origin http://ada:expired@${host}/remote.git`);
    expect(await run(push(access))).toBe(true);
  });

  it('does not take the token to where it is redirected', async () => {
    const other = await served([TOKEN]);
    const { push } = await served([], `http://${other.host}`);
    expect([(await refusalOf(push(access))).code, [...other.given]]).toEqual(['forge_unavailable', []]);
  });
});
