// An agent or a check can write a `.git` in a submodule's folder. Assay's git is not confined, and must run nothing from it.
import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { sandbox } from './sandbox.ts';

const run = Effect.runPromise;

/** Each program that the repository in `folder` names leaves a marker. Its file `v` then looks changed. */
const plant = (top, folder) => `(cd ${folder}
  mark="touch ${top}/marker"
  git config filter.x.clean "$mark; cat"; git config filter.x.smudge "$mark; cat"; git config core.fsmonitor "$mark; :"
  git config core.repositoryformatversion 1; git config extensions.partialClone far
  git config remote.far.url ${top}/lib; git config remote.far.uploadpack "$mark; false"
  info="$(git rev-parse --git-common-dir)/info"; mkdir -p $info; echo '* filter=x' >$info/attributes
  touch -t 200101010000 v)`;

/** `lib` is a submodule that is not filled, and has `inner` as one of its own. */
function project() {
  const box = sandbox();
  box.repository('inner', 'echo 1 >v');
  const lib = box.repository('lib', 'echo 1 >v; echo "*.log" >.gitignore; git submodule -q add ../inner');
  const repo = box.repository('repo', 'git submodule -q add ../lib lib');
  box.sh(repo, 'git submodule -q deinit -f lib; rm -rf .git/modules');
  const bench = box.open(repo);
  const sh = (script) => box.sh(repo, script);
  const linkTo = (id) =>
    run(
      Effect.flatMap(bench.git.edit(base, [{ path: 'lib', mode: '160000', id }]), (tree) =>
        bench.git.commit({ tree, parents: [base], message: 'Move' }),
      ),
    );
  const base = sh('git rev-parse HEAD');
  return { ...box, ...bench, lib, repo, base, sh, linkTo, hasRun: () => fs.existsSync(`${box.top}/marker`) };
}

describe.each([
  ['a folder', 'git clone -q --recursive ../lib lib'],
  ['a file that names a folder', 'git clone -q --recursive --separate-git-dir=.store ../lib lib'],
])("a submodule's .git that is %s in the checkout", (_, fill) => {
  function filled() {
    const made = project();
    made.sh(`mkdir -p .git/info; echo .store >.git/info/exclude; ${fill}
      (cd lib; echo 2 >v; git commit -qam Two; git checkout -q HEAD^; touch a.log)
      ${plant(made.top, 'lib')}; ${plant(made.top, 'lib/inner')}`);
    return { ...made, second: made.sh('git -C lib rev-parse main') };
  }

  it('is looked at, and runs nothing', async () => {
    const { git, repo, sh, hasRun } = filled();
    const kinds = async () => (await run(git.survey(repo, []))).nested.map(({ kind }) => kind);
    expect([await kinds(), await run(git.ignored(repo))]).toEqual([
      [],
      ['.store/', 'lib/a.log'].slice(fill.includes('.store') ? 0 : 1),
    ]);
    sh('echo 3 >lib/inner/v');
    expect(await kinds()).toEqual(['submodule_edits']);
    sh('echo 1 >lib/inner/v; echo 3 >lib/v');
    expect(await kinds()).toEqual(['submodule_edits']);
    await run(git.nested(repo, [{ path: 'lib', mode: '160000', id: '1'.repeat(40) }]));
    expect(hasRun()).toBe(false);
  });

  it('fills a room and a worktree, and runs nothing', async () => {
    const { git, base, workspace, sh, linkTo, hasRun } = filled();
    await run(git.materialize(`${workspace}/room`, base, base));
    sh('git branch topic');
    await run(git.addCheckout(`${workspace}/w`, 'topic'));
    expect(sh(`cd ${workspace}; cat room/tree/lib/v room/tree/lib/inner/v w/lib/v`)).toBe('1\n1\n1');
    expect(sh(`cd ${workspace}; cat room/tree/lib/.git/config w/lib/.git/config`)).not.toContain('marker');
    await run(git.materialize(`${workspace}/room`, await linkTo('1'.repeat(40)), base));
    expect(hasRun()).toBe(false);
  });

  it('is moved to another commit and merged, and runs nothing', async () => {
    const { git, repo, sh, second, linkTo, hasRun } = filled();
    const moved = await linkTo(second);
    sh('git -C lib -c filter.x.clean= -c core.fsmonitor= update-index --refresh');
    await run(git.restore(repo, moved, ['lib']));
    expect(sh('cat lib/v; git -C lib rev-parse HEAD')).toBe(`2\n${second}`);
    expect(await run(git.nested(repo, []))).toEqual([]);
    const merged = await run(git.merge(moved, await linkTo('1'.repeat(40))));
    expect([merged.conflicts, hasRun()]).toEqual([['lib'], false]);
  });
});

it('runs nothing from a repository that a check made where the tree has a link and no .gitmodules', async () => {
  const { git, top, base, workspace, sh, hasRun } = project();
  const tree = await run(git.edit(base, [{ path: '.gitmodules', remove: true }]));
  const sync = git.materialize(`${workspace}/room`, tree, base);
  await run(sync);
  sh(`git clone -q ../lib ${workspace}/room/tree/lib; ${plant(top, `${workspace}/room/tree/lib`)}`);
  await run(sync);
  expect(hasRun()).toBe(false);
});

it("applies the user's filters to a submodule of a worktree, whatever its own settings have become", async () => {
  const { top, repository, open, sh } = sandbox();
  repository('lib', 'echo hi >v; echo "v filter=up" >.gitattributes');
  const repo = repository('repo', 'git submodule -q add ../lib lib');
  sh(
    repo,
    `git branch topic; cd lib; git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'`,
  );
  const { git } = open(repo);
  await run(git.addCheckout(`${top}/w`, 'topic'));
  sh(`${top}/w/lib`, `git config filter.up.clean 'touch ${top}/marker; cat'; touch -t 200101010000 v`);
  expect([sh(top, 'cat w/lib/v'), await run(git.nested(`${top}/w`, []))]).toEqual(['HI', []]);
  expect(fs.existsSync(`${top}/marker`)).toBe(false);
});
