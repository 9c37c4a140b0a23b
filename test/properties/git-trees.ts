// Snapshots and rooms ask git only for differences. Here they are held to a plain walk over the disk.
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sandbox } from '../adapters/git/sandbox.ts';

const run = Effect.runPromise;
const START = "echo '*.log' >.gitignore; mkdir d; echo 0 | tee a b d/a d/b x.log; git add -f x.log";

const path = fc.constantFrom('a', 'b', 'c', 'é', 'x.log', 'd', 'd/a', 'd/b', 'd/x.log', 'a/a');
const clear = (at) =>
  at.includes('/')
    ? `p=$(dirname ${at}); [ -d $p ] && [ ! -L $p ] || { rm -f $p; mkdir $p; }; rm -rf ${at}`
    : `rm -rf ${at}`;
const onPath = (...scripts) => fc.tuple(fc.constantFrom(...scripts), path).map(([script, at]) => script(at));

const edit = onPath(
  (at) => `${clear(at)}; echo 1 >${at}`,
  (at) => `[ ! -L ${at} ] && echo 2 >${at}`,
  (at) => `[ ! -L ${at} ] && echo 0 >${at}`,
  (at) => `${clear(at)}; ln -s d ${at}`,
  (at) => `chmod +x ${at}`,
  clear,
);
const staging = onPath(
  (at) => `git add -f ${at}`,
  (at) => `git add -N ${at}`,
  (at) => `git rm -rqf --cached ${at}`,
  (at) => `git update-index --assume-unchanged ${at}`,
  (at) => `git update-index --skip-worktree ${at}`,
  () => 'git commit -qm More',
  () => 'git add -A; git commit -qm All',
  () => 'git reset -q HEAD~',
  () => 'git stash -q',
);
const rounds = (step) => fc.array(fc.tuple(fc.array(step, { maxLength: 3 }), fc.nat()), { minLength: 8, maxLength: 8 });
const leniently = (steps) => steps.map((step) => `(${step}) || true`).join('\n');

function entriesUnder(top, folder = '') {
  return fs.readdirSync(`${top}/${folder}`).flatMap((name) => {
    const [path, stats] = [folder + name, fs.lstatSync(`${top}/${folder}${name}`)];
    if (stats.isDirectory()) return name === '.git' ? [] : entriesUnder(top, `${path}/`);
    const isLink = stats.isSymbolicLink();
    const text = (isLink ? fs.readlinkSync : fs.readFileSync)(`${top}/${path}`, 'utf8');
    const mode = isLink ? '120000' : stats.mode & 0o100 ? '100755' : '100644';
    return { path, mode, id: hash('sha1', `blob ${text.length}\0${text}`) };
  });
}

const byPath = (entries) => Object.fromEntries(entries.map(({ path, mode, id }) => [path, `${mode} ${id}`]));

function project() {
  const box = sandbox();
  const repo = box.repository('repo', START);
  const { git, workspace } = box.open(repo);
  return { sh: box.sh, repo, git, room: `${workspace}/room`, filesOf: (tree) => run(git.files(tree)) };
}

export function gitTreeProperties(numRuns) {
  const runs = { seed: 1, numRuns, endOnFailure: true };
  const options = { timeout: numRuns * 20_000 };

  it('takes a snapshot of what is on disk, whatever came before', options, () =>
    fc.assert(
      fc.asyncProperty(rounds(fc.oneof(edit, staging)), async (story) => {
        const { sh, repo, git, filesOf } = project();
        for (const [steps, pick] of story) {
          const listings = 'git ls-files -z; git ls-tree -rz --name-only HEAD';
          const tracked = sh(repo, `{ :\n${leniently(steps)}\n} >/dev/null\n${listings}`).split('\0');
          const leave = pick % 3 ? [] : ['d'];
          const isLeft = ({ path }) => leave.includes(path.split('/')[0]);
          const counts = ({ path }) => !path.endsWith('.log') || tracked.includes(path);
          const expected = [
            ...entriesUnder(repo).filter((entry) => counts(entry) && !isLeft(entry)),
            ...(await filesOf('HEAD')).filter(isLeft),
          ];
          expect(byPath(await filesOf(await run(git.snapshot(repo, leave))))).toEqual(byPath(expected));
        }
      }),
      runs,
    ),
  );

  it('brings a room to a tree, and names all else that is in it', options, () =>
    fc.assert(
      fc.asyncProperty(rounds(edit), rounds(edit), async (changes, damages) => {
        const { sh, repo, git, room, filesOf } = project();
        const base = sh(repo, 'git rev-parse HEAD');
        for (const [at, [steps]] of changes.entries()) {
          const tree = sh(repo, `${leniently(steps)}\ngit add -Af; git write-tree`);
          const others = await run(git.materialize(room, tree, base));
          const found = entriesUnder(`${room}/tree`).filter(({ path }) => !others.includes(path));
          expect(byPath(found)).toEqual(byPath(await filesOf(tree)));
          sh(`${room}/tree`, leniently(damages[at][0]));
        }
      }),
      runs,
    ),
  );
}
