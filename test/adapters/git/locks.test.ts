import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it, vi } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;
const GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

/** `dying(command, script)` is an Assay whose git, given that command, runs the script and is then killed. */
function project() {
  const box = sandbox();
  const repo = box.repository('répo', 'echo 1 >a');
  const sh = (script) => box.sh(repo, script);
  const dying = (command, script) => {
    const standIn = `#!/bin/sh\ncase " $* " in *" ${command} "*) ${script}; kill -KILL $$;; esac\nexec ${GIT} "$@"\n`;
    fs.mkdirSync(`${box.top}/bin`);
    fs.writeFileSync(`${box.top}/bin/git`, standIn, { mode: 0o755 });
    return box.open(repo, { PATH: `${box.top}/bin:${box.env.PATH}` }).git;
  };
  const locks = () => sh('find .git -name "*.lock" -o -name "*.new" | sort');
  const head = sh('git rev-parse HEAD');
  const { git } = box.open(repo);
  return { git, repo, sh, dying, locks, head, takeAnyLock: git.setRef('refs/assay/w/other', head) };
}

describe('git locks', () => {
  it.for([
    ['reset', '.git/index.lock', (git, { repo }) => git.resetIndex(repo)],
    ['checkout-index', '.git/index.lock', (git, { repo, head }) => git.restore(repo, head, ['a'])],
    ['symbolic-ref', '.git/HEAD.lock', (git, { repo }) => git.setHead(repo, 'main')],
    ['update-ref', '.git/HEAD.lock .git/refs/heads/main.lock', (git, { head }) => git.setRef('refs/heads/main', head)],
    ['update-ref', '.git/packed-refs.lock .git/packed-refs.new', (git) => git.setRef('refs/assay/w/gone', null)],
  ])('clears what its own killed %s left: %s', async ([command, files, act]) => {
    const world = project();
    await run(Effect.flip(act(world.dying(command, `touch ${files}`), world)));
    expect(world.locks()).not.toBe('');
    await run(act(world.git, world));
    expect([world.locks(), world.sh('ls .git/assay/git-calls')]).toEqual(['', '']);
  });

  it('clears the lock that its own killed git left on a draft index', async () => {
    const { git, repo, sh, dying, locks } = project();
    await run(Effect.flip(dying('write-tree', 'touch "$GIT_INDEX_FILE.lock"').snapshot(repo, [])));
    expect(locks()).toBe('');
    expect(await run(git.snapshot(repo, []))).toBe(sh('git rev-parse HEAD^{tree}'));
  });

  it('clears the lock on a draft index in a clean room once its process has ended, and not before', async () => {
    const { git, repo, sh, head } = project();
    const room = `${repo}/../room`;
    const sync = git.materialize(room, sh('git rev-parse HEAD^{tree}'), head);
    await run(sync);
    const [ended, alive] = [sh('echo $$'), process.pid].map((pid) => `draft-${pid}.a.lock`);
    sh(`cd ../room/sync && touch ${ended} ${alive}`);
    await run(sync);
    expect(fs.readdirSync(`${room}/sync`).filter((name) => name.endsWith('.lock'))).toEqual([alive]);
  });

  it('gets past a worktree that its own killed git had half registered', async () => {
    const { git, repo, sh, dying } = project();
    const path = `${repo}/../workspace/w`;
    sh('git branch topic');
    await run(
      Effect.flip(
        dying('add', `GIT_TRACE2_EVENT=0 ${GIT} "$@"; : >.git/worktrees/w/commondir`).addCheckout(path, 'topic'),
      ),
    );
    expect((await run(git.checkouts))[0].path).toBe(repo);
  });

  it.for([
    ['was there before the call', 'touch .git/index.lock', ':', ':'],
    ['the call had no use for', ':', ':', 'touch .git/HEAD.lock'],
    ['came after git had ended by itself', ':', `${GIT} "$@"`, 'touch .git/index.lock'],
    ['came long after the kill', ':', ':', 'touch -t 200001010000 .git/assay/git-calls/*; touch .git/index.lock'],
  ])('leaves a lock that %s', async ([, before, during, after]) => {
    const { repo, sh, dying, locks, takeAnyLock } = project();
    sh(before);
    await run(Effect.flip(dying('reset', during).resetIndex(repo)));
    sh(after);
    await run(takeAnyLock);
    expect(locks()).toMatch(/^\.git\/\w+\.lock$/);
  });

  it('leaves the lock of a git of its own that still runs', async () => {
    const { repo, sh, dying, locks, takeAnyLock } = project();
    const holding = 'touch .git/index.lock; while [ -d .git ] && [ ! -f go ]; do sleep 0.02; done';
    const call = run(Effect.flip(dying('reset', holding).resetIndex(repo)));
    await vi.waitUntil(locks, 10_000);
    await run(takeAnyLock);
    const whileRunning = locks();
    sh('touch go');
    await call;
    await run(takeAnyLock);
    expect([whileRunning, locks()]).toEqual(['.git/index.lock', '']);
  });

  it("takes a lock on its own refs for its own, and names anybody else's", async () => {
    const { git, repo, sh, locks, takeAnyLock } = project();
    sh('mkdir -p .git/refs/assay/w; touch .git/refs/assay/w/other.lock .git/index.lock');
    const [error] = await run(Effect.all([Effect.flip(git.resetIndex(repo)), takeAnyLock], { concurrency: 2 }));
    expect(error.message).toContain(`Another git holds ${repo}/.git/index.lock`);
    expect(locks()).toBe('.git/index.lock');
  });
});
